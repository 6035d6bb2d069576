import polars as pl
import pytest
from support.vote_tables import mean_width, simulated

import buildoff
from buildoff.rating import Scope

ARTIFACTS = ("left_artifact", "right_artifact")


def test_each_wider_scope_allows_for_more():
    votes = simulated(task_sd=0.8, run_sd=0.8, voters=200, votes=6000)
    results = [buildoff.rate(votes, scope=scope) for scope in Scope]
    assert [result.scope for result in results] == list(Scope)
    tasks, runs, voters = map(mean_width, results)
    assert tasks > 1.2 * runs > 1.5 * voters


@pytest.mark.parametrize(
    ("changes", "without", "given", "said"),
    [
        ({"tasks": 1}, (), Scope.RUNS, "No system has two tasks"),
        ({"tasks": 1, "runs": 1}, (), Scope.VOTERS, "cannot support the scope tasks"),
        ({"voters": 1}, (), Scope.TASKS, "judged by the same voter only"),
        ({}, ("voter",), Scope.TASKS, "each vote is taken to come from a different voter"),
        ({}, ("task",), Scope.RUNS, "With no task column"),
        ({}, ("task", *ARTIFACTS), Scope.VOTERS, "these very artifacts"),
    ],
)
def test_the_widest_scope_that_the_votes_support_is_given_and_said(changes, without, given, said):
    result = buildoff.rate(simulated(**changes).drop(without))
    assert (result.options.scope, result.scope) == (Scope.TASKS, given)
    assert said in " ".join([result.scope_sentence, *result.notes])
    assert result.table["low"].is_not_null().all()


def test_with_one_run_a_task_the_runs_scope_keeps_task_noise_too():
    votes = simulated(runs=1)
    result = buildoff.rate(votes, scope="runs")
    assert result.table.equals(buildoff.rate(votes).table)
    assert "runs cannot be told from tasks" in result.notes[0]


def test_a_newcomer_with_one_task_borrows_the_spread_between_tasks():
    absent = (pl.col("left") != "s0000") & (pl.col("right") != "s0000")
    result = buildoff.rate(simulated(votes=6000).filter(absent | (pl.col("task") == "t0000")))
    errors = result.table.sort("system")["standard_error"]
    assert errors[0] > 1.4 * errors[1:].max()
    assert "One system has only one task" in result.notes[0]


def test_an_artifact_label_need_only_be_unique_within_its_system_and_task():
    votes = simulated()
    spelled_out = votes.with_columns(
        pl.concat_str(f"{side}_artifact", side, "task") for side in ("left", "right")
    )
    assert mean_width(buildoff.rate(spelled_out, scope="runs")) == pytest.approx(
        mean_width(buildoff.rate(votes, scope="runs"))
    )
