from collections import Counter
from random import Random

from buildoff.rules.pairing import first_goes_left, matchups

FIRST = {"a": [1, 2], "b": [3], "mine alone": [4]}
SECOND = {"a": [5, 6], "b": [7]}


def test_every_pair_under_a_shared_lock_is_offered_once():
    offered = matchups(FIRST, SECOND, {}, {"a": 1, "b": 1}, Random(0))
    assert sorted(offered) == [(1, 5), (1, 6), (2, 5), (2, 6), (3, 7)]


def test_ballots_follow_the_weights_and_spread_over_runs():
    dealt, rng = Counter(), Random(0)
    for _ in range(400):
        dealt.update(next(matchups(FIRST, SECOND, dealt, {"a": 3, "b": 1}, rng)))
    assert abs(dealt[3] - 100) <= 1
    assert max(abs(dealt[artifact] - 150) for artifact in (1, 2, 5, 6)) <= 1


def test_a_level_pair_gets_a_coin_and_an_uneven_one_is_levelled():
    rng = Random(0)
    assert 450 < sum(first_goes_left(0, rng) for _ in range(1000)) < 550
    assert first_goes_left(-1, rng)
    assert not first_goes_left(1, rng)
