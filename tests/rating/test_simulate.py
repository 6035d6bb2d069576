import pytest
from support.vote_tables import simulated

import buildoff
from buildoff.rating import Scope
from buildoff.rating.simulate import Simulation, World


def test_a_seed_gives_the_same_votes():
    assert simulated(3).equals(simulated(3))
    assert not simulated(3).equals(simulated(4))


@pytest.mark.parametrize(
    "changes",
    [{}, {"sliders": True, "pairing": "baseline"}, {"effects": "skewed", "task_skew": 1.0}],
)
def test_endless_votes_approach_the_truth_about_these_artifacts(changes):
    world = World(systems=4, tasks=3, runs=2, voters=20_000, votes=150_000, **changes)
    arena = Simulation(world, seed=1)
    found = buildoff.rate(arena.votes(), scope="voters").table.sort("system")["rating"]
    assert list(found) == pytest.approx(arena.truth(Scope.VOTERS), abs=4)


def test_equal_artifacts_tie_as_often_as_asked():
    votes = simulated(votes=20_000, tie_share=0.3, skill_sd=0, task_sd=0, run_sd=0, voter_sd=0)
    assert (votes["outcome"] == 0.5).mean() == pytest.approx(0.3, abs=0.01)
