"""The views behind a board's standings: the same ones as in `buildoff rate --report`."""

from typing import Any

from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.observations import SIZE_COVARIATES
from buildoff.rating import analyse
from buildoff.rating.report import render_sections

FLAGS = {"named": "without votes on named artifacts", "early_exit": "without early exits"}
"""The columns that flag a vote, and the views that leave such votes out."""


def render_evidence(arena: Arena, board: Board, **options: Any) -> str:
    """Shows no number that the board's own gate withholds."""
    kind = arena.kind(board)
    rows = kind.standings(arena, board).ratings
    shown = {row.system for row in rows if row.rating is not None}
    if len(shown) < 2:
        return ""
    with arena.db.read() as tx:
        votes = kind.observations(tx, board)
    flagged = {view: votes[f] for f, view in FLAGS.items() if f in votes and votes[f].any()}
    options["leave_out"] = flagged | options.get("leave_out", {})
    analysis = analyse(votes, covariates=[SIZE_COVARIATES[board.contract.kind]], **options)
    return str(render_sections(analysis, hidden={*votes["left"], *votes["right"]} - shown))
