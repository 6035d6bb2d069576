"""The parts of an analysis that a page may show, in the order and the amount that it shows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

from buildoff.rating.analysis.records import (
    Analysis,
    Claims,
    Difference,
    Point,
    Slice,
    SliceRating,
    SystemRating,
    View,
)
from buildoff.rating.report.drawing import mosaic


def worst_first(views: Iterable[View]) -> list[View]:
    return sorted(
        views, key=lambda v: (-v.reversed.count, -v.lost.count, -v.gained.count, -v.largest_shift)
    )


@dataclass(frozen=True)
class Lead:
    """A pair from one system's side."""

    points: float
    chance: float
    confirmed: bool


@dataclass(frozen=True)
class Visible:
    """Templates take every rating from here, so that a hidden system's cannot slip out."""

    analysis: Analysis
    hidden: frozenset[str]

    # Past these a view stops being readable, and the page says what it leaves out.
    COLUMNS: ClassVar = 20
    RING: ClassVar = 36
    SLICES: ClassVar = 30
    SLICE_ROWS: ClassVar = 1200
    VIEWS_OF_A_KIND: ClassVar = 12

    @cached_property
    def ratings(self) -> list[SystemRating]:
        return [row for row in self.analysis.ratings if row.system not in self.hidden]

    @cached_property
    def everyone(self) -> list[SystemRating]:
        """Hidden systems come last and by name, since their place would give their rating away."""
        unrated = [row for row in self.analysis.ratings if row.system in self.hidden]
        return self.ratings + sorted(unrated, key=lambda row: row.system)

    @cached_property
    def place(self) -> dict[str, int]:
        return {row.system: place for place, row in enumerate(self.everyone)}

    @cached_property
    def headline(self) -> dict[str, float]:
        return {row.system: row.rating for row in self.ratings}

    @cached_property
    def pairs(self) -> dict[tuple[str, str], Difference]:
        return {
            (pair.system, pair.opponent): pair
            for pair in self.analysis.differences
            if self.hidden.isdisjoint((pair.system, pair.opponent))
        }

    @cached_property
    def paired(self) -> list[SystemRating]:
        """The systems whose differences the analysis holds."""
        names = {name for pair in self.pairs for name in pair}
        return [row for row in self.ratings if row.system in names]

    @property
    def neighbours(self) -> list[Difference]:
        steps = pairwise(row.system for row in self.paired[: self.COLUMNS + 1])
        return [self.pairs[step] for step in steps if step in self.pairs]

    def lead(self, system: str, opponent: str) -> Lead | None:
        if pair := self.pairs.get((system, opponent)):
            return Lead(pair.difference, pair.win_probability, pair.confirmed)
        if pair := self.pairs.get((opponent, system)):
            return Lead(-pair.difference, 1 - pair.win_probability, pair.confirmed)
        return None

    @property
    def confirmed_mosaic(self) -> dict[str, str]:
        cells = {}
        for pair in self.pairs.values():
            one, other = self.place[pair.system], self.place[pair.opponent]
            depth = 4 if pair.confirmed else 1
            cells[one, other], cells[other, one] = f"up{depth}", f"down{depth}"
        return mosaic(cells)

    @cached_property
    def graphed(self) -> list[SystemRating]:
        names = {name for d in self.analysis.differences for name in (d.system, d.opponent)}
        return [row for row in self.everyone if row.system in names]

    @cached_property
    def met(self) -> dict[tuple[int, int], int]:
        """How often each pair of `graphed` systems was compared."""
        place = {row.system: place for place, row in enumerate(self.graphed)}
        ends = (
            (sorted((place[pair.system], place[pair.opponent])), pair.comparisons)
            for pair in self.analysis.differences
            if pair.comparisons
        )
        return {(one, other): count for (one, other), count in sorted(ends)}

    @property
    def components(self) -> list[list[str]]:
        groups = [sorted(group, key=self.place.__getitem__) for group in self.analysis.components]
        return sorted(groups, key=lambda group: (-len(group), self.place[group[0]]))

    def slices(self, slices: Iterable[Slice]) -> list[Slice]:
        """The most voted on."""
        largest = sorted(slices, key=lambda part: -part.votes)[: self.SLICES]
        return [
            replace(part, ratings=tuple(r for r in part.ratings if r.system not in self.hidden))
            for part in largest
        ]

    def across(self, part: Slice, rows: Iterable[SystemRating]) -> list[SliceRating | None]:
        found = {row.system: row for row in part.ratings}
        return [found.get(row.system) for row in rows]

    def plotted(self, slices: Sequence[Slice]) -> Sequence[Slice]:
        return slices[: max(1, self.SLICE_ROWS // max(1, len(self.ratings)))]

    def views(self, kind: str) -> list[View]:
        return worst_first(view for view in self.analysis.sensitivity if view.kind == kind)

    def claims(self, claims: Claims) -> Claims:
        shown = (c for c in claims.shown if self.hidden.isdisjoint((c.better, c.worse)))
        return replace(claims, shown=tuple(shown))

    def beside(self, points: Iterable[Point]) -> list[tuple[str, float, float]]:
        """Each system with its headline rating and its rating in another view."""
        other = {point.system: point.rating for point in points}
        return [(name, own, other[name]) for name, own in self.headline.items() if name in other]
