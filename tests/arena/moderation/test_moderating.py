from importlib.resources import files
from pathlib import Path

import pytest
from sqlalchemy import select
from support.arenas import Builder, declare, field_of, finish_run, pass_time, voter
from support.crawling import crawl, holding
from support.league import (
    contest,
    decide,
    duel_vote,
    join,
    moderation_command,
    own_token,
    state,
    table,
)

from buildoff.arena.dealer import deal
from buildoff.arena.moderation.actions import act, undo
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


def test_every_action_needs_a_reason_and_is_done_and_undone_once(arena, client):
    client.post("/report", data={"brief": "dragon", "reason": "Scary."})
    assert moderation_command(arena, "hide", "dragon", "--reason", " ").status == 2
    assert moderation_command(arena, "dismiss", "dragon", "--reason", WHY).status == 0
    assert moderation_command(arena, "dismiss", "dragon", "--reason", WHY).status == 2
    number = moderation_command(arena, "hide", "dragon", "--reason", WHY).json["action"]
    assert moderation_command(arena, "hide", "dragon", "--reason", WHY).status == 2
    assert [moderation_command(arena, "undo", number, "--reason", WHY).status for _ in "ab"] == [
        0,
        2,
    ]
    assert len(moderation_command(arena, "log").json["actions"]) == 3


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
        assert moderation_command(arena, "author", target).json == {"account": "Ada"}


@pytest.mark.parametrize("link", ["/lots/lot-1?page=2", "/buildscape#lot-1", "/lots/lot-1/#main"])
def test_a_lot_is_found_by_any_of_its_links(arena, link):
    lot, _ = contest(arena, [])
    act(arena, None, "hide", f"https://arena.example{link}", WHY)
    with pytest.raises(BadInput, match="no lot"):
        state(arena, lot)


def test_an_empty_log_is_exported_with_its_header(arena, tmp_path):
    assert moderation_command(arena, "log", "-o", tmp_path / "log.csv").json["rows"] == 0
    assert (tmp_path / "log.csv").read_text().startswith("action,time,by,verb,")
