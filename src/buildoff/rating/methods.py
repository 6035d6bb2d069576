"""Each interval method, from a linearised fit to variances and what they are about."""

import numpy as np

from buildoff.errors import BadInput
from buildoff.rating.arrays import Floats, Mask, ratio, unique
from buildoff.rating.crossed import crossed_spread, raw_meat
from buildoff.rating.linear import Spread, contrasts
from buildoff.rating.noise import TASK, VOTE, VOTER, Groupings, Shared
from buildoff.rating.options import Method, Options, Scope
from buildoff.rating.quantiles import MAX_DF
from buildoff.rating.scope import Reach, reach, widest

NO_INTERVALS = Reach(None, "These votes support no interval.")
REFERENCE = Reach(None, "The reference procedure gives ratings and a diagnostic, but no interval.")
RESAMPLED = {
    Method.BOOTSTRAP_VOTE: VOTE,
    Method.BOOTSTRAP_VOTER: VOTER,
    Method.BOOTSTRAP_TASK: TASK,
}


def spread_of(groups: Groupings, theta: Floats, options: Options) -> tuple[Spread, Reach]:
    found = None if options.method is Method.REFERENCE else _by_method(groups, theta, options)
    if found and np.isfinite(found[0].variance[groups.linear.pair_weights > 0]).any():
        return _mirrored(found[0], groups.linear.together), found[1]
    unknown = np.full((len(theta), len(theta)), np.nan)
    why = REFERENCE if options.method is Method.REFERENCE else NO_INTERVALS
    return Spread(unknown, np.ones_like(unknown)), why


def _mirrored(spread: Spread, together: Mask) -> Spread:
    """Where only two systems are connected, each rating is half of their difference."""
    one, other = np.nonzero(together & (together.sum(axis=1) == 2))
    one, other = one[one != other], other[one != other]
    if not len(one):
        return spread
    variance, df = spread.variance.copy(), spread.df.copy()
    variance[one, one], df[one, one] = variance[one, other] / 4, df[one, other]
    return Spread(variance, df)


def _by_method(groups: Groupings, theta: Floats, options: Options) -> tuple[Spread, Reach] | None:
    if options.method is Method.CROSSED:
        if not groups.varies(VOTE):
            return None
        fresh, given = widest(groups, options.scope)
        return crossed_spread(groups, fresh), given
    clusters = _clusters(groups, options.method)
    if clusters is None:
        return None
    if options.method not in RESAMPLED:
        return _sandwich(groups, clusters), _reach(clusters)
    from buildoff.rating.bootstrap import bootstrap_spread

    return bootstrap_spread(groups, theta, clusters, options), _reach(clusters)


def _clusters(groups: Groupings, method: Method) -> list[Shared] | None:
    """What a method takes to be independent. None if there are not two of them."""
    unit = RESAMPLED.get(method, VOTE)
    wanted = [TASK, VOTER] if method is Method.TWO_WAY else [] if unit == VOTE else [unit]
    if wanted and not any(shared <= groups.linear.votes.labels.keys() for shared in wanted):
        columns = " or ".join(name for shared in wanted for name in shared)
        raise BadInput(
            f"The method {method} needs a {columns} column, and these votes have none. "
            "Name the column, or use the default method."
        )
    found = [shared for shared in wanted if groups.varies(shared)]
    return found if found or (not wanted and groups.varies(VOTE)) else None


def _reach(clusters: list[Shared]) -> Reach:
    ignored = [name for shared in (TASK, VOTER) if shared not in clusters for name in shared]
    notes = [
        f"This method takes votes that share a {' or a '.join(ignored)} to be independent. "
        "Where they are not, its intervals are too narrow."
        if ignored
        else "This method has no small-sample correction, so with few tasks or few voters its "
        "intervals are too narrow."
    ]
    voters = "judged by new voters" if VOTER in clusters else "with every vote from a new voter"
    return reach(Scope.TASKS if TASK in clusters else Scope.VOTERS, voters, notes)


def _sandwich(groups: Groupings, clusters: list[Shared]) -> Spread:
    """HC0 with no cluster adjustment, as R's `sandwich` gives it."""
    linear = groups.linear
    variance = contrasts(linear.covariance(raw_meat(groups, clusters)))
    # A two-way variance can come out negative; the larger one-way variance then stands in.
    one_way = [contrasts(linear.covariance(groups[c].meat)) for c in clusters or [VOTE]]
    variance = np.where(variance > 0, variance, np.max(one_way, axis=0))
    counts = [len(unique(linear.votes.labels[name].codes)) for c in clusters for name in c]
    df = np.full_like(variance, min(counts, default=MAX_DF) - 1)
    # Residuals that are all zero, as after nothing but ties, say nothing of the noise.
    informative = ratio(variance, contrasts(linear.bread)) > 1e-9
    return Spread(np.where(informative, variance, np.nan), df)
