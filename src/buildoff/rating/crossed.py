"""The default intervals: each system's own cluster variance, blended with a pooled one.

The own variance (Cameron, Gelbach and Miller 2011) assumes little, but with ten tasks it is
noisy and too small. The pooled one, from `noise`, is steady but treats all systems alike. So the
pooled model supplies the own variance's bias and degrees of freedom (as in Bell and McCaffrey
2002), and the two are averaged by their degrees of freedom (as in Smyth 2004).
"""

from dataclasses import dataclass

import numpy as np

from buildoff.rating.arrays import Floats, ratio
from buildoff.rating.fit import laplacian
from buildoff.rating.linear import Spread, contrasts
from buildoff.rating.noise import (
    NEGLIGIBLE,
    RUN,
    TASK,
    VOTE,
    VOTER,
    Groupings,
    Noise,
    Shared,
    expected_squares,
)

# Before seeing a board, the pooled variance is worth this many degrees of freedom...
POOLED_DF = 6
# ...and that belief gives way to how alike the systems prove, as if it rested on this many.
BELIEF_SYSTEMS = 20
LEAST_SHARED_PART = 1 / 3
# The information of two decisive votes: a run of ties is no proof that votes never vary.
UNSEEN_NOISE = 0.5
# Votes with less than this part of a coin's variance, as when 98% are ties, have hardly varied.
QUIET = 0.02
# With less than this outside one cell, a system has one degree of freedom: that cell against the
# rest. Satterthwaite's formula would lose its digits there.
DOMINATED = 0.01


@dataclass(frozen=True)
class Sandwich:
    """What the pooled model says of the raw cluster sandwich, laid out as by `contrasts`.

    `shared_part` is how much of a rating's variance comes from what votes share.
    """

    pooled: Floats
    expected: Floats
    df: Floats
    shared_part: float


def crossed_spread(groups: Groupings, fresh: list[Shared]) -> Spread:
    """Allows for the sources in `fresh`, each of which must vary in these votes."""
    clusters = [source for source in fresh if source != RUN]
    sources = clusters if TASK not in fresh else fresh
    noise = Noise.estimate(groups, sources)
    raw = contrasts(groups.linear.covariance(raw_meat(groups, clusters)))
    spread = _blend(groups, raw, expected_sandwich(noise, clusters), clusters)
    return _with_runs(groups, spread, clusters) if RUN in fresh and TASK not in fresh else spread


def signed_groupings(clusters: list[Shared]) -> dict[Shared, int]:
    """Votes that share both a task and a voter would otherwise be counted twice."""
    if len(clusters) == 2:
        return {TASK: 1, VOTER: 1, TASK | VOTER: -1}
    return {clusters[0] if clusters else VOTE: 1}


def raw_meat(groups: Groupings, clusters: list[Shared]) -> Floats:
    parts = [sign * groups[shared].meat for shared, sign in signed_groupings(clusters).items()]
    return sum(parts[1:], parts[0])


def expected_sandwich(noise: Noise, clusters: list[Shared]) -> Sandwich:
    groups, linear = noise.groups, noise.groups.linear
    # With no spread at all in the residuals, the design alone sets the bias and the freedom.
    dispersion = max(noise.dispersion, NEGLIGIBLE)
    size = linear.votes.size
    kept, shifts = np.zeros((size, size)), np.zeros(size)
    for shared, sign in signed_groupings(clusters).items():
        concentration = groups[shared].concentration
        kept += sign * (1 - np.maximum.outer(concentration, concentration))
        shifts += sign * noise.shifts_seen(shared)
    expected = linear.covariance(laplacian(dispersion * kept * linear.pair_weights))
    expected += linear.covariance_of_shifts(shifts)
    pooled = dispersion * linear.bread + linear.covariance_of_shifts(noise.shifts())
    parts = ratio(dispersion * linear.bread.diagonal(), pooled.diagonal())[linear.information > 0]
    df = _own_df(noise, clusters, dispersion)
    return Sandwich(contrasts(pooled), contrasts(expected), df, 1 - float(parts.mean()))


def _own_df(noise: Noise, clusters: list[Shared], dispersion: float) -> Floats:
    """Satterthwaite's degrees of freedom for each system's raw sandwich."""
    groups, signs = noise.groups, signed_groupings(clusters)
    spare = {shared: 1 - groups[shared].concentration for shared in signs}
    alone = ratio(dispersion, groups.linear.information)
    means = {shared: alone * spare[shared] + noise.shifts_seen(shared) for shared in signs}
    wobbles = {shared: _wobble(noise, shared, alone) for shared in clusters or [VOTE]}
    df = np.min([ratio(means[shared] ** 2, wobble) for shared, wobble in wobbles.items()], axis=0)
    if len(clusters) == 2:
        # The part counted twice moves with each of the two, and cancels some of their error.
        wobble = wobbles[TASK] * spare[VOTER] ** 2 + wobbles[VOTER] * spare[TASK] ** 2
        mean = np.maximum(means[TASK] + means[VOTER] - means[TASK | VOTER], 0)
        df = np.maximum(df, ratio(mean**2, wobble))
    least = np.min(list(spare.values()), axis=0)
    return np.select([least > DOMINATED, least > NEGLIGIBLE], [df, 1.0], 0.0)


