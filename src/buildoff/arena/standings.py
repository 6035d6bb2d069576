"""A board's ratings beside its observed record, with the display gate applied."""

from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import ColumnElement, Connection, func, select

from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.systems import LABEL
from buildoff.rules.gates import is_rated
from buildoff.rules.termination import completion_rate
from buildoff.store.tables import artifacts, entries, runs, systems, tasks

if TYPE_CHECKING:
    import polars as pl

NOTICE = "These scores come from open voting, and are not official results."
_ESTIMATES = ("rating", "low", "high", "rank_low", "rank_high", "rank_group", "flag")


class Standing(BaseModel):
    model_config = ConfigDict(extra="allow")

    system: str
    rating: float | None = Field(None, description="Null below the board's display gate.")
    low: float | None = Field(None, description="The 95% interval, where the votes support one.")
    high: float | None = None
    rank_low: int | None = Field(None, description="The best rank that the votes allow.")
    rank_high: int | None = None
    rank_group: int | None = None
    diagnostic_half_width: float | None = Field(None, description="Not a confidence interval.")
    flag: str | None = None
    comparisons: int = 0
    wins: int | None = Field(0, description="The record is null before a round's gate.")
    losses: int | None = 0
    ties: int | None = 0
    skips: int = 0
    tasks: int = 0
    completion_rate: float | None = None
    terminations: dict[str, int] = Field({}, description="How the system's runs ended.")

    def unrated(self) -> "Standing":
        return self.model_copy(update=dict.fromkeys([*_ESTIMATES, "diagnostic_half_width"]))


class Standings(BaseModel):
    model_config = ConfigDict(extra="allow")

    board: str
    track: str
    contract_sha256: str
    families: list[str]
    tasks: int
    official: bool = False
    notice: str = NOTICE
    level: float = Field(0.95, description="Of the intervals. It is higher at a study's looks.")
    scope: str | None = Field(None, description="What the intervals treat as fresh on a repeat.")
    notes: list[str] = []
    votes_cast: int
    votes_counted: int = 0
    votes_simulated: int = 0
    ratings: list[Standing] = []


Gate = Callable[[Standing], bool]


def passes_gate(row: Standing) -> bool:
    return is_rated(row.comparisons)


def bare_standings(tx: Connection, board: Board) -> Standings:
    """What a board is about, with no rows."""
    entered = select(artifacts.c.task_id).join(entries).where(entries.c.board_id == board.id)
    briefs = tx.execute(select(tasks.c.name, tasks.c.family).where(tasks.c.id.in_(entered))).all()
    return Standings(
        board=board.name,
        track=board.track,
        contract_sha256=board.contract.sha256,
        families=sorted({brief.family for brief in briefs}),
        tasks=len({brief.name for brief in briefs}),
        votes_cast=board.votes,
    )


def fit_standings(
    arena: Arena, board: Board, gate: Gate = passes_gate, **options: Any
) -> Standings:
    """Every system with a run or an entry gets a row. `options` go to `rate`."""
    with arena.db.read() as tx:
        standings = bare_standings(tx, board)
        endings = _terminations(tx, board, arena.kind(board).withheld())
        votes = arena.kind(board).observations(tx, board)
    fitted = _fit(standings, votes, options) if len(votes) else []
    unseen = sorted(endings.keys() - {row.system for row in fitted})
    rows = [*fitted, *(Standing(system=label) for label in unseen)]
    for row in rows:
        row.terminations = endings[row.system]
        row.completion_rate = completion_rate(row.terminations)
    # Unrated rows go by name, since their order would give the hidden ratings away.
    unrated = sorted((row.unrated() for row in rows if not gate(row)), key=lambda row: row.system)
    standings.ratings = [*filter(gate, rows), *unrated]
    return standings


def _fit(standings: Standings, votes: "pl.DataFrame", options: dict[str, Any]) -> list[Standing]:
    from buildoff.rating import rate

    result = rate(votes, **options)
    standings.scope = result.scope
    standings.notes = [result.scope_sentence, *result.estimate.notes]
    standings.votes_counted = result.tally.counted
    standings.votes_simulated = int(votes["simulated"].sum())
    shown = result.table.select(
        name for name in result.table.columns if name in Standing.model_fields
    )
    return [Standing(**row) for row in shown.iter_rows(named=True)]


def _terminations(
    tx: Connection, board: Board, withheld: ColumnElement[bool]
) -> dict[str, dict[str, int]]:
    endings: dict[str, dict[str, int]] = defaultdict(dict)
    entered = (
        select(entries.c.system_id).join(artifacts).where(entries.c.board_id == board.id, ~withheld)
    )
    unnamed = select(artifacts.c.id).where(artifacts.c.run_id == runs.c.id, withheld).exists()
    for label in tx.scalars(select(LABEL).where(systems.c.id.in_(entered))):
        endings[label] = {}
    counts = (
        select(LABEL, runs.c.termination, func.count())
        .join_from(runs, systems)
        .where(runs.c.board_id == board.id, runs.c.termination.is_not(None), ~unnamed)
        .group_by(systems.c.id, runs.c.termination)
        .order_by(runs.c.termination)
    )
    for label, termination, count in tx.execute(counts):
        endings[label][termination] = count
    return endings
