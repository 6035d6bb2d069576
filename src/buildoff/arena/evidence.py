"""The views behind a board's standings: the same ones as in `buildoff rate --report`."""

from typing import Any

from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.observations import SIZE_COVARIATES
from buildoff.rating import analyse
from buildoff.rating.report import render_sections


def render_evidence(arena: Arena, board: Board, **options: Any) -> str:
    """Shows no number that the board's own gate withholds."""
    kind = arena.kind(board)
    rows = kind.standings(arena, board).ratings
    shown = {row.system for row in rows if row.rating is not None}
    if len(shown) < 2:
        return ""
    with arena.db.read() as tx:
        votes = kind.observations(tx, board)
    analysis = analyse(votes, covariates=[SIZE_COVARIATES[board.contract.kind]], **options)
    return str(render_sections(analysis, hidden={*votes["left"], *votes["right"]} - shown))
