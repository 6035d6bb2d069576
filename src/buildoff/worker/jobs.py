"""The jobs: plain functions that are safe to repeat."""

from buildoff.arena.ballots import expire_ballots
from buildoff.arena.boards import list_boards
from buildoff.arena.core import Arena
from buildoff.arena.endings import end_overdue_runs


def tend(arena: Arena) -> None:
    """Everything that falls due with time. It is quick when nothing has."""
    end_overdue_runs(arena)
    expire_ballots(arena)
    with arena.db.read() as tx:
        boards = list_boards(tx)
    for board in boards:
        arena.kind(board).tend(arena, board)
