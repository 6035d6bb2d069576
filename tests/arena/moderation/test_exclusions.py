from sqlalchemy import select
from support.arenas import field_of, pass_time, vote_once, voter
from support.league import (
    contest,
    decide,
    duel_vote,
    history,
    join,
    moderation_command,
    state,
)

from buildoff.arena.dealer import deal
from buildoff.arena.moderation.actions import act, undo
from buildoff.arena.moderation.scrutiny import reckon_votes
from buildoff.arena.voters import voter_for
from buildoff.arena.votes import cast
from buildoff.store.tables import votes
from buildoff.worker.jobs import tend

WHY = "Against the rules."


def test_excluding_an_account_covers_what_its_browser_cast_before_signing_in(arena, client):
    field_of(arena)
    ballot = client.post("/api/v1/boards/structured/ballots").json()["id"]
    client.post(f"/api/v1/ballots/{ballot}/vote", json={"choice": "left"})
    join(arena, client, "Ada")
    with arena.db.read() as tx:
        earlier = tx.scalar(select(votes.c.voter))

    def counted():
        return reckon_votes(arena)[0].counted

    whole = act(arena, None, "exclude", "Ada", WHY)
    assert counted() == 0
    undo(arena, None, act(arena, None, "exclude", earlier, WHY).id, WHY)
    assert counted() == 0
    own = act(arena, None, "exclude", earlier, WHY)
    undo(arena, None, whole.id, WHY)
    assert counted() == 0
    undo(arena, None, own.id, WHY)
    assert counted() == 1


def test_an_exclusion_recounts_a_resolved_duel_and_leaves_its_holder(arena, client):
    lot, _ = contest(arena)
    decide(arena, "beta", "beta", "alpha")

    def wins():
        rows = client.get("/api/v1/boards/buildscape").json()["ratings"]
        return sum(row["wins"] for row in rows)

    assert wins() == 1
    number = moderation_command(arena, "exclude", voter(arena, 0).hash, "--reason", WHY).json[
        "action"
    ]
    assert (wins(), state(arena, lot).holder, history(arena, lot)[0].rated) == (0, "beta@1", False)
    assert "unrated after exclusions" in client.get(f"/lots/{lot}").text
    moderation_command(arena, "undo", number, "--reason", WHY)
    assert wins() == 1


def test_an_excluded_voter_does_not_move_an_open_duel_until_that_is_undone(arena):
    lot, _ = contest(arena)
    field_of(arena)
    vote_once(arena, voter(arena, 0))
    action = act(arena, None, "exclude", voter(arena, 0).hash, WHY)
    assert [one.counted for one in decide(arena, "beta", "beta", "beta")] == [False, True, True]
    assert state(arena, lot).status == "contested"
    undo(arena, None, action.id, WHY)
    tend(arena)
    assert state(arena, lot).holder == "beta@1"


def test_every_vote_on_every_board_is_accounted_for(arena):
    field_of(arena)
    for name, choice in (("a", "left"), ("b", "skip"), ("c", "tie")):
        vote_once(arena, voter(arena, name), choice=choice)
    act(arena, None, "exclude", voter(arena, "c").hash, WHY)
    contest(arena, ("alpha", "beta", "gamma", "delta"))
    slow = deal(arena, "buildscape", voter(arena, "slow")).ballot
    duel_vote(arena, "twin", "beta")
    duel_vote(arena, voter_for(arena, "other twin", "address of twin"), "beta")
    decide(arena, "skip", "beta", "beta")
    assert not cast(arena, slow.id, voter(arena, "slow"), {"choice": "left"}).counted
    decide(arena, "gamma")
    pass_time(arena, 73 * 3_600)
    tend(arena)
    decide(arena, "delta", "delta")
    boards = {row.pop("board"): row for row in moderation_command(arena, "votes").json["boards"]}
    assert boards["structured"] == {
        "cast": 3,
        "counted": 1,
        "not_counted": {"skipped": 1, "by an excluded voter": 1},
    }
    assert boards["buildscape"] == {
        "cast": 9,
        "counted": 3,
        "not_counted": {
            "skipped": 1,
            "from an address that had voted in the duel": 1,
            "cast after the duel closed": 1,
            "in a duel that ended unrated": 1,
            "waiting in a duel that has not resolved": 2,
        },
    }


def test_a_filter_that_loses_votes_shows_as_unexplained(arena, monkeypatch):
    field_of(arena)
    vote_once(arena, voter(arena))
    monkeypatch.setattr("buildoff.arena.observations.is_excluded", lambda voter: voter != "")
    assert reckon_votes(arena)[0].not_counted == {"unexplained": 1}
