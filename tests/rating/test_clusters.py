import numpy as np
import pytest
from support.vote_tables import simulated

from buildoff.rating import clusters, noise
from buildoff.rating.arrays import distinct, ordered
from buildoff.rating.comparisons import Comparisons
from buildoff.rating.estimate import estimate
from buildoff.rating.options import Options
from buildoff.rating.reading import read_votes


def fitted(**changes):
    return estimate(Comparisons.of(read_votes(simulated(**changes)).table), Options())


@pytest.mark.parametrize("voters", [3, 2000])
def test_dense_and_sparse_sums_match_the_definition(voters, monkeypatch):
    monkeypatch.setattr(clusters, "BLOCK_SLOTS", 1)
    groups = fitted(systems=60, voters=voters, votes=4000, voter_skew=1)[1]
    votes, residual = groups.linear.votes, groups.linear.residual
    scores = np.zeros((voters, votes.size))
    np.add.at(scores, (votes.codes("voter"), votes.left), residual)
    np.add.at(scores, (votes.codes("voter"), votes.right), -residual)
    assert groups[noise.VOTER].meat == pytest.approx(scores.T @ scores)


@pytest.mark.parametrize("largest", [5, 10**6, 2**62])
def test_keys_of_any_size_are_sorted_and_numbered(largest):
    keys = np.random.default_rng(0).integers(largest, size=100)
    assert np.array_equal(ordered(keys)[0], np.argsort(keys, kind="stable"))
    for found, expected in zip(distinct(keys), np.unique(keys, return_inverse=True), strict=True):
        assert np.array_equal(found, expected)
