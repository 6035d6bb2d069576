"""`buildoff runs`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from buildoff.cli.common import (
    DEFAULT_DATA,
    DataOption,
    Format,
    FormatOption,
    dollars,
    print_json,
    print_table,
    report,
    report_rows,
    say,
)

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from buildoff.arena.runs import Run

app = typer.Typer(name="runs", help="List runs, read their records and transcripts, watch them.")
RunId = Annotated[str, typer.Argument(metavar="RUN")]


@app.command("list")
def list_(
    board: Annotated[str | None, typer.Option(help="Only on this board.")] = None,
    system: Annotated[str | None, typer.Option(help="Only of this NAME@VERSION.")] = None,
    running: Annotated[bool, typer.Option("--running", help="Only those under way.")] = False,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """List runs, oldest first, with how each ended and what it cost."""
    from buildoff.arena.boards import get_board
    from buildoff.arena.endings import end_overdue_runs
    from buildoff.arena.listing import list_runs
    from buildoff.arena.runs import IS_RUNNING
    from buildoff.arena.systems import get_system
    from buildoff.assembly import open_arena
    from buildoff.store.tables import runs

    with open_arena(data) as arena:
        end_overdue_runs(arena)
        with arena.db.read() as tx:
            conditions = [IS_RUNNING] if running else []
            on_board = [runs.c.board_id == get_board(tx, board).id] if board else []
            of_system = [runs.c.system_id == get_system(tx, system).id] if system else []
            rows = list_runs(tx, *conditions, *on_board, *of_system)
    if output is Format.TEXT:
        rows = [_in_brief(row) for row in rows]
    report_rows(output, "runs", rows, "No such runs. `buildoff run` makes some.")


def _in_brief(row: dict[str, Any]) -> dict[str, Any]:
    return {
        **{name: row[name] for name in ("id", "system", "board", "task")},
        "ending": row["termination"] or "running",
        ">calls": row["calls"],
        ">cost": dollars(row["usage"].get("cost_usd")),
    }


@contextmanager
def _reading(data: Path, run_id: str) -> Iterator[tuple["Connection", "Run"]]:
    from buildoff.arena.endings import current_run
    from buildoff.assembly import open_arena

    with open_arena(data) as arena:
        run = current_run(arena, run_id)
        with arena.db.read() as tx:
            yield tx, run


@app.command()
def show(
    run_id: RunId, data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT
) -> None:
    """Print a run's audit record. As JSON it has every call."""
    from buildoff.arena.audit import audit_record

    with _reading(data, run_id) as (tx, run):
        record = audit_record(tx, run, limit=run.calls if output is Format.JSON else 0)
    if output is Format.JSON:
        return print_json(record)
    facts = {
        **{name: record[name] for name in ("system", "board")},
        "task": record["task"]["id"],
        "termination": record["termination"] or "running",
        **{name: record[name] for name in ("note", "started_at", "ended_at", "seed")},
        **record["counts"],
        "cost_usd": "unknown",
        **record["usage"],
        **{name: record[name] for name in ("state_sha256", "replay_sha256")},
    }
    if served := facts.get("served_models"):
        facts["served_models"] = ", ".join(served)
    shown = [[name.replace("_", " "), fact] for name, fact in facts.items() if fact is not None]
    return print_table(["run", record["id"]], shown)


@app.command()
def transcript(
    run_id: RunId, data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT
) -> None:
    """Print what a run's model was told and what it said."""
    from buildoff.arena.transcripts import read_transcript
    from buildoff.harness.reading import paragraphs

    with _reading(data, run_id) as (tx, run):
        entries = read_transcript(tx, run)["entries"]
    if output is Format.JSON:
        return print_json({"entries": entries})
    text = "\n\n".join(paragraph for entry in entries for paragraph in paragraphs(entry))
    return say(text or "This run has no transcript.")


@app.command()
def watch(
    run_id: RunId,
    url: Annotated[str | None, typer.Option(help="Where the arena is served.")] = None,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Print the link to a run's live view. Keep it from the agent."""
    from buildoff.arena.endings import current_run
    from buildoff.arena.watching import watch_link
    from buildoff.assembly import open_arena

    with open_arena(data) as arena:
        link = watch_link(arena, current_run(arena, run_id).public_id, url)
    report(output, {"url": link}, link)
