"""The jobs: plain functions that are safe to repeat."""

import logging
import time
from typing import Literal, NamedTuple, cast

from buildoff.arena.ballots import expire_ballots
from buildoff.arena.boards import get_board, list_boards
from buildoff.arena.core import Arena
from buildoff.arena.endings import end_overdue_runs
from buildoff.arena.views import ViewName, due_views, refresh_view

Lane = Literal["ratings", "checks"]
TICK_SECONDS = 1.0
RETRY_SECONDS = 30.0

log = logging.getLogger(__name__)


class Job(NamedTuple):
    lane: Lane
    """Each has processes of its own, so that a heap of build checks never delays a rating."""
    board_id: int
    name: str


def due_jobs(arena: Arena) -> list[Job]:
    with arena.db.read() as tx:
        due = [Job("ratings", *view) for view in due_views(tx, arena.clock())]
        for board in list_boards(tx, drafts=True):
            names = arena.kind(board).due_jobs(arena, tx, board)
            due.extend(Job("checks", board.id, name) for name in names)
    return due


def run_job(arena: Arena, job: Job) -> None:
    started = time.perf_counter()
    if job.lane == "ratings":
        refresh_view(arena, job.board_id, cast(ViewName, job.name))
    else:
        with arena.db.read() as tx:
            board = get_board(tx, job.board_id)
        arena.kind(board).run_job(arena, board, job.name)
    milliseconds = round((time.perf_counter() - started) * 1000)
    log.info("job", extra={"fields": {**job._asdict(), "ms": milliseconds}})


def tend(arena: Arena) -> None:
    """Everything that falls due with time. It is quick when nothing has."""
    end_overdue_runs(arena)
    expire_ballots(arena)
    with arena.db.read() as tx:
        boards = list_boards(tx)
    for board in boards:
        arena.kind(board).tend(arena, board)
