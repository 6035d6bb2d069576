"""Quick checks that would catch a gross fault. benchmarks/rating_coverage.py is the fine one."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from support.vote_tables import SMALL, mean_width, simulated

import buildoff
from buildoff.rating import Scope
from buildoff.rating.comparisons import Comparisons
from buildoff.rating.estimate import estimate
from buildoff.rating.noise import RUN, TASK, VOTER, Noise
from buildoff.rating.options import Options
from buildoff.rating.reading import read_votes
from buildoff.rating.simulate import Simulation

WORLD = replace(SMALL, votes=2000, voter_sd=0.6, voter_skew=0.5)


def coverage(truth, **options):
    held = []
    for seed in range(60):
        arena = Simulation(WORLD, seed)
        table = buildoff.rate(arena.votes(), **options).table.sort("system")
        true = pl.Series(arena.truth(truth))
        held += list((table["low"] <= true) & (true <= table["high"]))
    return np.mean(held)


@pytest.mark.parametrize("scope", Scope)
def test_intervals_hold_the_truth_of_their_scope(scope):
    assert 0.91 <= coverage(scope, scope=scope) <= 0.99


def test_the_single_vote_sandwich_does_not():
    assert coverage(Scope.TASKS, method="sandwich") < 0.7


def test_the_bootstrap_by_voter_holds_the_truth_about_these_artifacts():
    assert coverage(Scope.VOTERS, method="bootstrap-voter", resamples=50) >= 0.91


def test_equal_systems_are_seldom_ordered():
    tables = [buildoff.rate(simulated(seed, skill_sd=0)).table for seed in range(100)]
    assert sum(table["rank_low"].max() > 1 for table in tables) <= 8


def test_repeated_clicks_do_not_narrow_an_interval():
    votes = simulated()
    once, often = buildoff.rate(votes), buildoff.rate(votes.with_columns(count=20))
    assert mean_width(often) > 0.9 * mean_width(once)


@pytest.mark.parametrize(("name", "source"), [("task", TASK), ("run", RUN), ("voter", VOTER)])
def test_noise_is_put_down_to_its_own_source(name, source):
    spreads = {"task_sd": 0, "run_sd": 0, "voter_sd": 0, f"{name}_sd": 0.3}
    votes = simulated(systems=20, tasks=30, voters=30, votes=60_000, skill_sd=0.2, **spreads)
    groups = estimate(Comparisons.of(read_votes(votes).table), Options())[1]
    found = Noise.estimate(groups, [TASK, RUN, VOTER]).variances
    assert found.pop(source) == pytest.approx(0.3**2, rel=0.25)
    assert max(found.values()) < 0.01
