"""Public human votes, against figures from R's glm, sandwich and VGAM."""

import polars as pl
import pytest

import buildoff
from buildoff.rating import analyse
from buildoff.rating.fit import ANCHOR, POINTS
from buildoff.rating.reading import read_votes

CLUSTERED = ("llmfao", "mtbench")


def study(real_data, name):
    return read_votes(next((real_data / "votes" / name).glob("votes.*")))


def from_r(real_data, name, file="expected.csv", column="log_strength"):
    return dict(pl.read_csv(real_data / "votes" / name / file).select("system", column).rows())


def log_strengths(ratings):
    return {row.system: (row.rating - ANCHOR) / POINTS for row in ratings}


@pytest.mark.parametrize("name", [*CLUSTERED, "baseball", "citations"])
def test_point_ratings(real_data, name):
    table = buildoff.rate(study(real_data, name), prior=0).table
    found = dict(table.select("system", (pl.col("rating") - ANCHOR) / POINTS).rows())
    assert found == pytest.approx(from_r(real_data, name), abs=1e-6)


@pytest.mark.parametrize("name", CLUSTERED)
@pytest.mark.parametrize(
    ("column", "method", "without"),
    [
        ("se_independent", "sandwich", ()),
        ("se_by_voter", "two-way", ("task",)),
        ("se_by_task", "two-way", ("voter",)),
        ("se_two_way", "two-way", ()),
    ],
)
def test_sandwich_errors(real_data, name, column, method, without):
    votes = study(real_data, name).table.rename({"share": "outcome"}).drop("both_broken", *without)
    table = buildoff.rate(votes, prior=0, method=method).table
    found = dict(table.select("system", pl.col("standard_error") / POINTS).rows())
    assert found == pytest.approx(from_r(real_data, name, column=column), abs=1e-6)


@pytest.mark.parametrize("name", CLUSTERED)
def test_side_bias_and_rao_kupper(real_data, name):
    analysis = analyse(study(real_data, name), prior=0)
    bias, ties = analysis.side_bias, analysis.tie_model
    found = log_strengths(bias.ratings) | {"(left_advantage)": bias.effect.points / POINTS}
    assert found == pytest.approx(from_r(real_data, name, "expected-side-bias.csv"), abs=1e-6)
    found = log_strengths(ties.ratings) | {"(theta)": ties.theta, "(loglik)": ties.log_likelihood}
    expected = from_r(real_data, name, "expected-rao-kupper.csv")
    del expected["(log_theta)"]
    assert found == pytest.approx(expected, abs=1e-5, rel=1e-6)


def test_the_published_home_advantage_in_baseball(real_data):
    effect = analyse(study(real_data, "baseball"), prior=0).side_bias.effect
    assert effect.points / POINTS == pytest.approx(0.3023, abs=1e-4)
    assert effect.clear
