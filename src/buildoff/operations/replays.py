"""Replays every run from its call log, and compares the result with what was published."""

from collections import Counter
from collections.abc import Iterator

from sqlalchemy import Connection, select

from buildoff.arena.boards import Board, list_boards
from buildoff.arena.core import Arena
from buildoff.arena.runs import Run, find_runs
from buildoff.errors import Unavailable
from buildoff.store.tables import artifacts, calls, runs
from buildoff.voxel import wire
from buildoff.voxel.replay import ENGINE_VERSION, replay, replay_sha256, state_sha256


def check_runs(arena: Arena, tx: Connection, checked: Counter[str]) -> Iterator[str]:
    for board in list_boards(tx, drafts=True):
        for run in find_runs(tx, runs.c.board_id == board.id):
            try:
                problem = _problem(arena, tx, board, run, checked)
            except ValueError as error:
                problem = f"it cannot be replayed. {error}".rstrip(".")
            if problem:
                yield f"The run {run.public_id}: {problem}."


def _problem(
    arena: Arena, tx: Connection, board: Board, run: Run, checked: Counter[str]
) -> str | None:
    query = select(calls.c.position, calls.c.operations).where(calls.c.run_id == run.id)
    log = tx.execute(query.order_by(calls.c.position)).all()
    if [call.position for call in log] != list(range(run.calls)):
        return f"it took {run.calls} calls, and its log does not hold exactly those"
    space = board.contract.space
    if space is None or run.engine_version != ENGINE_VERSION:
        checked["runs not replayed"] += 1
        return None
    checked["runs replayed"] += 1
    operations = [call.operations for call in log]
    state = state_sha256(replay(space, operations))
    if run.termination is None:
        return None
    if replay_sha256(space, operations) != run.replay_sha256:
        return "its log does not match its replay hash"
    if state != run.state_sha256:
        return "its log does not give the build with its state hash"
    return _artifact_problem(arena, tx, run) if run.termination == "finished" else None


def _artifact_problem(arena: Arena, tx: Connection, run: Run) -> str | None:
    blob = tx.scalar(select(artifacts.c.blob).where(artifacts.c.run_id == run.id))
    if blob is None:
        return "it finished, and has no artifact"
    try:
        shown = wire.decode(arena.blobs.get(blob))
    except Unavailable:
        return "its build is missing"
    return None if state_sha256(shown) == run.state_sha256 else "voters are shown another build"
