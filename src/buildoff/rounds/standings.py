"""A round's ratings: nothing but progress before its gate, and after it the Arena Rating."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, select

from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.standings import Standing, Standings, bare_standings, fit_standings
from buildoff.arena.systems import LABEL
from buildoff.rules.gates import is_rated
from buildoff.rules.rounds import (
    CATEGORIES,
    MIN_COMPARISONS,
    POINTS,
    SLIDERS,
    Pair,
    gate_is_open,
    is_connected,
)
from buildoff.store.tables import entries, systems, votes

if TYPE_CHECKING:
    import polars as pl

_WITHHELD: dict[str, Any] = dict.fromkeys(["wins", "losses", "ties"])


class Progress(BaseModel):
    open: bool
    connected: bool
    comparisons_needed: int = MIN_COMPARISONS
    comparisons: dict[str, int]
    """The counted ones of each active model."""


class CategoryRating(BaseModel):
    system: str
    rating: float | None
    low: float | None
    high: float | None
    comparisons: int


class RoundStandings(Standings):
    gate: Progress
    categories: dict[str, list[CategoryRating]]
    votes_both_broken: int = 0
    votes_early_exit: int = 0
    votes_named: int = 0


def game_votes(tx: Connection, board: Board) -> "pl.DataFrame":
    """The vote table, with each slider's raw position and the play time."""
    import polars as pl

    from buildoff.arena.observations import counted_votes

    detail = votes.c.detail
    more: dict[str, tuple[ColumnElement[Any], Any]] = {
        "early_exit": (detail["early_exit"].as_boolean(), pl.Boolean)
    }
    for side in ("left", "right"):
        more[f"{side}_play_seconds"] = detail["play_seconds", side].as_float(), pl.Float64
    for name in SLIDERS:
        more[name] = detail["sliders", name].as_float(), pl.Float64
        more[f"{name}_touched"] = detail["touched", name].as_boolean(), pl.Boolean
    return counted_votes(tx, board, more)


def _counted(table: "pl.DataFrame") -> "pl.DataFrame":
    return table.filter(~table["outcome"].is_in(["skip", "both_broken"]))


def comparisons_of(table: "pl.DataFrame") -> tuple[Counter[str], list[Pair]]:
    """Each model's counted comparisons, and the pairs that have met."""
    counts: Counter[str] = Counter()
    met = _counted(table).group_by("left", "right").len().rows()
    for left, right, count in met:
        counts.update({left: count, right: count})
    return counts, [(left, right) for left, right, _ in met]


def round_standings(arena: Arena, board: Board) -> RoundStandings:
    with arena.db.read() as tx:
        standings, table = bare_standings(tx, board), arena.kind(board).observations(tx, board)
        entered = select(entries.c.system_id).where(
            entries.c.board_id == board.id, entries.c.active
        )
        active = sorted(tx.scalars(select(LABEL).where(systems.c.id.in_(entered))))
    counts, compared = comparisons_of(table)
    comparisons = {label: counts[label] for label in active}
    gate = Progress(
        open=gate_is_open(comparisons, compared),
        connected=is_connected(active, compared),
        comparisons=comparisons,
    )
    counted, categories = _counted(table), {}
    if gate.open:
        standings = _arena_rating(arena, board, table)
        rated = {row.system for row in standings.ratings if row.rating is not None}
        categories = {name: _category(counted, name, rated) for name in CATEGORIES}
    else:
        # A record of wins would be a headline number by another name.
        labels = sorted({*active, *counts})
        standings.ratings = [Standing(system=s, comparisons=counts[s], **_WITHHELD) for s in labels]
        standings.votes_counted = len(counted)
        standings.votes_simulated = int(table["simulated"].sum())
    return RoundStandings(
        **standings.model_dump(),
        gate=gate,
        categories=categories,
        votes_both_broken=int((table["outcome"] == "both_broken").sum()),
        votes_early_exit=int(counted["early_exit"].sum()),
        votes_named=int(counted["named"].sum()),
    )


def _arena_rating(arena: Arena, board: Board, table: "pl.DataFrame") -> Standings:
    from buildoff.rating import rate

    standings = fit_standings(
        arena, board, lambda row: row.comparisons >= MIN_COMPARISONS, method="bootstrap-voter"
    )
    fresh = rate(table)
    wider = fresh.table.drop_nulls("low").select("system", "low", "high").rows()
    spans = {system: span for system, *span in wider} if fresh.scope == "tasks" else {}
    standings.ratings = [_widened(row, spans.get(row.system)) for row in standings.ratings]
    return standings


def _widened(row: Standing, span: list[float] | None) -> Standing:
    """New briefs only add noise, so their interval never falls inside the one for these builds."""
    low = high = None
    if span and row.low is not None and row.high is not None:
        low, high = min(row.low, span[0]), max(row.high, span[1])
    return row.model_copy(update={"new_briefs_low": low, "new_briefs_high": high})


def _category(counted: "pl.DataFrame", name: str, rated: set[str]) -> list[CategoryRating]:
    from buildoff.rating import rate

    touched = counted.filter(f"{name}_touched")
    answers = touched.select("left", "right", "voter", outcome=touched[name] / POINTS)
    rows = rate(answers, scope="voters").table.iter_rows(named=True) if len(answers) else ()
    shown = (row for row in rows if row["system"] in rated and is_rated(row["comparisons"]))
    return [CategoryRating(**row) for row in shown]
