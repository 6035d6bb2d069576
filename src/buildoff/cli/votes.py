"""`buildoff votes`."""

from pathlib import Path
from typing import Annotated

import typer

from buildoff.cli.common import DEFAULT_DATA, DataOption, Format, FormatOption, report

app = typer.Typer(name="votes", help="Export a board's votes.")


@app.command()
def export(
    board: str,
    file: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv, .tsv, .json, .jsonl or .parquet file.")
    ],
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Write a board's observations as a vote table, which `buildoff rate` reads."""
    from buildoff.arena.boards import get_board
    from buildoff.assembly import open_arena
    from buildoff.rating.writing import write_table

    with open_arena(data) as arena, arena.db.read() as tx:
        found = get_board(tx, board)
        table = arena.kind(found).observations(tx, found)
    write_table(table, file)
    simulated = int(table["simulated"].sum())
    result = {"board": board, "file": file, "rows": len(table), "simulated": simulated}
    of_which = f", {simulated:,} of them simulated," if simulated else ""
    report(output, result, f"Wrote {len(table):,} observations{of_which} to {file}.")
