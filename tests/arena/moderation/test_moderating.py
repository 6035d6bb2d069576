import re
from importlib.resources import files
from pathlib import Path

import pytest
from sqlalchemy import select
from support.arenas import Builder, declare, field_of, finish_run, pass_time, vote_once, voter
from support.commands import buildoff
from support.crawling import crawl, holding
from support.league import (
    contest,
    decide,
    duel_vote,
    history,
    join,
    own_token,
    state,
    table,
)

from buildoff.arena.dealer import deal
from buildoff.arena.moderation.actions import act, undo
from buildoff.arena.moderation.scrutiny import reckon_votes
from buildoff.arena.voters import voter_for
from buildoff.arena.votes import cast
from buildoff.errors import BadInput
from buildoff.rounds.importing import import_games
from buildoff.rounds.publishing import publish
from buildoff.store.tables import artifacts, duels, entries, lots, pairs, reports, tasks, votes
from buildoff.worker.jobs import tend

WHY = "Against the rules."


def snapshot(arena):
    columns = [
        (artifacts.c.id, artifacts.c.listed),
        (entries.c.artifact_id, entries.c.active),
        (pairs.c.id, pairs.c.dealable),
        (duels.c.id, duels.c.status, duels.c.holder_id),
        *(tuple(whole.c) for whole in (lots, tasks, reports, votes)),
    ]
    with arena.db.read() as tx:
        return [tx.execute(select(*some).order_by(some[0])).all() for some in columns]


def command(arena, *arguments):
    return buildoff("moderation", *arguments, "--data", arena.settings.data, "--format", "json")


def test_a_report_from_a_ballot_reaches_a_moderator_and_tells_the_voter_nothing(arena, visitor):
    contest(arena)
    client, mod = visitor(), join(arena, visitor(), "Mod", "moderator")
    ballot = client.post("/api/v1/boards/buildscape/ballots").json()
    body = {"ballot": ballot["id"], "side": "left", "reason": "Rude."}
    assert [client.post("/api/v1/reports", json=body).json() for _ in "ab"] == [
        {"reported": True}
    ] * 2
    assert visitor().post("/api/v1/reports", json=body).status_code == 403
    [waiting] = command(arena, "reports").json["reports"]
    page = mod.get("/moderation").text
    assert ("Rude." in page, "alpha" in page, "beta" in page) == (True, False, False)
    assert mod.get(re.search(r'/moderation/reports/[^"]+', page)[0]).content.startswith(b"\x89PNG")
    target = {"target": waiting["subject"]}
    assert mod.post("/moderation/author", data=target).status_code == 409
    mod.post("/moderation/actions", data={**target, "verb": "hide", "reason": WHY})
    assert command(arena, "reports").json["reports"] == []
    assert client.get(ballot["left"]["url"]).status_code == 404
    mod.post("/moderation/actions/1/undo", data={"reason": "It was a teapot."})
    assert command(arena, "reports").json["reports"] == [waiting]
    logged = [
        (row["verb"], row["by"], row["reason"]) for row in command(arena, "log").json["actions"]
    ]
    assert logged == [("undo", "Mod", "It was a teapot."), ("hide", "Mod", WHY)]


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"brief": "cliff-observatory"},
        {"artifact": "run_0"},
        {"brief": "dragon", "side": "left"},
    ],
)
def test_a_report_must_be_about_one_thing_that_the_voter_can_see(client, body):
    assert client.post("/api/v1/reports", json={**body, "reason": "x"}).status_code in (404, 422)


def test_every_action_needs_a_reason_and_is_done_and_undone_once(arena, client):
    client.post("/report", data={"brief": "dragon", "reason": "Scary."})
    assert command(arena, "hide", "dragon", "--reason", " ").status == 2
    assert command(arena, "dismiss", "dragon", "--reason", WHY).status == 0
    assert command(arena, "dismiss", "dragon", "--reason", WHY).status == 2
    number = command(arena, "hide", "dragon", "--reason", WHY).json["action"]
    assert command(arena, "hide", "dragon", "--reason", WHY).status == 2
    assert [command(arena, "undo", number, "--reason", WHY).status for _ in "ab"] == [0, 2]
    assert len(command(arena, "log").json["actions"]) == 3


