"""Geometry for the pictures. Horizontal positions are percentages, so that plots fit any width."""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Protocol

MARGIN = 4
MAX_TICKS = 6
RADIUS = 200
# Leads in rating points, whose chances of winning are 53%, 60%, 70% and 85%.
SHADE_STEPS = (20, 70, 150, 300)
WEIGHTS = 4


class Estimate(Protocol):
    @property
    def rating(self) -> float: ...
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: tuple[int, ...]

    def at(self, value: float) -> str:
        share = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
        return f"{MARGIN + share * (100 - 2 * MARGIN):.1f}%"


def _axis(low: float, high: float) -> Axis:
    steps = (size * 10**power for power in range(12) for size in (1, 2, 5))
    step = next(step for step in steps if (high - low) / step < MAX_TICKS)
    return Axis(low, high, tuple(range(math.ceil(low / step) * step, math.floor(high) + 1, step)))


def rating_axis(rows: Iterable[Estimate]) -> Axis:
    values = [v for row in rows for v in (row.rating, row.low, row.high) if v is not None]
    return _axis(min(values, default=1000) - 10, max(values, default=1000) + 10)


def rank_axis(systems: int) -> Axis:
    axis = _axis(0.5, systems + 0.5)
    return Axis(axis.low, axis.high, tuple(sorted({1, *axis.ticks})))


def shade(lead: float) -> str:
    """The class of a cell whose system is `lead` points ahead."""
    depth = bisect(SHADE_STEPS, abs(lead))
    return f"{'up' if lead > 0 else 'down'}{depth}" if depth else "even"


def weight(count: int, most: int) -> int:
    return math.ceil(WEIGHTS * math.sqrt(count / most))


def mosaic(cells: Mapping[tuple[int, int], str]) -> dict[str, str]:
    """A path for each class of a matrix's cells. Runs are merged, to keep a large one small."""
    paths: defaultdict[str, list[str]] = defaultdict(list)
    ordered = enumerate(sorted(cells))
    for (row, _, kind), run in groupby(ordered, lambda c: (c[1][0], c[1][1] - c[0], cells[c[1]])):
        columns = [column for _, (_, column) in run]
        paths[kind].append(f"M{columns[0]} {row}h{len(columns)}v1h-{len(columns)}z")
    return {kind: "".join(parts) for kind, parts in sorted(paths.items())}


def ring(size: int) -> list[tuple[int, int]]:
    """Points around a circle, clockwise from the top; two lie side by side."""
    start = -math.pi if size == 2 else -math.pi / 2
    angles = (start + 2 * math.pi * place / size for place in range(size))
    return [(round(RADIUS * math.cos(a)), round(RADIUS * math.sin(a))) for a in angles]


def chords(points: Sequence[tuple[int, int]], met: Mapping[tuple[int, int], int]) -> dict[int, str]:
    """A path for each weight of line, joining the pairs that met."""
    most = max(met.values(), default=1)
    paths: defaultdict[int, list[str]] = defaultdict(list)
    for (one, other), count in met.items():
        paths[weight(count, most)].append("M{} {}L{} {}".format(*points[one], *points[other]))
    return {size: "".join(parts) for size, parts in sorted(paths.items())}


def meetings(met: Mapping[tuple[int, int], int]) -> dict[str, str]:
    """The same as a matrix, for more systems than a ring can show."""
    most = max(met.values(), default=1)
    kinds = {pair: f"up{weight(count, most)}" for pair, count in met.items()}
    return mosaic(kinds | {(other, one): kind for (one, other), kind in kinds.items()})
