"""The fit, linearised: how noise in each system's score becomes noise in the ratings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from buildoff.rating.arrays import Floats, Mask, ratio
from buildoff.rating.comparisons import Comparisons
from buildoff.rating.fit import laplacian, win_chances


@dataclass(frozen=True)
class Linear:
    """Holds only the votes within strong components, and no game of the virtual opponent.

    `residual` and `weight` are each row's `count * (y - p)` and `count * p * (1 - p)`.
    """

    votes: Comparisons
    together: Mask
    residual: Floats
    weight: Floats
    vote_weights: Floats

    @classmethod
    def of(cls, votes: Comparisons, theta: Floats, together: Mask) -> "Linear":
        if votes.games[~together].any():
            votes = votes.only(together.take(votes.pair))
        chances = win_chances(theta)
        vote_weights = chances * chances.T
        residual = votes.count * (votes.share - chances.take(votes.pair))
        weight = votes.count * vote_weights.take(votes.pair)
        return cls(votes, together, residual, weight, vote_weights)

    @cached_property
    def pair_weights(self) -> Floats:
        return self.votes.games * self.vote_weights

    @cached_property
    def information(self) -> Floats:
        """Each system's own: the diagonal of the information matrix."""
        return np.asarray(self.pair_weights.sum(axis=1))

    @cached_property
    def pair_squares(self) -> Floats:
        return self.votes.by_pair(self.residual**2 / self.votes.count)

    @cached_property
    def centring(self) -> Floats:
        """Takes the mean of each system's component."""
        return ratio(self.together.astype(np.float64), self.together.sum(axis=1))

    @cached_property
    def bread(self) -> Floats:
        """The pseudo-inverse of the information, which centres each component on itself."""
        scale = np.maximum(self.centring @ self.information, 1)
        inverse = np.linalg.inv(laplacian(self.pair_weights) + scale * self.centring)
        result: Floats = inverse - self.centring / scale
        return result

    def covariance(self, meat: Floats) -> Floats:
        """Of the ratings, from the covariance of the scores."""
        return self.bread @ meat @ self.bread

    def covariance_of_shifts(self, variances: Floats) -> Floats:
        """Of the ratings, when each system's true strength is moved independently."""
        moved = np.diag(variances) - variances * self.centring
        return moved - self.centring @ moved


def contrasts(covariance: Floats) -> Floats:
    """The variance of each difference, with each rating's own variance on the diagonal."""
    own = covariance.diagonal()
    result: Floats = own[:, None] + own - covariance - covariance.T
    np.fill_diagonal(result, own)
    return result


@dataclass(frozen=True)
class Spread:
    """Variances laid out as by `contrasts`, NaN where unknown, and their degrees of freedom."""

    variance: Floats
    df: Floats
