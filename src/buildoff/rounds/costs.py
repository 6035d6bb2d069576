"""Where each model lies on the plot of rating against cost. Places are percentages."""

import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from buildoff.rounds.report import Round

MARGIN = 8
LOG_SCALE_FROM = 20
"""The ratio of the dearest to the cheapest, past which the cheap ones would pile up."""


@dataclass(frozen=True)
class Point:
    system: str
    cost: float
    rating: float
    x: float
    y: float
    y_low: float
    y_high: float


@dataclass(frozen=True)
class Plot:
    points: list[Point]
    cost_ticks: list[tuple[float, float]]
    rating_ticks: list[tuple[float, float]]
    """Each a value and its place."""
    logarithmic: bool
    without_cost: list[str]


def cost_plot(report: Round) -> Plot | None:
    """None before the gate, and where no rated model's cost is known."""
    known = defaultdict(list)
    for result in report.results:
        if result.cost_usd is not None:
            known[result.system].append(result.cost_usd)
    rated = {r.system: (r.rating, r.low, r.high) for r in report.ratings if r.rating is not None}
    costs = {system: fmean(known[system]) for system in rated if system in known}
    if not costs:
        return None
    least, most = min(costs.values()), max(costs.values())
    logarithmic = least > 0 and most / least >= LOG_SCALE_FROM
    marks = [mark for system in costs for mark in rated[system] if mark is not None]
    bottom, top = min(marks) - 10, max(marks) + 10

    def x_of(cost: float) -> float:
        if logarithmic:
            return _placed(math.log(cost / least) / math.log(most / least))
        return _placed(cost / (most or 1))

    def y_of(rating: float) -> float:
        return _placed((top - rating) / (top - bottom))

    points = []
    for system, cost in costs.items():
        rating, low, high = rated[system]
        spread = y_of(low or rating), y_of(high or rating)
        points.append(Point(system, cost, rating, x_of(cost), y_of(rating), *spread))
    cost_ticks = _decades(least, most) if logarithmic else _ticks(0, most or 1)
    return Plot(
        points,
        [(tick, x_of(tick)) for tick in cost_ticks],
        [(tick, y_of(tick)) for tick in _ticks(bottom, top)],
        logarithmic,
        sorted(rated.keys() - costs.keys()),
    )


def _placed(share: float) -> float:
    return round(MARGIN + share * (100 - 2 * MARGIN), 2)


def _ticks(low: float, high: float) -> list[float]:
    unit = 10.0 ** math.floor(math.log10((high - low) / 4))
    step = next(unit * size for size in (1, 2, 5, 10) if (high - low) / (unit * size) <= 5)
    return [step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _decades(low: float, high: float) -> list[float]:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks = (size * 10.0**power for power in powers for size in (1, 3))
    return [tick for tick in ticks if low <= tick <= high]
