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
    gain = _gain(pairs, strengths) / (1 + pairs.seen) * (1 + noise / 1000)
    below_floor = pairs.dealt < dealer.floor * pairs.dealt.mean()
    return np.lexsort((np.where(below_floor, coverage, -gain), ~below_floor))


def _gain(pairs: Coverage, strengths: Floats) -> Floats:
    """How much one more vote on each pair would reduce the expected number of misordered pairs.

    That is the fall in every difference's variance, weighted by how fast its chance of having
    the wrong sign grows with that variance. Ballots still open count as if they were answered.
    """
    size, at = len(strengths), (pairs.first, pairs.second)
    games = np.zeros((size, size))
    games[at] = pairs.dealt
    one_vote = pair_information(np.ones((size, size)), strengths)
    covariance = np.linalg.inv(laplacian((games + games.T) * one_vote) + PRIOR / 4 * np.eye(size))
    variance = contrasts(covariance)
    gaps = strengths[:, None] - strengths
    # Never quite zero, so that a field whose order is settled still prefers its closest pairs.
    doubt = (np.exp(-(gaps**2) / (2 * variance)) + 1e-9) / np.sqrt(variance)
    fall = contrasts(covariance @ laplacian(doubt) @ covariance)
    gain: Floats = (one_vote * fall / (1 + one_vote * variance))[at]
    return gain