def test_a_hidden_build_leaves_every_route_and_comes_back_as_it_was(arena, client):
    run = finish_run(arena, declare(arena, "alpha"))
    finish_run(arena, declare(arena, "beta"), 3)
    blocks = client.get(f"/api/v1/builds/{run}/blocks").content
    ballot = client.post("/api/v1/boards/structured/ballots").json()["id"]
    client.post(f"/api/v1/ballots/{ballot}/vote", json={"choice": "left"})
    ids = {
        "build_id": [run],
        "ballot_id": [ballot],
        "side": ["left", "right"],
        "name": ["build.vox"],
    }
    before = snapshot(arena), crawl(client, **ids).keys()
    action = act(arena, None, "hide", f"https://arena.example/runs/{run}", WHY)
    answers = crawl(client, **ids)
    assert holding(answers, run) == [url for url in answers if run in url] == []
    assert blocks not in [answer.content for answer in answers.values()]
    with pytest.raises(BadInput, match="no pair"):
        deal(arena, "structured", voter(arena))
    undo(arena, None, action.id, WHY)
    assert (snapshot(arena), crawl(client, **ids).keys()) == before


def test_a_hidden_game_cannot_be_played_and_publishing_does_not_bring_it_back(arena, client):
    board = import_games(arena, "arcade", Path(str(files("buildoff.demo") / "games"))).board
    with arena.db.read() as tx:
        first, *others = tx.scalars(select(artifacts.c.public_id)).all()
    early = act(arena, None, "hide", first, WHY)
    with arena.db.write() as tx:
        publish(arena, tx, board)
    assert first not in client.get("/api/v1/rounds/arcade").text + client.get("/rounds/arcade").text
    assert client.get(f"/play/{first}/").status_code == 404
    undo(arena, None, early.id, WHY)
    assert client.get(f"/play/{first}/").status_code == 200
    before, url = (
        snapshot(arena),
        client.post("/api/v1/boards/arcade/ballots").json()["left"]["url"],
    )
    assert client.get(url).status_code == 200
    actions = [act(arena, None, "hide", game, WHY) for game in (first, *others)]
    assert client.get(url).status_code == 404
    for action in actions:
        undo(arena, None, action.id, WHY)
    assert snapshot(arena) == before


def test_a_hidden_brief_takes_its_builds_with_it_even_one_that_finishes_later(arena, client):
    lot, runs = contest(arena, ["alpha"], "Something rude.")
    late = Builder(arena, declare(arena, "beta"), lot=lot)
    own, whole = act(arena, None, "hide", runs[0], WHY), act(arena, None, "hide", lot, WHY)
    undo(arena, None, own.id, WHY)
    late.fill()
    late.call("finish")
    names = ["buildscape"]
    answers = crawl(client, lot_id=[lot], build_id=[*runs, late.id], name=names, board=names)
    for secret in ("Something rude", *runs, late.id):
        assert holding(answers, secret) == []
    assert client.post("/api/v1/boards/buildscape/ballots").status_code == 404
    with pytest.raises(BadInput, match="no lot"):
        Builder(arena, declare(arena, "gamma"), lot=lot)
    undo(arena, None, whole.id, WHY)
    assert state(arena, lot).status == "contested"


def test_a_hidden_task_is_neither_listed_nor_dealt(arena, client):
    act(arena, None, "hide", "dragon", WHY)
    assert "dragon" not in client.get("/api/v1/tasks").text
    with pytest.raises(BadInput, match="no task"):
        Builder(arena, declare(arena), task="dragon")


