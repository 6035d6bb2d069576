import math

import numpy as np
import pytest
from support.vote_tables import by_system, records, simulated

import buildoff
from buildoff.rating.fit import fit, fit_by_mm

LADDER = records(*((a, b, 50, 0) for a, b in ("ab", "ac", "ad", "bc", "bd", "cd")))


def test_twice_the_strength_is_120_points_and_two_thirds_of_the_votes():
    result = buildoff.rate(records(("a", "b", 20, 10)), prior=0)
    pair = result.differences().row(0, named=True)
    assert pair["difference"] == pytest.approx(400 * math.log10(2))
    assert pair["win_probability"] == pytest.approx(2 / 3, abs=1e-6)
    assert result.table["rating"].mean() == pytest.approx(1000)


def test_a_tie_is_half_a_win_for_each():
    tied = buildoff.rate(records(("a", "b", 6, 2, 4))).table["rating"]
    assert tied.equals(buildoff.rate(records(("a", "b", 8, 4))).table["rating"])


def test_the_diagnostic_counts_no_game_of_the_virtual_opponent():
    result = buildoff.rate(records(("a", "b", 8, 8)), prior=100)
    assert result.table["diagnostic_half_width"][0] == pytest.approx(1.96 * 400 / math.log(10) / 2)


@pytest.mark.parametrize("prior", [0, 1, 7])
def test_newton_agrees_with_mm_run_to_convergence(prior):
    points = np.random.default_rng(prior).integers(1, 30, (7, 7)) * (1 - np.eye(7))
    by_mm, converged = fit_by_mm(points, prior, iterations=100_000)
    by_newton = fit(points, prior)
    assert converged
    assert by_newton - by_newton.mean() == pytest.approx(by_mm - by_mm.mean(), abs=1e-7)


def test_the_reference_method_says_how_far_short_it_stopped():
    reference, converged = buildoff.rate(LADDER, method="reference"), buildoff.rate(LADDER)
    short = (converged.table["rating"] - reference.table["rating"]).abs().max()
    assert short == pytest.approx(57, abs=1)
    assert f"500 iterations, up to {short:.2f} points" in reference.notes[0]


def test_the_reference_method_claims_no_interval_and_no_order():
    result = buildoff.rate(simulated(), method="reference")
    assert result.scope is None
    assert result.table["low"].is_null().all()
    assert set(result.table["rank_low"]) == {1}


@pytest.mark.parametrize("prior", [0.001, 1])
def test_a_billion_straight_wins_do_not_run_away(prior):
    rows = by_system(buildoff.rate(records(("a", "b", 10**9, 0), ("b", "c", 3, 2)), prior=prior))
    assert 2000 < rows["a"]["rating"] < 6000
    assert rows["b"]["rating"] > rows["c"]["rating"]
