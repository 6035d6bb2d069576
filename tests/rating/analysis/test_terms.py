import numpy as np
import polars as pl
import pytest
from support.vote_tables import records, simulated

import buildoff
from buildoff.rating import analyse
from buildoff.rating.analysis.terms import side_bias
from buildoff.rating.fit import POINTS, sigmoid

QUIET = {"task_sd": 0.1, "run_sd": 0.1, "voter_sd": 0.1, "tie_share": 0}


def sized_votes():
    """Two equal systems, of which one builds bigger, before voters who like size."""
    rng, count = np.random.default_rng(0), 6000
    swapped = rng.random(count) < 0.5
    doublings = rng.normal(8, 1, (2, count)) + 2 * np.array([~swapped, swapped])
    won = rng.random(count) < sigmoid(0.5 * (doublings[0] - doublings[1]))
    names = np.where([~swapped, swapped], "big", "small")
    columns = {"left": names[0], "right": names[1], "outcome": np.where(won, "left", "right")}
    return pl.DataFrame(columns | {"left_size": 2 ** doublings[0], "right_size": 2 ** doublings[1]})


def test_a_planted_side_bias_is_recovered():
    effect = analyse(simulated(votes=8000, side_bias=0.4, **QUIET)).side_bias.effect
    assert effect.low < 0.4 * POINTS < effect.high
    assert effect.clear


def test_fair_sides_are_seldom_called_biased():
    estimates = (buildoff.rate(simulated(seed)).estimate for seed in range(60))
    assert sum(side_bias(found).effect.clear for found in estimates) <= 5


def test_a_system_that_is_always_on_the_left_leaves_side_bias_unknown():
    bias = analyse(records(("a", "b", 30, 10), ("a", "c", 30, 10))).side_bias
    assert (bias.effect, bias.most_one_sided, bias.its_left_share) == (None, "a", 1)


def test_a_table_of_winners_and_losers_has_no_sides():
    assert analyse(pl.DataFrame({"winner": list("aab"), "loser": list("bba")})).side_bias is None


def test_a_taste_for_size_is_measured_and_leaves_the_headline_alone():
    analysis = analyse(sized_votes(), covariates=["size"])
    (size,) = analysis.covariates.covariates
    assert size.unit == "doubling"
    assert size.effect.low < 0.5 * POINTS < size.effect.high
    assert analysis.covariates.ratings[0].rating == pytest.approx(1000, abs=15)
    assert analysis.ratings == analyse(sized_votes()).ratings
    assert analysis.ratings[0].rating > 1060


def test_a_covariate_that_only_tells_the_systems_apart_has_no_effect_to_give():
    votes = sized_votes().with_columns(
        (pl.col(side) == "big").cast(pl.Int64).alias(f"{side}_tools") for side in ("left", "right")
    )
    tools, size = analyse(votes, covariates=["tools", "size"]).covariates.covariates
    assert (tools.unit, tools.effect) == ("standard deviation", None)
    assert size.effect.clear


def test_rao_kupper_reproduces_the_tie_share_of_equals():
    model = analyse(records(("a", "b", 40, 40, 20)), prior=0).tie_model
    assert (model.theta, model.tie_chance_of_equals) == pytest.approx((1.5, 0.2))


@pytest.mark.parametrize("counts", [(5, 3, 0), (0, 0, 4)])
def test_rao_kupper_needs_both_ties_and_other_votes(counts):
    assert analyse(records(("a", "b", *counts))).tie_model is None


def test_nothing_but_ties_is_no_proof_that_sides_do_not_matter():
    votes = pl.DataFrame({"left": ["a", "b"] * 450, "right": ["b", "a"] * 450, "outcome": "tie"})
    assert analyse(votes.with_columns(voter=pl.int_range(900) % 3)).side_bias.effect.low is None