@pytest.mark.parametrize("what", [0, 1, 2])
def test_hiding_pauses_a_duel_and_undoing_resumes_it_with_its_votes(arena, what):
    lot, runs = contest(arena)
    decide(arena, "beta", "beta")
    before = snapshot(arena)
    action = act(arena, None, "hide", [*runs, lot][what], WHY)
    tend(arena)
    with pytest.raises(BadInput, match="No duel is open"):
        deal(arena, "buildscape", voter(arena))
    assert "beta" not in table(arena)
    undo(arena, None, action.id, WHY)
    assert snapshot(arena) == before
    duel_vote(arena, "third", "alpha")
    assert state(arena, lot).holder == "beta@1"


def test_the_queue_passes_a_hidden_challenger_whose_old_votes_then_lapse(arena):
    lot, runs = contest(arena, ("alpha", "beta", "gamma"))
    decide(arena, "beta", "beta")
    action = act(arena, None, "hide", runs[1], WHY)
    decide(arena, "gamma", "gamma", "gamma")
    undo(arena, None, action.id, WHY)
    now = state(arena, lot)
    assert (now.holder, now.status, now.duel.votes) == ("gamma@1", "contested", 0)


def test_a_holder_that_stays_hidden_forfeits_the_lot_unrated(arena):
    lot, runs = contest(arena)
    act(arena, None, "hide", runs[0], WHY)
    pass_time(arena, 73 * 3_600)
    tend(arena)
    assert (state(arena, lot).holder, table(arena)["beta"].comparisons) == ("beta@1", 0)


def test_suspension_stops_sign_ins_tokens_and_votes_at_once(arena, visitor):
    field_of(arena)
    mod, member = join(arena, visitor(), "Mod", "moderator"), join(arena, visitor(), "Ada")
    token = own_token(member, "mine")

    def statuses():
        return [
            member.get("/account").status_code,
            member.post("/api/v1/boards/structured/ballots").status_code,
            visitor().post("/api/v1/runs", headers=token).status_code,
            visitor().post("/sign-in", data={"key": member.key}).status_code,
        ]

    mod.post("/moderation/actions", data={"verb": "suspend", "target": "ada", "reason": WHY})
    assert statuses() == [401, 403, 403, 403]
    mod.post("/moderation/actions/1/undo", data={"reason": WHY})
    assert statuses() == [200] * 4


def test_a_moderator_cannot_suspend_an_equal_or_overrule_an_operator(arena, visitor):
    mod = join(arena, visitor(), "Mod", "moderator").account
    join(arena, visitor(), "Peer", "moderator")
    with pytest.raises(BadInput, match="lower role"):
        act(arena, mod, "suspend", "Peer", WHY)
    with pytest.raises(BadInput, match="only an operator"):
        undo(arena, mod, act(arena, None, "exclude", "Mod", WHY).id, WHY)


def test_the_author_of_what_is_hidden_can_be_found(arena, visitor):
    mod, member = join(arena, visitor(), "Mod", "moderator"), join(arena, visitor(), "Ada")
    lot = member.post("/api/v1/lots", json={"prompt": "Rude."}).json()["id"]
    run = finish_run(arena, declare(arena, owner_id=member.account.id), lot=lot)
    act(arena, None, "hide", lot, WHY)
    for target in (lot, run):
        assert "<strong>Ada<" in mod.post("/moderation/author", data={"target": target}).text


def test_an_exclusion_recounts_a_resolved_duel_and_leaves_its_holder(arena, client):
    lot, _ = contest(arena)
    decide(arena, "beta", "beta", "alpha")

    def wins():
        rows = client.get("/api/v1/boards/buildscape").json()["ratings"]
        return sum(row["wins"] for row in rows)

    assert wins() == 1
    number = command(arena, "exclude", voter(arena, 0).hash, "--reason", WHY).json["action"]
    assert (wins(), state(arena, lot).holder, history(arena, lot)[0].rated) == (0, "beta@1", False)
    assert "unrated after exclusions" in client.get(f"/lots/{lot}").text
    command(arena, "undo", number, "--reason", WHY)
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
    boards = {row.pop("board"): row for row in command(arena, "votes").json["boards"]}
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
