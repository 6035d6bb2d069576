"""The variance of one difference by source, and how it falls as an evaluation grows."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

from buildoff.rating.crossed import POOLED_DF
from buildoff.rating.fit import POINTS
from buildoff.rating.planning.records import Forecast, Shares, Size
from buildoff.rating.quantiles import critical_t

TOGETHER = "voters and tasks"


@dataclass(frozen=True)
class Budget:
    """`variances` has `votes` and each other source that counts, in log-strength.

    `clusters` has the effective number of independent voters, runs or tasks behind the variance's
    estimate. `df_factor` ties the forecast degrees of freedom to those actually found.
    """

    size: Size
    systems: int
    variances: dict[str, float]
    clusters: dict[str, float]
    miss_per_pair: float
    power: float
    df_factor: float = 1.0

    @property
    def variance(self) -> float:
        return sum(self.variances.values())

    @property
    def df(self) -> float:
        """Satterthwaite's rule, and the pool's part, as the intervals themselves work it out."""
        counts = self.clusters or {"votes": 2 * self.size.votes / self.systems}
        seen = {
            source: sum(self.variances.get(part, 0) for part in {"votes", source, *_within(source)})
            for source in counts
        }
        wobble = sum(seen[source] ** 2 / max(count - 1, 1) for source, count in counts.items())
        own = max(self.variance**2 / wobble, min(counts.values()) - 1, 1)
        return self.df_factor * (own + min(2 * POOLED_DF, (self.systems - 2) * own))

    @property
    def margin(self) -> float:
        return POINTS * float(critical_t(self.miss_per_pair, self.df)) * math.sqrt(self.variance)

    @property
    def detectable_gap(self) -> float:
        """The margin, and room for the errors in the observed gap and in the margin itself."""
        error = math.sqrt(POINTS**2 * self.variance + self.margin**2 / (2 * max(self.df, 1)))
        return self.margin + NormalDist().inv_cdf(self.power) * error

    @property
    def kinds(self) -> list[str]:
        """The ways to grow whose effect is known, from the cheapest."""
        return [kind for kind in ("votes", "voters", "runs", "tasks") if kind in self.variances]

    def grown(self, kind: str, factor: float) -> "Budget":
        """New voters, runs and tasks each bring their share of new votes."""
        more = {"votes", *(("voters", "tasks") if kind == TOGETHER else (kind,))}
        shrunk = more.union(*map(_within, more))
        counts = {name: getattr(self.size, name) for name in more}
        return replace(
            self,
            size=replace(self.size, **{k: round(n * factor) for k, n in counts.items() if n}),
            variances={k: v / factor if k in shrunk else v for k, v in self.variances.items()},
            clusters={k: n * factor if k in shrunk else n for k, n in self.clusters.items()},
        )

    def forecast(self, kind: str, factor: float) -> Forecast:
        grown = self.grown(kind, factor)
        return Forecast(kind, grown.size, round(grown.margin, 1), round(grown.detectable_gap, 1))

    @property
    def gap_with_endless_votes(self) -> float:
        return self.grown("votes", 1e9).detectable_gap


def shares(variances: dict[str, float]) -> Shares:
    whole = sum(variances.values())
    parts = (variances.get(source, 0) for source in ("votes", "voters", "runs", "tasks"))
    return Shares(*(round(part / whole, 4) for part in parts))


def _within(source: str) -> tuple[str, ...]:
    """A new task brings new runs with it."""
    return ("runs",) if source == "tasks" else ()
