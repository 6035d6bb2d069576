import math

import numpy as np
import polars as pl
import pytest
from scipy.sparse.csgraph import connected_components
from support.vote_tables import by_system, records

import buildoff
from buildoff.rating import Method
from buildoff.rating.graph import components

CORE = (("a", "b", 90, 10), ("b", "c", 90, 10), ("a", "c", 95, 5))


@pytest.mark.parametrize("method", [Method.CROSSED, Method.SANDWICH, Method.BOOTSTRAP_VOTE])
def test_undefeated_and_winless_systems_get_a_rating_a_flag_and_no_claim(method):
    votes = records(*CORE, ("top", "a", 40, 0), ("c", "bottom", 40, 0))
    rows = by_system(buildoff.rate(votes, method=method, resamples=50))
    for name, flag in (("top", "undefeated"), ("bottom", "winless")):
        row = rows[name]
        assert math.isfinite(row["rating"])
        assert (row["flag"], row["low"], row["high"]) == (flag, None, None)
        assert (row["rank_low"], row["rank_high"]) == (1, 5)
    assert (rows["b"]["flag"], rows["b"]["rank_low"], rows["b"]["rank_high"]) == (None, 2, 4)


def test_the_virtual_opponent_does_not_link_groups_that_never_met():
    result = buildoff.rate(records(*CORE, ("x", "y", 99, 1)), prior=5)
    assert result.components == (("a", "b", "c"), ("x", "y"))
    confirmed = result.differences().filter("confirmed").select("system", "opponent").rows()
    assert set(confirmed) == {("a", "b"), ("a", "c"), ("b", "c"), ("x", "y")}
    assert by_system(result)["x"]["flag"] == "disconnected"
    assert "x, y" in result.notes[0]


def test_neither_of_two_equal_groups_is_the_main_one():
    result = buildoff.rate(records(("a", "b", 30, 10), ("x", "y", 30, 10)))
    assert result.table["low"].is_null().all()
    assert result.differences()["confirmed"].sum() == 2


def test_a_tie_is_an_edge_both_ways():
    assert len(buildoff.rate(records(("a", "b", 9, 0, 1))).components) == 1


def test_a_system_with_only_skips_is_isolated_and_moves_nobody():
    skip = pl.DataFrame({"left": ["new"], "right": ["a"], "outcome": ["skip"], "count": [3]})
    before = by_system(buildoff.rate(records(*CORE)))
    after = by_system(buildoff.rate(pl.concat([records(*CORE), skip])))
    new = after["new"]
    assert (new["rating"], new["flag"], new["skips"]) == (1000, "isolated", 3)
    assert new["diagnostic_half_width"] is None
    assert all(after[name]["high"] == pytest.approx(before[name]["high"]) for name in "abc")


def test_no_prior_is_refused_by_name_when_no_maximum_exists():
    with pytest.raises(buildoff.BadInput, match=r"connect top to the rest\. Use a prior above 0"):
        buildoff.rate(records(*CORE, ("top", "a", 4, 0)), prior=0)


def test_the_quick_test_of_connection_agrees_with_scipy():
    rng = np.random.default_rng(0)
    counts = set()
    for _ in range(100):
        edges = rng.random((6, 6)) < 0.4
        counts.add(count := connected_components(edges, connection="strong")[0])
        assert components(edges).max() + 1 == count
    assert {1, 2} <= counts
