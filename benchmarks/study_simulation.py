"""Simulated voting through a study's own choice of pair, artifacts and sides, with no database.

The other study_*.py scripts share it.
"""

from collections import defaultdict
from random import Random

import numpy as np
import polars as pl

from buildoff.rules.informative import REFIT_EVERY, Coverage, guiding_strengths, pair_order
from buildoff.rules.pairing import first_goes_left, matchups


class Booth:
    """Voters take turns. An artifact's number is its place by system, task and run."""

    def __init__(self, simulation, dealer, seed):
        world = self.world = simulation.world
        self.simulation, self.dealer = simulation, dealer
        self.rng, self.noise = Random(seed), np.random.default_rng(seed)
        self.first, self.second = np.triu_indices(world.systems, 1)
        pairs = len(self.first)
        self.dealt, self.seen = np.zeros(pairs), np.zeros((world.voters, pairs))
        self.left_lead, self.by_artifact = [0] * pairs, [defaultdict(int) for _ in range(pairs)]
        self.shape = world.systems, world.tasks, world.runs
        numbers = np.arange(np.prod(self.shape)).reshape(self.shape).tolist()
        self.holdings = [dict(enumerate(own)) for own in numbers]
        self.weights = dict.fromkeys(range(world.tasks), 1.0)
        self.points, self.strengths = np.zeros((world.systems,) * 2), np.zeros(world.systems)
        self.met, self.turn = set(), 0

    def collect(self, votes):
        """A vote table of that many more votes."""
        batch = REFIT_EVERY if self.dealer.pairs == "informative" else votes
        return pl.concat([self._answer(batch) for _ in range(votes // batch)])

    def _answer(self, votes):
        left, right, voter = np.array([self._deal() for _ in range(votes)]).T
        (one, task, left_run), (other, _, right_run) = (
            np.unravel_index(side, self.shape) for side in (left, right)
        )
        table = self.simulation.answer(one, other, task, left_run, right_run, voter)
        share = table["outcome"].to_numpy()
        np.add.at(self.points, (one, other), share)
        np.add.at(self.points, (other, one), 1 - share)
        self.strengths = guiding_strengths(self.points, self.strengths)
        return table

    def _deal(self):
        voter, self.turn = self.turn % self.world.voters, self.turn + 1
        coverage = Coverage(self.first, self.second, self.dealt, self.seen[voter])
        noise = self.noise.random(len(self.dealt))
        for pair in pair_order(self.dealer, coverage, self.strengths, noise):
            holdings = self.holdings[self.first[pair]], self.holdings[self.second[pair]]
            for one, other in matchups(*holdings, self.by_artifact[pair], self.weights, self.rng):
                if (voter, one, other) not in self.met:
                    return self._count(pair, voter, one, other)
        raise ValueError("A voter has seen every pair of artifacts.")

    def _count(self, pair, voter, one, other):
        self.met.add((voter, one, other))
        self.dealt[pair] += 1
        self.seen[voter, pair] += 1
        self.by_artifact[pair][one] += 1
        self.by_artifact[pair][other] += 1
        on_left = first_goes_left(self.left_lead[pair], self.rng)
        self.left_lead[pair] += 1 if on_left else -1
        return (one, other, voter) if on_left else (other, one, voter)


def with_error(hits):
    """A share, with its standard error."""
    return f"{np.mean(hits):.1%} (± {np.std(hits) / np.sqrt(len(hits)):.1%})"
