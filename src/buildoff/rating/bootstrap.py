"""A seeded bootstrap by vote, voter or task (Efron and Tibshirani 1994).

Percentiles of the draws are too narrow with few or unequal clusters. So the draws give the
variance, whose bias and degrees of freedom come from the cluster sizes, and the interval uses t.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from buildoff.rating.arrays import Codes, Floats, distinct, ratio, total
from buildoff.rating.comparisons import Comparisons
from buildoff.rating.crossed import expected_sandwich, least_variance, pair_df
from buildoff.rating.fit import fit, laplacian, pair_information, virtual_games
from buildoff.rating.linear import Spread, contrasts
from buildoff.rating.noise import VOTE, Groupings, Noise, Shared
from buildoff.rating.options import Options

# A draw can leave a system undefeated, so its fit always has the virtual opponent.
LEAST_PRIOR = 1.0
QUICK_STEPS = 12
CLOSE_ENOUGH = 1e-4
# From here a draw spends most of its time in NumPy, outside the GIL.
PARALLEL_PAIRS = 5000
MAX_THREADS = 4

# Draws the games of each pair, and the points of its first system.
Draw = Callable[[np.random.Generator], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Pairs:
    """The pairs that met, numbered by rating so that names and sides do not steer the draws."""

    first: Codes
    second: Codes
    of_vote: Codes
    share: Floats

    @classmethod
    def of(cls, votes: Comparisons, theta: Floats) -> "Pairs":
        order = np.lexsort((votes.games.sum(axis=1), theta.round(8)))
        place = np.argsort(order)
        left, right = place[votes.left], place[votes.right]
        found, of_vote = distinct(np.minimum(left, right) * votes.size + np.maximum(left, right))
        share = np.where(left < right, votes.share, 1 - votes.share)
        return cls(order[found // votes.size], order[found % votes.size], of_vote, share)


def bootstrap_spread(
    groups: Groupings, theta: Floats, clusters: list[Shared], options: Options
) -> Spread:
    linear = groups.linear
    votes, pairs = linear.votes, Pairs.of(linear.votes, theta)
    columns = [votes.labels[name].codes for shared in clusters for name in shared]
    draw = _by_cluster(votes, pairs, columns[0]) if columns else _by_vote(votes, pairs)
    refit = _Refit(votes, pairs, max(options.prior, LEAST_PRIOR))
    # Each draw has a stream of its own, so the number of threads leaves no trace.
    streams = np.random.default_rng(options.seed).spawn(options.resamples)
    if len(pairs.first) < PARALLEL_PAIRS:
        draws = np.array([refit(*draw(rng)) for rng in streams])
    else:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as pool:
            draws = np.array(list(pool.map(lambda rng: refit(*draw(rng)), streams)))
    draws -= draws @ linear.centring
    model = expected_sandwich(Noise.estimate(groups, clusters), clusters)
    variance = contrasts(np.cov(draws, rowvar=False))
    # With equal clusters this is the usual factor of n / (n - 1).
    concentration = groups[clusters[0] if clusters else VOTE].concentration
    variance = ratio(variance, 1 - np.maximum.outer(concentration, concentration))
    df = pair_df(model.df, model.pooled.diagonal())
    variance = np.where(df > 0, np.maximum(variance, least_variance(groups, clusters)), np.nan)
    return Spread(variance, df / (1 + df / options.resamples))


def _by_vote(votes: Comparisons, pairs: Pairs) -> Draw:
    """Votes with the same pair and outcome are alike, so only their numbers are drawn."""
    shares, outcome = np.unique(pairs.share.round(12), return_inverse=True)
    kinds, of_vote = distinct(pairs.of_vote * len(shares) + outcome)
    pair, share = kinds // len(shares), shares[kinds % len(shares)]
    size = int(votes.count.sum())
    chances = total(of_vote, votes.count, len(kinds)) / size

    def draw(rng: np.random.Generator) -> tuple[Floats, Floats]:
        counts = rng.multinomial(size, chances).astype(float)
        return total(pair, counts, len(pairs.first)), total(pair, counts * share, len(pairs.first))

    return draw


def _by_cluster(votes: Comparisons, pairs: Pairs, codes: Codes) -> Draw:
    found, cluster = distinct(codes)
    # Games and points ride in one complex number, which halves the passes over the matrix.
    values = votes.count * (1 + 1j * pairs.share)
    sums = csr_array((values, (pairs.of_vote, cluster)), shape=(len(pairs.first), len(found)))

    def draw(rng: np.random.Generator) -> tuple[Floats, Floats]:
        chosen = rng.integers(len(found), size=len(found))
        drawn = sums @ np.bincount(chosen, minlength=len(found))
        return drawn.real, drawn.imag

    return draw


class _Refit:
    """Fits a draw with the full data's information, or by Newton's method if that is slow."""

    def __init__(self, votes: Comparisons, pairs: Pairs, prior: float) -> None:
        self.pairs, self.prior = pairs, prior
        self.start = fit(votes.points, prior)
        information = laplacian(pair_information(votes.games, self.start))
        self.inverse = np.linalg.inv(information + np.diag(virtual_games(self.start, prior)[2]))

    def __call__(self, games: Floats, points: Floats) -> Floats:
        first, second, size = self.pairs.first, self.pairs.second, len(self.start)
        theta, before = self.start, 1.0
        for _ in range(QUICK_STEPS):
            strength = np.exp(theta)
            own = strength[first]
            residual = points - games * own / (own + strength[second])
            score = total(first, residual, size) - total(second, residual, size)
            step = self.inverse @ (score + virtual_games(theta, self.prior)[1])
            length = float(np.abs(step).max())
            if length < CLOSE_ENOUGH:
                return theta + step
            if length > before:
                break
            theta, before = theta + step, length / 2
        matrix = np.zeros((size, size))
        matrix[first, second], matrix[second, first] = points, games - points
        return fit(matrix, self.prior, theta)
