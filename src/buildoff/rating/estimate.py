"""From counted votes to ratings, intervals and confirmed orders, as arrays by system code."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from buildoff.errors import BadInput
from buildoff.rating.arrays import Codes, Floats, Mask
from buildoff.rating.comparisons import Comparisons
from buildoff.rating.fit import POINTS, REFERENCE_ITERATIONS, centred, fit, fit_by_mm
from buildoff.rating.graph import Graph, components
from buildoff.rating.linear import Linear, Spread
from buildoff.rating.methods import spread_of
from buildoff.rating.noise import Groupings
from buildoff.rating.options import Method, Options
from buildoff.rating.quantiles import critical_t, miss_per_pair
from buildoff.rating.scope import Reach
from buildoff.rating.threads import one_blas_thread

NAMES_SHOWN = 5


@dataclass(frozen=True)
class Estimate:
    """Everything is in log-strength. Matrices are by pair, and NaN where nothing is supported."""

    votes: Comparisons
    options: Options
    theta: Floats
    order: Codes
    graph: Graph
    spread: Spread
    reach: Reach
    notes: tuple[str, ...]

    @cached_property
    def standard_errors(self) -> Floats:
        """Of each difference, with each rating's own on the diagonal."""
        supported = self.graph.together
        np.fill_diagonal(supported, self.graph.main)
        return np.sqrt(np.where(supported, self.spread.variance, np.nan))

    @property
    def half_widths(self) -> Floats:
        critical = critical_t(1 - self.options.level, self.spread.df.diagonal())
        return critical * self.standard_errors.diagonal()

    @property
    def margins(self) -> Floats:
        """Half-widths of the differences, each holding by itself."""
        return critical_t(1 - self.options.level, self.spread.df) * self.standard_errors

    @cached_property
    def miss_per_pair(self) -> float:
        ranked = int(np.count_nonzero(self.graph.together.sum(axis=1) > 1))
        return miss_per_pair(1 - self.options.level, ranked)

    @cached_property
    def joint_margins(self) -> Floats:
        """Half-widths of the differences, all holding together."""
        return critical_t(self.miss_per_pair, self.spread.df) * self.standard_errors

    @cached_property
    def confirmed(self) -> Mask:
        """`confirmed[i, j]` says that i is confirmed to be better than j."""
        return self.theta[:, None] - self.theta > self.joint_margins


@one_blas_thread()
def estimate(votes: Comparisons, options: Options) -> tuple[Estimate, Groupings]:
    """Also gives the groupings of the votes, which are large, to callers that need more of them."""
    theta, notes = _point_fit(votes, options)
    order = np.argsort(-theta.round(8), kind="stable")
    graph = Graph.of(votes.points, order)
    groups = Groupings(Linear.of(votes, theta, graph.together))
    spread, reach = spread_of(groups, theta, options)
    notes += [*_graph_notes(votes, graph), *reach.notes]
    return Estimate(votes, options, theta, order, graph, spread, reach, tuple(notes)), groups


def workable(votes: Comparisons, options: Options) -> Options:
    """For a part of the votes, which may need the virtual opponent where the whole did not."""
    return options if _can_fit(votes.points, options.prior) else replace(options, prior=1.0)


def _can_fit(points: Floats, prior: float) -> bool:
    """Without the virtual opponent, a maximum exists only if the win graph is connected."""
    played = (points + points.T).any(axis=1)
    return prior > 0 or not components(points[np.ix_(played, played)] > 0).any()


def _point_fit(votes: Comparisons, options: Options) -> tuple[Floats, list[str]]:
    if not _can_fit(votes.points, options.prior):
        outside = ~Graph.of(votes.points, np.arange(votes.size)).main & votes.games.any(axis=1)
        raise BadInput(
            f"With a prior of 0 these votes have no finite ratings, because wins and losses do "
            f"not connect {_named(votes, outside)} to the rest. Use a prior above 0."
        )
    theta = centred(fit(votes.points, options.prior), votes.games)
    if options.method is not Method.REFERENCE:
        return theta, []
    reference, converged = fit_by_mm(votes.points, options.prior)
    reference = centred(reference, votes.games)
    short = POINTS * np.abs(reference - theta).max(initial=0)
    note = (
        f"The reference procedure stopped at its cap of {REFERENCE_ITERATIONS} iterations, "
        f"up to {short:.2f} points from the converged ratings."
    )
    return reference, [] if converged else [note]


def _graph_notes(votes: Comparisons, graph: Graph) -> list[str]:
    if not len(votes):
        return ["No vote has been counted yet."]
    if graph.main.all():
        return []
    if not graph.main.any():
        return [
            "Wins and losses do not yet connect the systems into one main group. The ratings lean "
            "on the virtual opponent, and no order is claimed between groups."
        ]
    return [
        f"Wins and losses do not connect {_named(votes, ~graph.main)} to the main group. Such "
        "ratings lean on the virtual opponent: they get no interval, and no order is claimed "
        "between groups. The other intervals are relative to the main group's average."
    ]


def _named(votes: Comparisons, chosen: Mask) -> str:
    names = [votes.systems[code] for code in np.flatnonzero(chosen)]
    more = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
