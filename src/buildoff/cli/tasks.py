"""`buildoff tasks`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from buildoff.cli.common import (
    DEFAULT_DATA,
    DataOption,
    Format,
    FormatOption,
    print_json,
    report,
    report_rows,
    say,
    transaction,
)

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from buildoff.arena.packs import Pack

app = typer.Typer(name="tasks", help="Add, rotate and retire task packs, and see coverage.")


@app.command()
def add(
    file: Annotated[Path, typer.Argument(help="A task pack, in TOML.")],
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Add a pack, or put a new version of one in the old version's place."""
    from buildoff.arena.packs import read_pack

    pack = read_pack(file)
    _add(data, output, lambda _: pack)


@app.command()
def rotate(pack: str, data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """Add a pack's next version, with new variations of its templates."""
    from buildoff.arena.packs import next_rotation

    _add(data, output, lambda tx: next_rotation(tx, pack))


def _add(data: Path, output: Format, choose: Callable[["Connection"], "Pack"]) -> None:
    from buildoff.arena.packs import add_pack, left_out
    from buildoff.studies.briefs import require_unreserved

    with transaction(data) as (arena, tx):
        pack = choose(tx)
        if not pack.held_out:
            require_unreserved(tx, (brief.prompt for brief in pack.briefs()))
        added = add_pack(arena, tx, pack)
        unfit = left_out(tx, added)
    for board, some in unfit.items():
        problem = "a keep_empty region lies outside its arena"
        say(f"Note: {board} does not deal {', '.join(some)}: {problem}.", err=True)
    names, doing = [task.name for task in added], "Holding out" if pack.held_out else "Dealing"
    result = {"pack": pack.name, "version": pack.version, "held_out": pack.held_out, "tasks": names}
    report(output, result, f"{doing} {pack.name} version {pack.version}: {', '.join(names)}.")


@app.command("list")
def list_(data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """List the packs' tasks, with the label that each has in public."""
    from buildoff.arena.packs import list_packs
    from buildoff.arena.tasks import find_tasks
    from buildoff.store.tables import tasks

    with transaction(data) as (_, tx):
        found = find_tasks(tx, tasks.c.pack.is_not(None))
        secret = {(pack.name, pack.version) for pack in list_packs(tx) if pack.is_secret}
    rows = [
        {
            "id": task.name,
            "label": task.label,
            "family": task.family,
            "pack": task.pack,
            "version": task.pack_version,
            "dealt": task.current,
            "held_out": (task.pack, task.pack_version) in secret,
        }
        for task in found
    ]
    report_rows(output, "tasks", rows, "No tasks. Add a pack with `buildoff tasks add`.")


@app.command()
def retire(
    pack: str,
    version: Annotated[int | None, typer.Option(help="Of a held-out pack.", min=1)] = None,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Stop dealing a pack, or make a held-out one public. Its builds stay on their boards."""
    from buildoff.arena.packs import get_pack, retire_pack
    from buildoff.studies.briefs import require_unreserved

    with transaction(data) as (arena, tx):
        if (stored := get_pack(tx, pack, version)).held_out:
            require_unreserved(tx, (brief.prompt for brief in stored.pack.briefs()))
        count = retire_pack(arena, tx, pack, version)
    report(output, {"pack": pack, "retired": count}, f"Tasks of {pack} retired: {count}.")


@app.command()
def coverage(
    board: Annotated[str, typer.Argument(help="A board or a study.")],
    by: Annotated[
        Literal["system", "task", "family", "cell"] | None,
        typer.Option(help="One table only. A cell is one system on one task."),
    ] = None,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Count a board's runs, artifacts and votes by system, task and family."""
    from buildoff.arena.boards import get_board
    from buildoff.arena.packs.coverage import coverage
    from buildoff.assembly import open_arena
    from buildoff.studies.records import STUDY_BOARDS, study_on

    with open_arena(data) as arena, arena.db.read() as tx:
        found = get_board(tx, board)
        pool = study_on(tx, found).protocol.systems if found.kind in STUDY_BOARDS.values() else []
        tables = coverage(tx, found, pool)
    if output is Format.JSON:
        return print_json({by: tables[by]} if by else tables)
    if not tables["cell"]:
        return say(f"{board} has no runs yet.")
    for name in [by] if by else ["system", "task", "family"]:
        report_rows(output, name, tables[name], "")
        say("")
    return None
