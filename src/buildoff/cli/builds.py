"""`buildoff builds`."""

from pathlib import Path
from typing import Annotated

import typer

from buildoff.cli.common import DEFAULT_DATA, DataOption, Format, FormatOption, report, say

app = typer.Typer(name="builds", help="Import voxel builds that were made elsewhere.")


@app.command("import")
def import_(
    board: Annotated[str, typer.Argument(help="A new board, or one of imported builds.")],
    tree: Annotated[Path, typer.Argument(help="A folder of TASK/SYSTEM.vox, .schem or .json.")],
    brief: Annotated[
        list[str] | None,
        typer.Option(metavar="TASK=TEXT", help="A task's brief, in place of TASK/TASK.md."),
    ] = None,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Put existing builds on a board of their own, marked as imported and without replay."""
    from buildoff.arena.imports import import_builds
    from buildoff.assembly import open_arena

    prompts = {task: text for task, _, text in (given.partition("=") for given in brief or [])}
    with open_arena(data) as arena:
        result = import_builds(arena, board, tree, prompts)
    for note in result.notes:
        say(f"Note: {note}", err=True)
    text = f"Added {result.added:,} builds to {board}; {result.already_there:,} were there already."
    report(output, {"board": board, **vars(result)}, f"{text} Vote at /vote/{board}.")
