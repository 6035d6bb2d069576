"""The models beside the headline: side bias, covariates and ties."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from buildoff.rating.analysis.listing import points, reversals
from buildoff.rating.analysis.records import Covariate, CovariateView, SideBias, TieModel
from buildoff.rating.analysis.regression import Regression, effect
from buildoff.rating.arrays import Floats, ratio
from buildoff.rating.estimate import Estimate
from buildoff.rating.fit import maximise
from buildoff.rating.result import shown


def side_bias(found: Estimate) -> SideBias | None:
    votes = found.votes
    if not len(votes):
        return None
    games, won = votes.by_sides(votes.count), votes.by_sides(votes.count * votes.share)
    on_left = ratio(games.sum(axis=1), votes.games.sum(axis=1), otherwise=0.5)
    uneven = found.order[np.abs(on_left - 0.5).round(9)[found.order].argmax()]
    met = np.nonzero(games)
    model = Regression(votes.size, met[0], met[1], won[met], games[met], np.ones((1, len(met[0]))))
    at = None if model.is_confounded(0) else _fit(found, model)
    ones = np.ones((1, len(votes)))
    return SideBias(
        effect=None if at is None else effect(votes, ones, at, 0, found.options.level),
        left_share=shown(won.sum() / games.sum()),
        most_one_sided=votes.systems[uneven],
        its_left_share=shown(on_left[uneven]),
        ratings=() if at is None else points(found, at[:-1]),
    )


def covariate_view(
    found: Estimate, counted: pl.DataFrame, names: Sequence[str]
) -> CovariateView | None:
    votes = found.votes
    if not names or not len(votes):
        return None
    units: dict[str, str] = {}
    kept: dict[str, Floats] = {}
    for name in names:
        units[name], gap = _gap(counted, name, votes.count)
        if not Regression.of_votes(votes, np.array([gap, *kept.values()])).is_confounded(0):
            kept[name] = gap
    terms = np.array(list(kept.values()))
    at = _fit(found, Regression.of_votes(votes, terms)) if kept else found.theta
    level = found.options.level
    effects = {name: effect(votes, terms, at, term, level) for term, name in enumerate(kept)}
    covariates = tuple(Covariate(name, units[name], effects.get(name)) for name in names)
    return CovariateView(covariates, points(found, at[: votes.size]))


def _gap(counted: pl.DataFrame, name: str, count: Floats) -> tuple[str, Floats]:
    """The unit, and left less right in it. Sizes span orders of magnitude, hence the logarithm."""
    sides = counted.select(f"left_{name}", f"right_{name}").to_numpy().T
    if sides.min() > 0:
        return "doubling", np.log2(sides[0]) - np.log2(sides[1])
    sides = ratio(sides, np.abs(sides).max())
    deviations = sides - np.average(sides.mean(axis=0), weights=count)
    spread = np.sqrt(np.average((deviations**2).mean(axis=0), weights=count))
    return "standard deviation", ratio(sides[0] - sides[1], spread)


def _fit(found: Estimate, model: Regression) -> Floats:
    prior = found.options.prior
    start = np.append(found.theta, np.zeros(len(model.terms)))
    return maximise(lambda at: model.objective(at, prior, prior), start)


def tie_model(found: Estimate) -> TieModel | None:
    """Rao and Kupper (1967): i beats j with log-odds `theta_i - theta_j - threshold`.

    A tie's chance is both systems' chances of winning times `exp(2 * threshold) - 1`, so the
    likelihood is that of a win for each, and one more factor. It needs ties and other votes.
    """
    votes = found.votes
    ties, games = float(votes.ties.sum() / 2), float(votes.count.sum())
    if not 0 < ties < games:
        return None
    wins = votes.wins + votes.ties
    met = np.nonzero(wins)
    model = Regression(votes.size, met[0], met[1], wins[met], wins[met], -np.ones((1, len(met[0]))))

    def objective(at: Floats, prior: float = found.options.prior) -> tuple[float, Floats, Floats]:
        value, gradient, information = model.objective(at, prior, 0)
        if at[-1] <= 0:
            return -math.inf, gradient, information
        spare = -math.expm1(-2 * at[-1])
        gradient[-1] += 2 * ties / spare
        information[-1, -1] += 4 * ties * (1 - spare) / spare**2
        return value + ties * (2 * at[-1] + math.log(spare)), gradient, information

    at = maximise(objective, np.append(found.theta, 2 * math.atanh(ties / games)))
    return TieModel(
        theta=shown(math.exp(at[-1])),
        tie_share=shown(ties / games),
        tie_chance_of_equals=shown(math.tanh(at[-1] / 2)),
        log_likelihood=round(float(objective(at, prior=0)[0]), 3),
        ratings=points(found, at[:-1]),
        reversed=reversals(found, at[:-1]),
    )
