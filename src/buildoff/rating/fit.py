"""The Bradley-Terry fit. Each system also plays `prior` games against an opponent of strength 1.

`points[i, j]` is always the sum of i's shares against j.
"""

import math
from collections.abc import Callable

import numpy as np

from buildoff.rating.arrays import Floats, ratio

ANCHOR = 1000.0
POINTS = 400 / math.log(10)
REFERENCE_ITERATIONS = 500
MAX_STEPS = 200
LONGEST_STEP = 5.0
CONVERGED = 1e-9

# A log-likelihood, its gradient and its information, at some parameters.
Objective = Callable[[Floats], tuple[float, Floats, Floats]]


def sigmoid(x: Floats) -> Floats:
    result: Floats = 1 / (1 + np.exp(-np.clip(x, -700, 700)))
    return result


def win_chances(theta: Floats) -> Floats:
    return sigmoid(theta[:, None] - theta)


def laplacian(weights: Floats) -> Floats:
    """The sum of `weight * x x'` over pairs, where x is +1 for one system and -1 for the other."""
    result: Floats = np.diag(weights.sum(axis=1)) - weights
    return result


def pair_information(games: Floats, theta: Floats) -> Floats:
    chances = win_chances(theta)
    return games * chances * chances.T


def centred(theta: Floats, games: Floats) -> Floats:
    """A system with no comparison stays at the centre, and does not move the others."""
    played = games.any(axis=1)
    return np.where(played, theta - theta[played].mean(), 0.0) if played.any() else theta


def virtual_games(theta: Floats, prior: float) -> tuple[float, Floats, Floats]:
    """The log-likelihood, gradient and diagonal information of the virtual opponent's games."""
    won, lost = sigmoid(theta), sigmoid(-theta)
    return prior / 2 * float(np.log(won * lost).sum()), prior * (0.5 - won), prior * won * lost


def maximise(objective: Objective, start: Floats) -> Floats:
    """Newton's method on a concave objective, halving any step that loses ground."""
    at, (value, gradient, information) = start, objective(start)
    for _ in range(MAX_STEPS):
        # The ridge only keeps rounding from making the matrix singular; the maximum is the same.
        step = np.linalg.solve(information + np.diag(1e-14 * information.diagonal()), gradient)
        length = float(np.abs(step).max(initial=0))
        if length < CONVERGED:
            return at + step
        step *= min(1, LONGEST_STEP / length)
        rounding = 1e-13 * abs(value)
        while not (tried := objective(at + step))[0] >= value - rounding:
            step /= 2
        at = at + step
        # With huge counts, rounding in the gradient keeps steps from ever getting shorter.
        if length < 1e-5 and tried[0] <= value + rounding:
            break
        value, gradient, information = tried
    return at


def fit(points: Floats, prior: float, start: Floats | None = None) -> Floats:
    """Log-strengths at the maximum, not centred. With no prior the win graph must be connected."""
    games = points + points.T
    played = games.any(axis=1).astype(float)
    # Without the virtual opponent only differences are fixed, so this holds the mean still.
    pin = 0.0 if prior else np.outer(played, played) + np.diag(1 - played)

    def objective(theta: Floats) -> tuple[float, Floats, Floats]:
        chances = win_chances(theta)
        value, gradient, curvature = virtual_games(theta, prior)
        surprise = points * chances.T
        return (
            value + float(np.vdot(points, np.log(chances))),
            gradient + (surprise - surprise.T).sum(axis=1),
            laplacian(games * chances * chances.T) + np.diag(curvature) + pin,
        )

    return maximise(objective, np.zeros(len(points)) if start is None else start)


def fit_by_mm(
    points: Floats, prior: float, iterations: int = REFERENCE_ITERATIONS
) -> tuple[Floats, bool]:
    """The reference procedure (Hunter 2004): log-strengths, and whether they converged."""
    first, second = np.nonzero(points + points.T)
    games = points[first, second] + points[second, first]
    won = points.sum(axis=1) + prior / 2
    strength = np.ones(len(points))
    for _ in range(iterations):
        rate = np.bincount(first, games / (strength[first] + strength[second]), len(points))
        before, strength = strength, ratio(won, rate + prior / (strength + 1), otherwise=1)
        if np.abs(np.log(strength / before)).max(initial=0) < 1e-10:
            return np.log(strength), True
    return np.log(strength), False
