from collections import Counter

import pytest
from sqlalchemy import func, select
from support.arenas import (
    Builder,
    declare,
    field_of,
    finish_run,
    makers,
    pass_time,
    set_terms,
    vote_once,
    voter,
)

from buildoff.arena.ballots import LIFETIME_SECONDS, expire_ballots
from buildoff.arena.dealer import deal
from buildoff.arena.endings import EndRequest, current_run
from buildoff.arena.entries import deactivate, enter, get_artifact
from buildoff.arena.naming import name_artifacts, reveal_ballot
from buildoff.arena.packs import Pack, add_pack
from buildoff.arena.votes import cast
from buildoff.errors import BadInput
from buildoff.store.tables import pairs


def assert_no_ballot(arena, who=None, reason="no pair"):
    with pytest.raises(BadInput, match=reason) as refusal:
        deal(arena, "structured", who or voter(arena))
    assert refusal.value.status == 404


def test_a_system_is_never_paired_with_itself(arena):
    field_of(arena, ["alpha"], runs=2)
    assert_no_ballot(arena)


def test_different_tasks_are_never_paired(arena):
    field_of(arena, ["alpha"], ["dragon"])
    field_of(arena, ["beta"], ["lighthouse"])
    assert_no_ballot(arena)


def test_different_prompts_for_one_task_are_never_paired(arena):
    for version, name in enumerate(("alpha", "beta"), 1):
        pack = Pack(name="mine", version=version, tasks=[{"id": "hut", "prompt": f"Hut {version}"}])
        with arena.db.write() as tx:
            add_pack(arena, tx, pack)
        field_of(arena, [name], ["hut"])
    assert_no_ballot(arena)


def test_different_tracks_are_never_paired(arena):
    field_of(arena, ["alpha"])
    field_of(arena, ["beta"], track="open")
    assert_no_ballot(arena)


@pytest.mark.parametrize("terms", [{"size": 48}, {"color_mode": "rgb"}, {"budgets": {"turns": 9}}])
def test_different_contracts_are_never_paired(arena, terms):
    field_of(arena, ["alpha"])
    assert set_terms(arena, **terms) == "structured-1"
    field_of(arena, ["beta"])
    assert_no_ballot(arena)


def test_an_unfinished_run_reaches_no_ballot(arena):
    field_of(arena, ["alpha"])
    run = Builder(arena, declare(arena, "beta"), task="dragon")
    run.fill()
    assert_no_ballot(arena)
    current_run(arena, run.id, run.system, EndRequest())
    assert_no_ballot(arena)


def test_pairs_tasks_runs_and_sides_are_covered_evenly(arena):
    field_of(arena, "abc", ["dragon", "lighthouse"], runs=2)
    ballots = [vote_once(arena, voter(arena, number), choice="skip") for number in range(48)]
    assert set(Counter(makers(arena, ballot) for ballot in ballots).values()) == {8}
    assert set(Counter(ballot.task_id for ballot in ballots).values()) == {24}
    shown = Counter(id_ for ballot in ballots for id_ in (ballot.left_id, ballot.right_id))
    assert list(shown.values()) == [8] * 12


def test_sides_follow_no_fixed_pattern(arena):
    field_of(arena)
    lefts = [makers(arena, vote_once(arena, voter(arena, n)))[0] for n in range(40)]
    assert set(lefts[::2]) == {"alpha", "beta"}


def test_a_newcomer_s_pairs_come_first(arena):
    field_of(arena)
    for number in range(3):
        vote_once(arena, voter(arena, number))
    field_of(arena, ["gamma"])
    for number in range(6):
        assert "gamma" in makers(arena, vote_once(arena, voter(arena, f"later {number}")))


def test_a_voter_sees_each_pair_once_and_then_is_told_so(arena):
    field_of(arena, "abc", runs=2)
    who = voter(arena)
    seen = [vote_once(arena, who) for _ in range(12)]
    assert len({frozenset((ballot.left_id, ballot.right_id)) for ballot in seen}) == 12
    assert_no_ballot(arena, who, "seen every pair")


def test_a_voter_holds_two_ballots_at_most(arena):
    field_of(arena, "abcd")
    who = voter(arena)
    first, second, third = (deal(arena, "structured", who).ballot for _ in range(3))
    assert first != second
    assert third == first
    assert deal(arena, "structured", who, holding=first.id).ballot == second


def test_an_expired_ballot_takes_no_vote_and_gives_its_coverage_back(arena):
    field_of(arena)
    who = voter(arena)
    ballot = deal(arena, "structured", who).ballot
    pass_time(arena, LIFETIME_SECONDS + 1)
    with pytest.raises(BadInput, match="expired"):
        cast(arena, ballot.id, who, {"choice": "left"})
    expire_ballots(arena)
    with arena.db.read() as tx:
        assert tx.execute(select(pairs.c.dealt, pairs.c.left_lead)).one() == (0, 0)
    assert deal(arena, "structured", who).ballot.id != ballot.id


def test_a_named_build_is_never_dealt_to_that_voter_again(arena):
    field_of(arena, "abcd")
    who = voter(arena)
    first = vote_once(arena, who)
    reveal_ballot(arena, first.id, who)
    last = vote_once(arena, who)
    assert not {first.left_id, first.right_id} & {last.left_id, last.right_id}
    assert_no_ballot(arena, who, "seen every pair")


def test_naming_a_build_withdraws_the_voter_s_open_ballot_and_nobody_else_s(arena):
    field_of(arena)
    who, other = voter(arena), voter(arena, "other")
    mine, theirs = (deal(arena, "structured", one).ballot for one in (who, other))
    with arena.db.write() as tx:
        name_artifacts(arena, tx, who, [mine.left_id])
    with pytest.raises(BadInput, match="withdrawn"):
        cast(arena, mine.id, who, {"choice": "left"})
    assert cast(arena, theirs.id, other, {"choice": "left"}).counted


def test_an_inactive_entry_leaves_the_ballots_and_can_return(arena):
    field_of(arena)
    ballot = deal(arena, "structured", voter(arena)).ballot
    with arena.db.write() as tx:
        artifact = get_artifact(tx, ballot.left_id)
        deactivate(arena, tx, artifact)
    assert_no_ballot(arena)
    with arena.db.write() as tx:
        enter(arena, tx, artifact)
        assert tx.scalar(select(func.count()).select_from(pairs)) == 1
    assert deal(arena, "structured", voter(arena)).ballot.id != ballot.id


def test_a_run_that_finishes_later_joins_the_ballots(arena):
    alpha, _ = field_of(arena)
    who = voter(arena)
    vote_once(arena, who)
    finish_run(arena, alpha)
    assert set(makers(arena, vote_once(arena, who))) == {"alpha", "beta"}
