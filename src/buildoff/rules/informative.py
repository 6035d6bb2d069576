"""Which pair of systems a study deals next."""

from dataclasses import dataclass

import numpy as np

from buildoff.rating.arrays import Codes, Floats
from buildoff.rating.fit import fit, laplacian, pair_information
from buildoff.rating.linear import contrasts
from buildoff.rules.protocol import Dealer

REFIT_EVERY = 20
"""Votes between two fits of the strengths that guide the choice."""
PRIOR = 1.0


@dataclass(frozen=True)
class Coverage:
    """One item for each pair that can be dealt. `seen` counts one voter's ballots only."""

    first: Codes
    second: Codes
    dealt: Floats
    seen: Floats


def guiding_strengths(points: Floats, earlier: Floats) -> Floats:
    return fit(points, PRIOR, earlier)


def pair_order(dealer: Dealer, pairs: Coverage, strengths: Floats, noise: Floats) -> Codes:
    """Places in `pairs`, best first. `noise`, uniform from 0 to 1, breaks ties.

    A pair that this voter has seen often is held back, which spreads each voter over the field.
    """
    coverage = pairs.dealt + pairs.seen + noise
    if dealer.pairs == "least-covered":
        return np.argsort(coverage)
    one_vote = pair_information(np.ones((len(strengths),) * 2), strengths)
    gain = _gain(pairs, strengths, one_vote) / (1 + pairs.seen) * (1 + noise / 1000)
    floor = max(dealer.floor, _closeness(one_vote[pairs.first, pairs.second]))
    below_floor = pairs.dealt < floor * pairs.dealt.mean()
    return np.lexsort((np.where(below_floor, coverage, -gain), ~below_floor))


def _closeness(information: Floats) -> float:
    """Near 1 where every pair is an even match, which raises the floor to even coverage.

    In such a field the order so far is mostly noise. Matching neighbours by it gains little and
    stretches the ratings apart, so that their intervals miss too often.
    """
    return float(4 * information.mean()) ** 2


def _gain(pairs: Coverage, strengths: Floats, one_vote: Floats) -> Floats:
    """How much one more vote on each pair would reduce the expected number of misordered pairs.

    That is the fall in every difference's variance, weighted by how fast its chance of having
    the wrong sign grows with that variance. Ballots still open count as if they were answered.
    """
    size, at = len(strengths), (pairs.first, pairs.second)
    games = np.zeros((size, size))
    games[at] = pairs.dealt
    information = laplacian((games + games.T) * one_vote) + PRIOR / 4 * np.eye(size)
    covariance = np.linalg.inv(information).astype(np.float64, copy=False)
    variance = contrasts(covariance)
    gaps = strengths[:, None] - strengths
    # Never quite zero, so that a field whose order is settled still prefers its closest pairs.
    doubt = (np.exp(-(gaps**2) / (2 * variance)) + 1e-9) / np.sqrt(variance)
    fall = contrasts(covariance @ laplacian(doubt) @ covariance)
    gain: Floats = (one_vote * fall / (1 + one_vote * variance))[at]
    return gain
