"""Simulated votes whose true ratings are known, dependent through task, run and voter."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from buildoff.rating.arrays import Codes, Floats
from buildoff.rating.design import Design
from buildoff.rating.fit import ANCHOR, POINTS, fit, sigmoid
from buildoff.rating.options import Scope

SLIDER_STEPS = 10
SLIDER_NOISE = 0.5
TRUTH_DRAWS = 3000
# In a vaster arena, the least active voters repeat the tastes of others.
MAX_TASTES = 1 << 24


@dataclass(frozen=True)
class World(Design):
    """A design, with the ways in which real arenas depart from one.

    `skills` fixes the systems' log-strengths; otherwise they are drawn with `skill_sd`.
    `unevenness` is the spread of the log of each system's task and run noise. Task k is drawn in
    proportion to `1 / k**task_skew`. `side_bias` is the left side's advantage in log-strength.
    """

    skill_sd: float = 0.7
    skills: tuple[float, ...] | None = None
    unevenness: float = 0.0
    effects: Literal["normal", "heavy", "skewed"] = "normal"
    pairing: Literal["even", "uneven", "neighbours", "baseline"] = "even"
    task_skew: float = 0.0
    sliders: bool = False
    side_bias: float = 0.0


def activity(size: int, skew: float) -> Floats:
    weights: Floats = np.arange(1.0, size + 1) ** -skew
    return np.asarray(weights / weights.sum())


def mean_share(margin: Floats, ties: float) -> Floats:
    """The expected outcome of a left, right or tie vote, given the gap in appeal."""
    band = tie_band(ties)
    return (sigmoid(margin - band) + sigmoid(margin + band)) / 2


def tie_band(ties: float) -> float:
    """A voter calls a tie when the felt gap is within this."""
    return 2 * math.atanh(ties)


class Simulation:
    """One arena drawn from a world. Systems are named s0000, s0001 and so on, by code."""

    def __init__(self, world: World, seed: int) -> None:
        self.world, self.rng = world, np.random.default_rng(seed)
        size = world.systems
        drawn = self.rng.normal(0, world.skill_sd, size)
        self.skill = drawn if world.skills is None else np.array(world.skills)
        noise = np.exp(self.rng.normal(0, world.unevenness, size))
        self.noise = noise[:, None] / np.sqrt(np.mean(noise**2))
        self.on_task = self.noise * world.task_sd * self._effects(size, world.tasks)
        runs = self.noise * world.run_sd * self._effects(size, world.tasks * world.runs)
        self.on_run = runs.reshape(size, world.tasks, world.runs)
        self.pair_chances = self._pair_chances()
        self.taste = world.voter_sd * self._effects(size, min(world.voters, MAX_TASTES // size))

    def votes(self) -> pl.DataFrame:
        """A vote table of the world's size, with pairs, tasks, runs and voters dealt at random."""
        world, rng = self.world, self.rng
        pair = rng.choice(world.systems**2, world.votes, p=self.pair_chances.ravel())
        left, right = np.divmod(pair, world.systems)
        task = rng.choice(world.tasks, world.votes, p=activity(world.tasks, world.task_skew))
        voter = rng.choice(world.voters, world.votes, p=activity(world.voters, world.voter_skew))
        left_run, right_run = rng.integers(world.runs, size=(2, world.votes))
        return self.answer(left, right, task, left_run, right_run, voter)

    def answer(
        self,
        left: Codes,
        right: Codes,
        task: Codes,
        left_run: Codes,
        right_run: Codes,
        voter: Codes,
    ) -> pl.DataFrame:
        """The vote table for ballots that the caller has dealt."""
        margin = self._appeal(left, task, left_run, voter) - self._appeal(
            right, task, right_run, voter
        )
        return pl.DataFrame(
            {
                "left": _names("s", left),
                "right": _names("s", right),
                "outcome": self._outcomes(margin + self.world.side_bias),
                "voter": _names("v", voter),
                "task": _names("t", task),
                "left_artifact": _names("run", left_run),
                "right_artifact": _names("run", right_run),
            }
        )

    def truth(self, scope: Scope = Scope.TASKS) -> Floats:
        """The ratings, by system code, that endless votes would give with `scope` kept fresh."""
        world, draws = self.world, TRUTH_DRAWS * self.world.runs
        shape = (world.systems, draws)
        # Tasks and runs that stay fixed are taken in their exact proportions.
        steps = (np.arange(draws) + 0.5) / draws
        task = np.searchsorted(activity(world.tasks, world.task_skew).cumsum(), steps)
        turns = np.resize(np.arange(world.runs), shape).reshape(shape[0], -1, world.runs)
        run = self.rng.permuted(turns, axis=2).reshape(shape)
        appeal = self.skill[:, None] + world.voter_sd * self._effects(*shape)
        if scope is Scope.TASKS:
            appeal += self.noise * world.task_sd * self._effects(*shape)
        else:
            appeal += self.on_task[:, task]
        if scope is Scope.VOTERS:
            appeal += self.on_run[np.arange(shape[0])[:, None], task, run]
        else:
            appeal += self.noise * world.run_sd * self._effects(*shape)
        shares = np.array([self._mean_outcomes(row - appeal).mean(axis=1) for row in appeal])
        theta = fit(self.pair_chances * (shares + 1 - shares.T), prior=0)
        return ANCHOR + POINTS * (theta - float(theta.mean()))

    def _effects(self, *shape: int) -> Floats:
        """With mean 0 and variance 1."""
        if self.world.effects == "heavy":
            return self.rng.standard_t(3, shape) / math.sqrt(3)
        if self.world.effects == "skewed":
            return 1 - self.rng.exponential(size=shape)
        return self.rng.normal(size=shape)

    def _pair_chances(self) -> Floats:
        size, pairing = self.world.systems, self.world.pairing
        place = np.argsort(np.argsort(self.skill))
        weights = 1 - np.eye(size)
        if pairing == "uneven":
            weights *= np.outer(activity(size, 1), activity(size, 1))
        elif pairing == "neighbours":
            weights *= np.abs(place[:, None] - place) <= 2
        elif pairing == "baseline":
            weights[1:, 1:] = 0
        return np.asarray(weights / weights.sum())

    def _appeal(self, system: Codes, task: Codes, run: Codes, voter: Codes) -> Floats:
        made = self.skill[system] + self.on_task[system, task] + self.on_run[system, task, run]
        appeal: Floats = made + self.taste[system, voter % self.taste.shape[1]]
        return appeal

    def _outcomes(self, margin: Floats) -> Floats:
        if self.world.sliders:
            return _slider(margin + SLIDER_NOISE * self.rng.logistic(size=margin.shape))
        felt, band = margin + self.rng.logistic(size=margin.shape), tie_band(self.world.tie_share)
        return np.where(np.abs(felt) < band, 0.5, felt > 0)

    def _mean_outcomes(self, margin: Floats) -> Floats:
        if not self.world.sliders:
            return mean_share(margin, self.world.tie_share)
        edges = (np.arange(SLIDER_STEPS) + 0.5) / SLIDER_STEPS
        passed = [sigmoid((margin - cut) / SLIDER_NOISE) for cut in np.log(edges / (1 - edges))]
        mean: Floats = np.mean(passed, axis=0)
        return mean


def _slider(felt: Floats) -> Floats:
    return (sigmoid(felt) * SLIDER_STEPS).round() / SLIDER_STEPS


def _names(prefix: str, codes: Codes) -> pl.Series:
    return prefix + pl.Series(codes).cast(pl.String).str.zfill(4)
