"""benchmarks/rating_plan.py checks the forecasts more finely, and on more designs."""

import re
from dataclasses import asdict, replace

import numpy as np
import pytest
from support.vote_tables import SMALL, records, simulated

import buildoff
from buildoff.rating.planning import Design, plan_design, plan_votes
from buildoff.rating.simulate import Simulation

STUDY = Design(systems=6, tasks=10, runs=3, voters=100, votes=5000)


def typical_margin(**changes):
    pairs = (buildoff.rate(simulated(seed, **changes)).differences() for seed in range(100, 125))
    return np.median([(pair["joint_high"] - pair["difference"]).median() for pair in pairs])


def test_the_detectable_gap_is_confirmed_about_as_often_as_planned():
    world = replace(SMALL, skills=(0.72, -0.72, 0, 0, 0))
    truth = Simulation(world, 0).truth()
    assert plan_design(world).detectable_gap == pytest.approx(truth[0] - truth[1], rel=0.06)
    results = (buildoff.rate(Simulation(world, seed).votes()) for seed in range(100))
    assert 70 <= sum(result.estimate.confirmed[0, 1] for result in results) <= 92


def test_forecasts_from_a_pilot_come_true():
    plans = [plan_votes(simulated(seed)) for seed in range(25)]
    for forecasts in zip(*(plan.doubled for plan in plans), strict=True):
        grown = {name: 2 * getattr(SMALL, name) for name in ("votes", forecasts[0].grown)}
        forecast = np.median([forecast.margin for forecast in forecasts])
        assert forecast == pytest.approx(typical_margin(**grown), rel=0.12)


@pytest.mark.parametrize(
    ("changes", "gap", "advice"),
    [
        ({"run_sd": 0.9, "task_sd": 0.1}, 108, "More votes alone won't help; add two runs a task"),
        ({"run_sd": 0.1, "task_sd": 0.9}, 150, r"More votes alone won't help; add \w+ tasks"),
        ({"voters": 4, "voter_sd": 0.9}, 250, r"More votes alone won't help; add \w+ voters"),
        ({"votes": 100}, 250, "Collect about"),
        ({}, 400, "This size is enough."),
        ({}, 0, "too small to confirm"),
    ],
)
def test_the_advice_goes_to_the_source_of_the_noise(changes, gap, advice):
    assert re.search(advice, plan_design(replace(STUDY, **changes), gap=gap).separations[0].advice)


def test_each_way_is_a_design_that_detects_the_gap():
    ways = plan_design(STUDY, gap=115).separations[0].ways
    assert [way.grown for way in ways] == ["runs", "tasks", "voters and tasks"]
    for way in ways:
        assert 105 < plan_design(replace(STUDY, **asdict(way.size))).detectable_gap <= 115.5


@pytest.mark.parametrize("source", ["task", "run", "voter"])
def test_real_votes_show_where_the_noise_is(source):
    spreads = {"task_sd": 0, "run_sd": 0, "voter_sd": 0, f"{source}_sd": 0.8}
    plan = plan_votes(simulated(systems=8, votes=20_000, **spreads))
    for shares in (plan.shares, *(system.shares for system in plan.systems)):
        assert getattr(shares, f"{source}s") > 0.6
        assert sum(asdict(shares).values()) == pytest.approx(1, abs=1e-3)


def test_the_margin_of_a_plan_is_that_of_the_rating():
    votes = simulated(systems=2)
    pair = buildoff.rate(votes).differences().row(0, named=True)
    assert plan_votes(votes).margin == pytest.approx(
        pair["joint_high"] - pair["difference"], abs=0.1
    )


def test_votes_with_no_other_columns_can_only_grow_in_number():
    plan = plan_votes(records(("a", "b", 55, 45)), between=("b", "a"))
    (pair,) = plan.separations
    assert (pair.better, pair.more_votes_suffice) == ("a", True)
    # The textbook size for telling 55% from 50% with 80% power is about 780.
    assert [(way.grown, round(way.size.votes, -2)) for way in pair.ways] == [("votes", 800)]


def test_a_design_with_one_task_says_what_it_can_support():
    plan = plan_design(replace(STUDY, tasks=1))
    assert plan.scope == "runs"
    assert "cannot support the scope tasks" in plan.notes[-1]


@pytest.mark.parametrize(
    ("between", "message"),
    [(("a", "z"), "no system 'z'"), (("a", "a"), "two different"), (("a", "c"), "do not yet")],
)
def test_a_pair_that_cannot_be_planned_for_is_refused(between, message):
    with pytest.raises(buildoff.BadInput, match=message):
        plan_votes(records(("a", "b", 9, 9), ("a", "c", 3, 0)), between=between)


def test_votes_that_support_no_interval_are_refused():
    with pytest.raises(buildoff.BadInput, match="plan from a design"):
        plan_votes(records(("a", "b", 3, 0)))
