"""Ending a run: its hashes and geometry, and for a finished one its artifact."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from sqlalchemy import Connection, update

from buildoff.arena.boards import Board, get_board, mark_changed
from buildoff.arena.core import Arena
from buildoff.arena.entries import Content, add_artifact
from buildoff.arena.progress import advance, until_current
from buildoff.arena.runs import IS_RUNNING, IS_STOPPED, NO_FREE_RESTART, Run, find_runs, get_run
from buildoff.arena.sites import logged_operations
from buildoff.arena.systems import System
from buildoff.arena.tasks import get_task
from buildoff.errors import BadInput
from buildoff.rules.termination import Reason, Termination, is_settled
from buildoff.store.tables import runs
from buildoff.validation import Prose, Strict
from buildoff.voxel import wire
from buildoff.voxel.build import Build, Point
from buildoff.voxel.diagnostics import diagnose
from buildoff.voxel.replay import replay_sha256, state_sha256
from buildoff.voxel.site import Site


class EndRequest(Strict):
    reason: Reason = "abandoned"
    note: Prose | None = None


@dataclass(frozen=True)
class Ending:
    termination: Termination
    note: str | None = None
    state_sha256: str | None = None
    replay_sha256: str | None = None
    geometry: dict[str, Any] | None = None
    content: Content | None = None
    """Only a finished run has any."""
    ended_at: float | None = None
    """By default, now."""


def geometry_of(build: Build, keep_empty: Mapping[str, tuple[Point, Point]]) -> dict[str, Any]:
    return asdict(diagnose(build, keep_empty))


def conclude(arena: Arena, board: Board, run: Run, site: Site, termination: Termination) -> Ending:
    """The slow part of an ending, which needs no write transaction."""
    with arena.db.read() as tx:
        task = get_task(tx, run.task_id)
    build = site.snapshot()
    geometry, content = geometry_of(build, task.keep_empty), None
    if termination == "finished":
        content = Content(arena.blobs.put(wire.encode(build)), build.blocks, geometry)
    return Ending(
        termination,
        state_sha256=state_sha256(build),
        replay_sha256=replay_sha256(site.space, logged_operations(arena, run)),
        geometry=geometry,
        content=content,
    )


def record_ending(arena: Arena, tx: Connection, run: Run, ending: Ending) -> Run:
    board = get_board(tx, run.board_id, locked=True)
    changes = {**vars(ending), "ended_at": ending.ended_at or arena.clock()}
    del changes["content"]
    advance(tx, run, changes)
    run, artifact = replace(run, **changes), None
    if ending.content:
        made_by = {"system_id": run.system_id, "task_id": run.task_id}
        artifact = add_artifact(
            arena, tx, board, ending.content, **made_by, run=(run.id, run.public_id)
        )
    arena.kind(board).run_ended(arena, tx, board, run, artifact)
    mark_changed(tx, board.id)
    return run


def _stop(
    arena: Arena,
    board: Board,
    run: Run,
    how: Termination,
    note: str | None = None,
    at: float | None = None,
) -> Run:
    ending = Ending(how)
    if board.contract.kind == "voxel":
        ending = conclude(arena, board, run, arena.sites.take(arena, run, board), how)
    with arena.db.write() as tx:
        return record_ending(arena, tx, run, replace(ending, note=note, ended_at=at))


def _give_up(arena: Arena, run: Run) -> Run:
    """A stopped run already has its hashes. Any other stays as it is."""
    with arena.db.write() as tx:
        get_board(tx, run.board_id, locked=True)
        stopped = update(runs).where(runs.c.id == run.id, IS_STOPPED)
        if tx.execute(stopped.values(termination="abandoned")).rowcount:
            mark_changed(tx, run.board_id)
        return get_run(tx, run.public_id)


def end_if_overdue(arena: Arena, board: Board, run: Run) -> Run:
    if not run.is_overdue(arena.clock()):
        return run
    if crashed := run.crashed_before(run.deadline):
        return _stop(arena, board, run, "interrupted", "Its heartbeats stopped.", crashed)
    return _stop(arena, board, run, "timed_out")


def current_run(
    arena: Arena, run_id: str, system: System | None = None, end: EndRequest | None = None
) -> Run:
    """The run, ended first if it is overdue or if `end` asks for that. Ending twice is harmless."""

    def attempt() -> Run:
        with arena.db.read() as tx:
            run = get_run(tx, run_id, system)
            board = get_board(tx, run.board_id)
        run = end_if_overdue(arena, board, run)
        if end and run.termination is None:
            outage_began = run.heard_at if end.reason == "provider_error" else None
            return _stop(arena, board, run, end.reason, end.note, outage_began)
        if end and end.reason == "abandoned" and board.kind in NO_FREE_RESTART:
            return run if is_settled(run.termination) else _give_up(arena, run)
        return run

    return until_current(arena, run_id, attempt)


def end_overdue_runs(arena: Arena) -> None:
    with arena.db.read() as tx:
        overdue = find_runs(tx, IS_RUNNING, runs.c.deadline < arena.clock())
    for run in overdue:
        current_run(arena, run.public_id)


def ended(run: Run) -> BadInput:
    return BadInput(
        f"This run has ended ({run.termination}). Start another.", code="run_ended", status=409
    )