def _wobble(noise: Noise, shared: Shared, alone: Floats) -> Floats:
    """Half the variance of each system's sum of squares. `alone` is that of independent votes.

    A cell with share h has variance `a * h + b * h**2`, and the fit removes h times their sum.
    """
    groups = noise.groups
    h2, h3, h4, h5 = groups[shared].moments
    b = np.full(len(h2), noise.variances.get(shared, 0.0))
    a = alone - b * groups[VOTE].concentration
    for source, variance in noise.variances.items():
        if source != shared:
            within = variance * groups.sharing(shared | source)
            if source > shared:
                b += ratio(within, h2)
            else:
                a += np.maximum(within - variance * h2 * groups.sharing(source), 0)
    a = np.maximum(a, 0)
    v, vh, vhh = a + b * h2, a * h2 + b * h3, a * h3 + b * h4
    vv, vvh = a * vh + b * vhh, a * vhh + b * (a * h4 + b * h5)
    result: Floats = vv * (1 + 2 * h2) + 2 * vh**2 + (v * h2) ** 2
    result += 2 * v * vhh - 4 * vvh - 4 * v * vh * h2
    return result


def _blend(groups: Groupings, raw: Floats, model: Sandwich, clusters: list[Shared]) -> Spread:
    relative = ratio(raw, model.expected, otherwise=1)
    own_df = pair_df(model.df, model.pooled.diagonal())
    worth = _pooled_df(relative.diagonal(), model)
    # A difference rests on two systems, whose departures from the pool partly cancel.
    pooled_df = np.minimum(
        worth * (2 - np.eye(len(raw))), _others_df(model.df, groups.linear.information)
    )
    df = own_df + pooled_df
    variance = model.pooled * ratio(own_df * np.maximum(relative, 0) + pooled_df, df)
    variance = np.maximum(variance, least_variance(groups, clusters))
    return Spread(np.where(df > 0, variance, np.nan), df)


def pair_df(df: Floats, variance: Floats) -> Floats:
    """A difference has the degrees of freedom of its two systems, weighted by their variance."""
    wobble = ratio(variance, df, otherwise=np.inf)
    return ratio(variance[:, None] + variance, wobble[:, None] + wobble)


def _pooled_df(relative: Floats, model: Sandwich) -> float:
    """What the pooled variance is worth: less where systems differ by more than chance."""
    df = model.df
    weight = (df / (df + POOLED_DF)) ** 2
    excess = max(float(weight @ ((relative - 1) ** 2 - ratio(2, df))), 0)
    belief = BELIEF_SYSTEMS / 4
    # Systems differ in their task, run and voter noise, and hardly in that of single votes.
    believed = 2 / POOLED_DF * max(model.shared_part, LEAST_SHARED_PART)
    return 2 * (float(weight.sum()) + belief) / (excess + belief * believed)


def _others_df(df: Floats, information: Floats) -> float:
    """What the rest of the board can add. With two systems, pooling adds nothing."""
    systems = np.count_nonzero(information)
    return float(df.sum()) * (systems - 2) / systems


def least_variance(groups: Groupings, clusters: list[Shared]) -> Floats:
    """The single-vote sandwich with its leverage correction, below which no interval goes."""
    linear = groups.linear
    leverage = linear.vote_weights * contrasts(linear.bread)
    meat = laplacian(ratio(linear.pair_squares, 1 - leverage - NEGLIGIBLE))
    unseen = UNSEEN_NOISE / (linear.weight.sum() + UNSEEN_NOISE)
    floor = linear.covariance(meat) + unseen * linear.bread
    return contrasts(floor + _unseen_clusters(groups, clusters))


def _unseen_clusters(groups: Groupings, clusters: list[Shared]) -> Floats | float:
    """Where votes hardly vary, a voter's or a task's are one opinion many times over.

    So each cell counts as one vote, and the same two decisive votes are allowed for among them.
    """
    linear = groups.linear
    quiet = 1 - linear.pair_squares.sum() / linear.pair_weights.sum() / QUIET
    sources = clusters or ([VOTER] if "voter" in linear.votes.labels else [])
    if quiet <= 0 or not sources:
        return 0.0
    concentration = np.max([groups[source].concentration for source in sources], axis=0)
    # A vote has two sides, and at most a quarter of a unit of information.
    information = ratio(1, concentration) / 4
    unseen = UNSEEN_NOISE / (information.sum() / 2 + UNSEEN_NOISE)
    return linear.covariance_of_shifts(ratio(quiet * unseen / 2, information))


def _with_runs(groups: Groupings, spread: Spread, clusters: list[Shared]) -> Spread:
    """Adds the variance between a system's runs on one task to that of fresh voters."""
    linear = groups.linear
    tasks = [TASK] if groups.varies(TASK) else []
    noise = Noise.estimate(groups, [*tasks, RUN, *clusters])
    surplus, slope = noise.surplus(RUN), expected_squares(groups, RUN, RUN)
    if tasks:
        # Takes out what a system's task effects put into the squares of its runs.
        carried = ratio(expected_squares(groups, RUN, TASK), expected_squares(groups, TASK, TASK))
        surplus = surplus - carried * noise.surplus(TASK)
        slope = slope - carried * expected_squares(groups, TASK, RUN)
    own_df = groups.spare_runs
    pooled_df = min(POOLED_DF, _others_df(own_df, linear.information))
    df = own_df + pooled_df
    variance = np.maximum(noise.variances[RUN] + ratio(own_df, df) * ratio(surplus, slope), 0)
    runs = contrasts(linear.covariance_of_shifts(variance * groups.sharing(RUN)))
    # The runs' squares hold the noise of single votes too, and so does their error.
    squares = runs + noise.dispersion * contrasts(linear.bread)
    wobble = ratio(squares**2, pair_df(np.maximum(df, 1), squares.diagonal()))
    wobble += ratio(spread.variance**2, spread.df)
    both = spread.variance + runs
    return Spread(both, ratio(both**2, wobble))
