"""`buildoff worker` and `buildoff queue`, and the queued form of `buildoff run`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from buildoff.cli.common import (
    DEFAULT_DATA,
    DataOption,
    Format,
    FormatOption,
    report,
    report_rows,
    say,
)
from buildoff.errors import needs_extra

if TYPE_CHECKING:
    from buildoff.worker.orders import Order

app = typer.Typer()


@app.command()
def worker(
    ratings: Annotated[int, typer.Option(min=0, max=8, help="Rating refreshes at a time.")] = 2,
    checks: Annotated[int, typer.Option(min=0, max=8, help="Build checks at a time.")] = 1,
    runs: Annotated[int, typer.Option(min=0, max=8, help="Jobs of model runs at a time.")] = 2,
    stalled_after: Annotated[
        float,
        typer.Option(min=1, help="Seconds of silence after which a worker counts as dead."),
    ] = 30,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Take rating refreshes, build checks and model runs from the queue in PostgreSQL."""
    import asyncio

    from buildoff.assembly import open_arena
    from buildoff.logs import set_up_logs

    with needs_extra("scale", "buildoff worker"):
        from buildoff.worker.shared import work

    lanes = {"ratings": ratings, "checks": checks, "runs": runs}
    with open_arena(data) as arena, suppress(KeyboardInterrupt, asyncio.CancelledError):
        set_up_logs(arena.settings.log_level)
        asyncio.run(work(arena, lanes, stalled_after, lambda: say("Working. Ctrl-C stops it.")))


@app.command()
def queue(data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """List the jobs that wait or run, and the model runs that were given up."""
    import asyncio

    from buildoff.assembly import open_arena

    with needs_extra("scale", "buildoff queue"):
        from buildoff.worker.queue import list_queue

    with open_arena(data) as arena:
        report_rows(output, "jobs", asyncio.run(list_queue(arena)), "The queue is empty.")


def queue_runs(data: Path, order: "Order", output: Format) -> None:
    import asyncio

    from buildoff.assembly import open_arena

    with needs_extra("scale", "buildoff run --queue"):
        from buildoff.worker.queue import enqueue_order

    with open_arena(data) as arena:
        added = asyncio.run(enqueue_order(arena, order))
    outcome = "Queued" if added else "Already in the queue:"
    advice = "`buildoff worker` makes the runs, with the keys in its own environment."
    report(output, {"jobs_added": added}, f"{outcome} {order}. {advice}")
