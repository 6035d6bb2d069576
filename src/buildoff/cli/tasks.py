"""`buildoff tasks`."""

from pathlib import Path
from typing import Annotated

import typer

from buildoff.cli.common import (
    DEFAULT_DATA,
    DataOption,
    Format,
    FormatOption,
    report,
    report_rows,
    say,
    transaction,
)

app = typer.Typer(name="tasks", help="Add, list and retire task packs.")


@app.command()
def add(
    file: Annotated[Path, typer.Argument(help="A task pack, in TOML.")],
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Add a pack, or put a new version of one in the old version's place."""
    from buildoff.arena.packs import add_pack, left_out, read_pack

    pack = read_pack(file)
    with transaction(data) as (arena, tx):
        added = add_pack(arena, tx, pack)
        unfit = left_out(tx, added)
    for board, some in unfit.items():
        problem = "a keep_empty region lies outside its arena"
        say(f"Note: {board} does not deal {', '.join(some)}: {problem}.", err=True)
    names = [task.name for task in added]
    result = {"pack": pack.name, "version": pack.version, "tasks": names}
    report(output, result, f"Dealing {pack.name} version {pack.version}: {', '.join(names)}.")


@app.command("list")
def list_(data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """List the packs' tasks, with the label that each has in public."""
    from buildoff.arena.tasks import find_tasks
    from buildoff.store.tables import tasks

    with transaction(data) as (_, tx):
        found = find_tasks(tx, tasks.c.pack.is_not(None))
    rows = [
        {
            "id": task.name,
            "label": task.label,
            "family": task.family,
            "pack": task.pack,
            "version": task.pack_version,
            "dealt": task.current,
        }
        for task in found
    ]
    report_rows(output, "tasks", rows, "No tasks. Add a pack with `buildoff tasks add`.")


@app.command()
def retire(pack: str, data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """Stop dealing a pack to new runs. Builds that were made for it stay on their boards."""
    from buildoff.arena.packs import retire_pack

    with transaction(data) as (_, tx):
        count = retire_pack(tx, pack)
    report(output, {"pack": pack, "retired": count}, f"Tasks of {pack} retired: {count}.")
