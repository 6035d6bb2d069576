"""What a look may claim, and whether the study stops there."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from buildoff.rating import Analysis, Ratings, analyse, rate
from buildoff.rating.analysis.records import Claim, SystemRating
from buildoff.rules.collection import Collection
from buildoff.rules.protocol import Intervals
from buildoff.rules.publication import Check, collection_checks, sensitivity_check, unmet_gates
from buildoff.rules.stopping import Cut, cuts
from buildoff.rules.vote_tables import (
    vote_table,
    with_excluded_voters,
    with_failures_as_losses,
    without_early_exits,
)


def rate_at(table: pl.DataFrame, intervals: Intervals, level: float) -> Ratings:
    return rate(table, **{**intervals.model_dump(), "level": level})


@dataclass(frozen=True)
class Look:
    """The study at one cut of its log. Each part is worked out when it is first asked for."""

    collection: Collection
    cut: Cut

    @cached_property
    def table(self) -> pl.DataFrame:
        return vote_table(self.collection, self.cut)

    @cached_property
    def rated(self) -> Ratings:
        return rate_at(self.table, self.collection.protocol.intervals, self.cut.level)

    @cached_property
    def failures_as_losses(self) -> pl.DataFrame | None:
        return with_failures_as_losses(self.collection, self.table)

    @cached_property
    def analysis(self) -> Analysis:
        others = {
            "With failed runs as losses": self.failures_as_losses,
            "With the excluded voters": with_excluded_voters(self.collection, self.cut),
            "Without early exits": without_early_exits(self.collection, self.table),
        }
        options = {**self.collection.protocol.intervals.model_dump(), "level": self.cut.level}
        views = {name: table for name, table in others.items() if table is not None}
        return analyse(self.table, alternatives=views, **options)

    @cached_property
    def blind_checks(self) -> list[Check]:
        return collection_checks(self.collection, self.table, self.rated)

    @property
    def checks(self) -> list[Check]:
        return [*self.blind_checks, sensitivity_check(self.collection.protocol, self.analysis)]

    @cached_property
    def claims(self) -> list[Claim]:
        """Every gate holds, and the order is confirmed in every sensitivity view as well."""
        if not self.rated.estimate.confirmed.any() or unmet_gates(self.checks):
            return []
        return [Claim(d.system, d.opponent) for d in self.analysis.differences if d.robust]

    @property
    def stops(self) -> bool:
        protocol = self.collection.protocol
        return self.cut.last or goal_is_met(protocol.stopping.goal, self.claims, len(protocol.pool))


def goal_is_met(goal: str | None, claims: Sequence[Claim], systems: int) -> bool:
    if goal == "winner":
        return systems - 1 in Counter(claim.better for claim in claims).values()
    if goal == "full-order":
        return len(claims) == systems * (systems - 1) // 2
    return bool(claims)


@dataclass(frozen=True)
class Course:
    """`current` is the look that stopped the study, or else its whole log so far."""

    passed: list[Look]
    current: Look
    stopped: bool


def course_of(collection: Collection) -> Course:
    *earlier, latest = (Look(collection, cut) for cut in cuts(collection))
    for place, look in enumerate(earlier):
        if look.stops:
            return Course(earlier[:place], look, stopped=True)
    return Course(earlier, latest, stopped=latest.cut.last)


def claimed_only(analysis: Analysis, claims: Sequence[Claim]) -> Analysis:
    """The analysis with no order marked as confirmed, and no rank narrowed, but by `claims`."""
    made = {(claim.better, claim.worse) for claim in claims}
    order = [row.system for row in analysis.ratings]
    above, below = Counter(worse for _, worse in made), Counter(better for better, _ in made)
    rows: list[SystemRating] = []
    group = 0
    for place, row in enumerate(analysis.ratings):
        group += all((a, b) in made for a in order[:place] for b in order[place:])
        low, high = 1 + above[row.system], len(order) - below[row.system]
        rows.append(replace(row, rank_low=low, rank_high=high, rank_group=group))
    differences = (
        replace(pair, confirmed=held, robust=held)
        for pair in analysis.differences
        for held in [(pair.system, pair.opponent) in made]
    )
    return replace(
        analysis,
        ratings=tuple(rows),
        differences=tuple(differences),
        confirmed_claims=len(made),
        robust_claims=len(made),
    )
