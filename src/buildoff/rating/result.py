"""The result of `rate`: the estimate as tables on the display scale."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from buildoff.rating.arrays import Codes, Floats, ratio, unique
from buildoff.rating.comparisons import Comparisons
from buildoff.rating.estimate import Estimate
from buildoff.rating.fit import ANCHOR, POINTS, pair_information, sigmoid
from buildoff.rating.options import Options, Scope
from buildoff.rating.reading import About, Votes

# Sums of floats depend on their order in the last digits; rounding keeps that out of results.
DIGITS = 6


@dataclass(frozen=True)
class Tally:
    """Votes cast against votes counted. `voters` and `tasks` are None without their column."""

    cast: int
    counted: int
    skipped: int
    both_broken: int
    voters: int | None
    tasks: int | None


@dataclass(frozen=True, eq=False)
class Ratings:
    """`table` has a row for each system, best first.

    `options.scope` is the scope asked for. `scope` is the one given, or None if there are no
    intervals, and `scope_sentence` says it in plain words. `notes` says what was assumed.
    `components` names the strongly connected groups, in the order of `table["component"]`.
    """

    table: pl.DataFrame
    options: Options
    scope: Scope | None
    scope_sentence: str
    notes: tuple[str, ...]
    components: tuple[tuple[str, ...], ...]
    tally: Tally
    columns: Mapping[str, str]
    about: About
    estimate: Estimate = field(repr=False)

    @classmethod
    def of(cls, source: Votes, found: Estimate) -> "Ratings":
        table = system_table(found)
        groups = table.group_by("component").agg("system").sort("component")["system"]
        return cls(
            table,
            found.options,
            found.reach.scope,
            found.reach.sentence,
            (*source.notes, *found.notes),
            tuple(tuple(group) for group in groups.to_list()),
            _tally(source.table, found.votes),
            source.columns,
            source.about,
            found,
        )

    def differences(self, best: int | None = None) -> pl.DataFrame:
        """A row for each pair, among all systems or the `best` few. `system` is the higher rated.

        `low` and `high` hold for that pair by itself. `joint_low` and `joint_high` hold for all
        pairs at once, and decide `confirmed`. The record is that of `system` against `opponent`.
        """
        found, votes = self.estimate, self.estimate.votes
        order = found.order[:best]
        first, second = np.triu_indices(len(order), 1)
        pair = order[first], order[second]
        gap = found.theta[pair[0]] - found.theta[pair[1]]
        margin, joint = found.margins[pair], found.joint_margins[pair]
        return _frame(
            system=self.table["system"].gather(first),
            opponent=self.table["system"].gather(second),
            difference=POINTS * gap,
            low=POINTS * (gap - margin),
            high=POINTS * (gap + margin),
            joint_low=POINTS * (gap - joint),
            joint_high=POINTS * (gap + joint),
            confirmed=found.confirmed[pair],
            win_probability=sigmoid(gap),
            win_low=sigmoid(gap - margin),
            win_high=sigmoid(gap + margin),
            comparisons=_whole(votes.games[pair]),
            wins=_whole(votes.wins[pair]),
            losses=_whole(votes.wins.T[pair]),
            ties=_whole(votes.ties[pair]),
        )


def system_table(found: Estimate) -> pl.DataFrame:
    votes, rating = found.votes, ANCHOR + POINTS * found.theta
    half_width = POINTS * found.half_widths
    information = pair_information(votes.games, found.theta).sum(axis=1)
    return _frame(
        system=pl.Series(votes.systems, dtype=pl.String),
        rating=rating,
        low=rating - half_width,
        high=rating + half_width,
        rank_low=1 + found.confirmed.sum(axis=0),
        rank_high=votes.size - found.confirmed.sum(axis=1),
        rank_group=_rank_groups(found),
        comparisons=_whole(votes.games.sum(axis=1)),
        wins=_whole(votes.wins.sum(axis=1)),
        losses=_whole(votes.wins.sum(axis=0)),
        ties=_whole(votes.ties.sum(axis=1)),
        skips=_whole((votes.skips + votes.skips.T).sum(axis=1)),
        tasks=_tasks_covered(votes),
        standard_error=POINTS * found.standard_errors.diagonal(),
        diagnostic_half_width=ratio(1.96 * POINTS, np.sqrt(information), np.nan),
        component=1 + found.graph.component,
        flag=pl.Series(found.graph.flags, dtype=pl.String),
    )[found.order]


def _rank_groups(found: Estimate) -> Codes:
    """A new group starts wherever every system above is confirmed better than every one below."""
    places = np.arange(len(found.order))
    unconfirmed = ~found.confirmed[np.ix_(found.order, found.order)]
    furthest = np.maximum.accumulate((unconfirmed * places).max(axis=1, initial=0))
    ends = furthest == places
    groups: Codes = (1 + np.cumsum(ends) - ends)[np.argsort(found.order)]
    return groups


def _tasks_covered(votes: Comparisons) -> pl.Series:
    task = votes.codes("task")
    if task is None:
        return pl.Series([None] * votes.size, dtype=pl.Int64)
    first = task * votes.size
    cells = unique(np.concatenate([unique(first + side) for side in (votes.left, votes.right)]))
    return pl.Series(np.bincount(cells % max(votes.size, 1), minlength=votes.size))


def _tally(table: pl.DataFrame, votes: Comparisons) -> Tally:
    cast, counted = int(table["count"].sum()), int(votes.count.sum())
    broken = int(table["count"].filter(table["both_broken"]).sum())
    sizes = {name: len(labels.names) for name, labels in votes.labels.items()}
    skipped = cast - counted - broken
    return Tally(cast, counted, skipped, broken, sizes.get("voter"), sizes.get("task"))


def shown(value: float) -> float:
    return round(float(value), DIGITS)


def _whole(values: Floats) -> Codes:
    return values.round().astype(np.int64)


def _frame(**columns: object) -> pl.DataFrame:
    frame = pl.DataFrame(columns, nan_to_null=True)
    return frame.with_columns(pl.col(pl.Float64).round(DIGITS))
