from itertools import permutations

import numpy as np
import polars as pl
import pytest
from support.vote_tables import simulated

from buildoff.rating import analyse


def ballots(*units):
    """Each unit is the shares that successive voters gave on one task."""
    rows = [
        ("a", "b", float(share), f"t{task}", f"v{voter}")
        for task, shares in enumerate(units)
        for voter, share in enumerate(shares)
    ]
    return pl.DataFrame(rows, schema=["left", "right", "outcome", "task", "voter"], orient="row")


def alpha_by_definition(units, distance):
    values = [value for unit in units for value in unit]
    within = sum(distance(*pair) / (len(u) - 1) for u in units for pair in permutations(u, 2))
    by_chance = np.mean([distance(*pair) for pair in permutations(values, 2)])
    return 1 - within / len(values) / by_chance


def test_alpha_matches_its_definition_over_both_orders_of_each_pair():
    units = [(1, 1, 0.5), (0, 0), (1, 0, 1, 1), (0.5, 0.5), (1, 1, 1)]
    found = analyse(ballots(*units, (1,))).reliability
    both = units + [tuple(1 - share for share in unit) for unit in units]
    interval = alpha_by_definition(both, lambda one, other: (one - other) ** 2)
    assert found.alpha == pytest.approx(interval, abs=1e-6)
    assert found.nominal_alpha == pytest.approx(alpha_by_definition(both, np.not_equal), abs=1e-6)
    assert (found.pairs, found.votes) == (5, 14)


def test_voters_who_agree_from_opposite_sides_agree():
    votes = ballots((1,), (0,))
    mirrored = votes.with_columns(
        left="right", right="left", outcome=1 - pl.col("outcome"), voter=pl.lit("other")
    )
    found = analyse(pl.concat([votes, mirrored])).reliability
    assert (found.alpha, found.agreement) == (1, 1)


def test_voters_who_guess_have_an_alpha_near_zero():
    votes = simulated(votes=6000, skill_sd=0, task_sd=0, run_sd=0, voter_sd=0)
    assert analyse(votes).reliability.alpha == pytest.approx(0, abs=0.02)


def test_one_voter_cannot_agree_with_themselves():
    assert analyse(pl.concat([ballots((1,), (0,))] * 2)).reliability is None


def test_concentration():
    votes = ballots((1, 0, 1)).with_columns(count=pl.Series([6, 3, 1]))
    found = analyse(votes).concentration
    assert (found.voters, found.heaviest_share, found.voters_for_half) == (3, 0.6, 1)
    assert found.effective_voters == pytest.approx(100 / 46)
