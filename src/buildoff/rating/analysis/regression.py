"""Bradley-Terry with further terms in each comparison's log-odds, and their intervals."""

from dataclasses import dataclass

import numpy as np

from buildoff.rating.analysis.records import Effect
from buildoff.rating.arrays import Codes, Floats, crossed, ratio, total
from buildoff.rating.comparisons import Comparisons
from buildoff.rating.crossed import QUIET, UNSEEN_NOISE
from buildoff.rating.fit import POINTS, laplacian, sigmoid, virtual_games
from buildoff.rating.quantiles import critical_t
from buildoff.rating.result import shown

# Keeps every estimate finite without moving any that the votes determine.
FAINT_PRIOR = 1e-7
CONFOUNDED = 1e-6


@dataclass(frozen=True)
class Regression:
    """Rows of `games` comparisons, of which the left system takes `points`.

    `terms` has shape (terms, rows). Parameters are the log-strengths, then the terms' effects.
    """

    size: int
    left: Codes
    right: Codes
    points: Floats
    games: Floats
    terms: Floats

    @classmethod
    def of_votes(cls, votes: Comparisons, terms: Floats) -> "Regression":
        points = votes.count * votes.share
        return cls(votes.size, votes.left, votes.right, points, votes.count, terms)

    def log_odds(self, at: Floats) -> Floats:
        return at[self.left] - at[self.right] + at[self.size :] @ self.terms

    def objective(
        self, at: Floats, prior: float, term_prior: float
    ) -> tuple[float, Floats, Floats]:
        odds = self.log_odds(at)
        won, lost = sigmoid(odds), sigmoid(-odds)
        value = float(self.points @ np.log(won) + (self.games - self.points) @ np.log(lost))
        gradient = self._sums(self.points - self.games * won)
        information = self.information(self.games * won * lost)
        for part, games in ((slice(self.size), prior), (slice(self.size, None), term_prior)):
            extra, pull, curvature = virtual_games(at[part], max(games, FAINT_PRIOR))
            value += extra
            gradient[part] += pull
            information[part, part] += np.diag(curvature)
        # The faint prior alone would leave the mean of the log-strengths all but free.
        information[: self.size, : self.size] += 0 if prior else 1
        return value, gradient, information

    def information(self, weights: Floats) -> Floats:
        size = self.size
        pairs = total(self.left * size + self.right, weights, size**2).reshape(size, size)
        mixed = np.array([self._sums(weights * term) for term in self.terms])
        return np.block([[laplacian(pairs + pairs.T), mixed[:, :size].T], [mixed]])

    def unexplained(self, term: int, weights: Floats) -> Floats:
        """The part of a term that neither the systems nor the other terms account for."""
        information = self.information(weights)
        others = np.arange(len(information)) != self.size + term
        known = information[np.ix_(others, others)]
        known += np.diag(1e-10 * known.diagonal() + 1e-12)
        explained = np.zeros(len(information))
        explained[others] = np.linalg.solve(known, information[others, self.size + term])
        return np.asarray(self.terms[term] - self.log_odds(explained))

    def is_confounded(self, term: int) -> bool:
        rest = self.games @ self.unexplained(term, self.games) ** 2
        return bool(rest <= CONFOUNDED * (self.games @ self.terms[term] ** 2))

    def _sums(self, values: Floats) -> Floats:
        by_system = total(self.left, values, self.size) - total(self.right, values, self.size)
        return np.concatenate([by_system, self.terms @ values])


def effect(votes: Comparisons, terms: Floats, at: Floats, term: int, level: float) -> Effect:
    """One term's estimate, with a jackknife interval over tasks and voters."""
    model = Regression.of_votes(votes, terms)
    won = sigmoid(model.log_odds(at))
    weights = votes.count * won * (1 - won)
    own = model.unexplained(term, weights)
    information = float(weights @ own**2)
    points = POINTS * at[votes.size + term]
    unknown = Effect(shown(points), None, None, clear=False)
    residual = model.points - votes.count * won
    if information < CONFOUNDED or residual**2 @ (1 / votes.count) < QUIET * weights.sum():
        return unknown
    influence = own * residual / information
    variance, df = _jackknife(votes, influence, weights * own**2 / information)
    variance += UNSEEN_NOISE / (weights.sum() + UNSEEN_NOISE) / information
    if df < 0.5:
        return unknown
    margin = POINTS * float(critical_t(1 - level, df) * np.sqrt(variance))
    clear = bool(abs(points) > margin)
    return Effect(shown(points), shown(points - margin), shown(points + margin), clear)


def _jackknife(votes: Comparisons, influence: Floats, share: Floats) -> tuple[float, float]:
    """The variance and its degrees of freedom, from each row's influence and information."""
    single = float(influence**2 @ (1 / votes.count))
    columns = [votes.labels[name].codes for name in ("task", "voter") if name in votes.labels]
    columns = [codes for codes in columns if np.bincount(codes, share).max() < 1 - CONFOUNDED]
    if not columns:
        return single, 1 / float(share**2 @ (1 / votes.count)) - 1
    parts, dfs = np.array([_one_way(codes, influence, share) for codes in columns]).T
    twice = _one_way(crossed(*columns), influence, share)[0] if len(columns) == 2 else 0
    variance = max(parts.sum() - twice, parts.max(), single)
    satterthwaite = ratio(variance**2, np.sum(parts**2 / dfs))
    return variance, float(np.clip(satterthwaite, dfs.min(), dfs.sum()))


def _one_way(codes: Codes, influence: Floats, share: Floats) -> tuple[float, float]:
    held = np.bincount(codes, share)
    left_out = np.bincount(codes, influence) / (1 - held)
    concentration = float(held @ held)
    return float(left_out @ left_out) * (1 - concentration), 1 / concentration - 1
