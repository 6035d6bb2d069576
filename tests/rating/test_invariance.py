"""Names, the order of rows, sides and counts are bookkeeping, and must change no number."""

from dataclasses import asdict

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from support.vote_tables import simulated

import buildoff
from buildoff.rating import Method, Scope, analyse

arenas = st.builds(
    simulated,
    seed=st.integers(0, 1000),
    systems=st.integers(2, 7),
    tasks=st.integers(2, 8),
    runs=st.integers(1, 3),
    voters=st.integers(2, 30),
    votes=st.sampled_from([150, 400]),
    sliders=st.booleans(),
)
options = st.fixed_dictionaries(
    {"scope": st.sampled_from(Scope), "method": st.sampled_from(Method), "resamples": st.just(20)}
)


def assert_rated_alike(votes, other, options, names=None):
    expected = buildoff.rate(votes, **options).table.with_columns(
        pl.col("system").replace(names or {})
    )
    found = buildoff.rate(other, **options).table
    assert_frame_equal(found.sort("system"), expected.sort("system"), rel_tol=0, abs_tol=1e-5)


@given(arenas, options, st.permutations(["007", "1.10", "NA", "Z", "a", "é", "模型"]))
def test_renaming_systems_changes_nothing(votes, options, new_names):
    names = {f"s{code:04}": name for code, name in enumerate(new_names)}
    renamed = votes.with_columns(pl.col("left", "right").replace(names))
    assert_rated_alike(votes, renamed, options, names)


@given(arenas, options, st.integers(0, 1000))
def test_reordering_rows_changes_nothing(votes, options, seed):
    shuffled = votes.sample(fraction=1, shuffle=True, seed=seed)
    assert buildoff.rate(shuffled, **options).table.equals(buildoff.rate(votes, **options).table)


@given(arenas, options, st.integers(0, 1000))
def test_swapping_sides_changes_nothing(votes, options, seed):
    mirrored = votes.with_columns(
        left="right",
        right="left",
        left_artifact="right_artifact",
        right_artifact="left_artifact",
        outcome=(1 - pl.col("outcome")).round(6),
    )
    swap = pl.Series(np.random.default_rng(seed).random(votes.height) < 0.5)
    assert_rated_alike(votes, pl.concat([votes.filter(~swap), mirrored.filter(swap)]), options)


@given(arenas, options)
def test_a_count_stands_for_that_many_rows(votes, options):
    votes = pl.concat([votes, votes.head(50)])
    assert_rated_alike(votes, votes.group_by(votes.columns).len("count"), options)


def test_the_whole_analysis_is_the_same_in_any_order():
    votes = simulated().with_columns(time=pl.from_epoch(1_800_000_000 + pl.int_range(pl.len())))
    assert asdict(analyse(votes.reverse())) == asdict(analyse(votes))
