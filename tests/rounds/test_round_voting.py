"""The scoring rules for ballots, play and votes, one by one."""

from collections import Counter
from random import Random

import pytest
from sqlalchemy import select
from support.arenas import board_named, field_of, makers, voter
from support.games import (
    Clock,
    games_in,
    harness_run,
    import_tree,
    open_round,
    page,
    plain_tree,
    play,
    publish_round,
    score,
)

from buildoff.arena.dealer import deal
from buildoff.arena.entries import deactivate, get_artifact, set_listed
from buildoff.rules.rounds import SLIDERS
from buildoff.store.tables import artifacts, reports, votes
from buildoff.web.limiting import RateLimit

BALLOTS = "/api/v1/boards/jam/ballots"
EVEN = {"sliders": {"keep_playing": 2.5}}
EARLY = {**EVEN, "early_exit": True}


@pytest.fixture
def clock(arena):
    return Clock(arena)


@pytest.fixture
def ballot(arena, client, clock, tmp_path):
    open_round(arena, tmp_path)
    return client.post(BALLOTS).json()


def vote(client, ballot, body):
    return client.post(f"/api/v1/ballots/{ballot['id']}/vote", json=body)


def report(client, ballot, side, **more):
    return client.post(f"/api/v1/ballots/{ballot['id']}/play", json={"side": side, **more})


def logged(arena):
    with arena.db.read() as tx:
        return tx.execute(select(votes)).all()


def counted(client):
    return client.get("/api/v1/boards/jam").json()["votes_counted"]


def test_a_game_reaches_a_ballot_only_once_it_is_published_and_entered(arena, client, tmp_path):
    import_tree(arena, tmp_path / "first", plain_tree())
    assert client.post(BALLOTS).status_code == 404
    publish_round(arena)
    import_tree(arena, tmp_path / "later", plain_tree(["cat"]))
    assert {name for n in range(6) for name in makers(arena, score(arena, n))} == {"ant", "bee"}
    assert len(client.get("/api/v1/rounds/jam").json()["results"]) == 2
    publish_round(arena)
    assert "cat" in makers(arena, score(arena, "next"))


def test_broken_builds_can_be_dropped_before_entry_and_keep_their_rows(arena, client, tmp_path):
    no_game = {n: c for n, c in harness_run("doe").items() if "index.html" not in n}
    runs = harness_run("ant") | harness_run("bee") | harness_run("cat", gates=()) | no_game
    import_tree(arena, tmp_path / "runs", runs)
    assert len(publish_round(arena, drop_broken=True).dropped) == 2
    rows = client.get("/api/v1/rounds/jam").json()["results"]
    assert [(row["status"], row["entry"]) for row in rows[1:]] == [
        ("pass", "active"),
        ("fail", "dropped"),
        ("fail", "dropped"),
    ]
    assert rows[3]["play_url"] is None
    assert {name for n in range(6) for name in makers(arena, score(arena, n))} == {"ant", "bee"}


def test_ballots_pair_one_task_s_games_least_voted_first_and_on_random_sides(arena, tmp_path):
    open_round(arena, tmp_path, plain_tree(["ant", "bee", "cat"], ["maze", "race"]))
    dealt = [score(arena, number) for number in range(60)]
    with arena.db.read() as tx:
        for one in dealt:
            assert get_artifact(tx, one.left_id).task_id == get_artifact(tx, one.right_id).task_id
    sides = [makers(arena, one) for one in dealt]
    for start in range(0, 60, 3):
        assert len({frozenset(pair) for pair in sides[start : start + 3]}) == 3
    assert set(Counter(sides).values()) == {10}
    one_pair = [pair[0] for pair in sides if "cat" not in pair]
    assert set(one_pair[::2]) == {"ant", "bee"}


def test_nothing_before_the_vote_names_a_maker_and_addresses_are_opaque(
    arena, visitor, client, tmp_path
):
    open_round(arena, tmp_path, plain_tree(["aardvark", "buffalo"]))
    dealt = [one.post(BALLOTS) for one in (client, visitor())]
    urls = [answer.json()[side]["url"] for answer in dealt for side in ("left", "right")]
    assert len(set(urls)) == 4
    seen = [dealt[0], client.get("/vote/jam"), *map(client.get, urls)]
    assert {answer.status_code for answer in seen} == {200}
    secrets = ["aardvark", "buffalo"]
    secrets += [
        s for game in games_in(arena) for s in (game.artifact.public_id, game.artifact.blob)
    ]
    assert not [s for s in secrets for answer in seen if s in answer.text + str(answer.headers)]
    assert client.get(urls[0][:-3] + "zz/").status_code == 404
    assert client.post(f"/api/v1/ballots/{dealt[0].json()['id']}/reveal").status_code == 409


def test_a_ballot_s_addresses_end_with_it(client, clock, ballot):
    clock.now += 3_601
    assert client.get(ballot["left"]["url"]).status_code == 404
    assert report(client, ballot, "left").status_code == 409


@pytest.mark.parametrize(
    ("points", "winner", "share"),
    [(5, "left", 1), (0, "right", 0), (2.5, "tie", 0.5), (3.5, "left", 0.7)],
)
def test_the_primary_slider_shares_five_points(arena, client, ballot, points, winner, share):
    vote(client, ballot, {"sliders": {"keep_playing": points}, "early_exit": True})
    assert [(row.choice, row.share) for row in logged(arena)] == [(winner, share)]


def test_a_vote_records_time_sides_early_exit_winner_and_all_five_sliders(
    arena, client, clock, ballot
):
    play(client, clock, ballot, "left", 21)
    play(client, clock, ballot, "right", 20)
    sliders = dict(zip(SLIDERS, [4, 1, 2.5, 2.5, 0.5], strict=True))
    touched = [name for name in SLIDERS if name != "presentation"]
    receipt = vote(client, ballot, {"sliders": sliders, "touched": touched}).json()
    with arena.db.read() as tx:
        [row] = arena.kind(board := board_named(arena, "jam")).observations(tx, board).to_dicts()
    assert receipt == {"counted": True, "reveal": {"left": row["left"], "right": row["right"]}}
    assert {name: row[name] for name in SLIDERS} == sliders
    assert [name for name in SLIDERS if row[f"{name}_touched"]] == touched
    assert (row["left_play_seconds"], row["right_play_seconds"]) == (21, 20)
    assert (row["outcome"], row["early_exit"], logged(arena)[0].choice) == ("0.8", False, "left")


def test_a_normal_review_is_twenty_seconds_a_side(client, clock, ballot):
    play(client, clock, ballot, "left", 40)
    play(client, clock, ballot, "right", 19)
    refused = vote(client, ballot, EVEN)
    assert (refused.status_code, refused.json()["code"]) == (422, "review_too_short")
    assert play(client, clock, ballot, "right", 1)["reviewed"]
    assert vote(client, ballot, EVEN).status_code == 200


def test_an_early_exit_counts_with_its_flag_and_its_true_play_time(arena, client, clock, ballot):
    play(client, clock, ballot, "left", 2)
    assert vote(client, ballot, EARLY).json()["counted"]
    detail = logged(arena)[0].detail
    assert (detail["early_exit"], detail["play_seconds"]) == (True, {"left": 2, "right": 0})
    assert counted(client) == 1


def test_both_broken_is_logged_and_left_out_of_the_rating(arena, client, ballot):
    assert vote(client, ballot, {"choice": "both_broken"}).json() == {
        "counted": False,
        "reveal": None,
    }
    assert [row.choice for row in logged(arena)] == ["both_broken"]
    board = client.get("/api/v1/boards/jam").json()
    assert (board["votes_cast"], board["votes_counted"], board["votes_both_broken"]) == (1, 0, 1)
    assert set(board["gate"]["comparisons"].values()) == {0}


@pytest.mark.parametrize(
    ("left", "right", "is_named"), [(5, 5, True), (30, 4, False), (4, 5, False)]
)
def test_names_are_revealed_only_after_five_seconds_on_both(
    client, clock, ballot, left, right, is_named
):
    play(client, clock, ballot, "left", left)
    play(client, clock, ballot, "right", right)
    assert bool(vote(client, ballot, EARLY).json()["reveal"]) == is_named
    assert report(client, ballot, "right").status_code == 409
    asked = client.post(f"/api/v1/ballots/{ballot['id']}/reveal")
    assert asked.status_code == (200 if is_named else 403)


def test_claimed_play_time_cannot_exceed_elapsed_time(arena, client, clock, tmp_path):
    open_round(arena, tmp_path, plain_tree(["ant", "bee", "cat"]))
    held = [client.post(BALLOTS).json() for _ in range(2)]
    rng, started, totals = Random(0), clock.now, {}
    for _ in range(80):
        one, side = rng.choice(held), rng.choice(["left", "right"])
        for _ in range(rng.randint(1, 3)):
            clock.now += rng.choice([0, 0, 0.1, 0.3, 1])
            credited = report(client, one, side).json()
        totals[one["id"]] = credited["left"] + credited["right"]
        assert sum(totals.values()) <= clock.now - started + 1e-3
    assert sum(totals.values()) > 10
    assert report(client, held[0], "left", seconds=99).status_code == 422
    assert vote(client, held[0], {**EVEN, "play_seconds": 99}).status_code == 422


def test_time_is_credited_for_one_side_at_a_time_and_not_for_a_pause(
    visitor, client, clock, ballot
):
    for _ in range(30):
        clock.now += 1
        report(client, ballot, "left")
        assert report(client, ballot, "right").json()["left"] == 0
    clock.now += 25
    assert report(client, ballot, "right").json()["seconds"] == 0
    clock.now += 2
    assert report(client, ballot, "right", resumed=True).json()["seconds"] == 0
    clock.now += 1
    assert report(client, ballot, "right").json()["seconds"] == 1
    assert report(visitor(), ballot, "right").status_code == 403


@pytest.mark.parametrize(
    "body",
    [
        {"choice": "left"},
        {"sliders": {"game_feel": 1}},
        {"sliders": {"keep_playing": 5.5}},
        {"sliders": {"keep_playing": True}},
        {"sliders": {"keep_playing": 1, "fun": 1}},
        {"sliders": {"keep_playing": 1, "game_feel": 1}, "touched": ["keep_playing"]},
        {**EVEN, "touched": ["game_feel"]},
        {},
    ],
)
def test_a_bad_vote_is_refused_and_leaves_the_ballot_open(client, ballot, body):
    assert vote(client, ballot, {**body, "early_exit": True}).status_code == 422
    assert vote(client, ballot, EARLY).status_code == 200


def test_a_voxel_ballot_has_no_play_time(arena, client):
    field_of(arena)
    assert (
        report(client, client.post("/api/v1/boards/structured/ballots").json(), "left").status_code
        == 422
    )


def test_votes_are_deduplicated_by_a_salted_hash_and_limited_by_address(arena, client, ballot):
    assert [vote(client, ballot, EARLY).status_code for _ in range(2)] == [200, 409]
    assert client.post(BALLOTS).status_code == 404
    [row] = logged(arena)
    assert row.address == arena.keyed_hash("address", "testclient") != "testclient"
    arena.settings = arena.settings.model_copy(update={"rate_limit": "1/hour"})
    client.app.state.rate_limit = RateLimit(arena)
    assert [vote(client, ballot, EARLY).status_code for _ in range(2)] == [409, 429]


def test_games_already_named_are_dealt_last_and_those_votes_are_flagged(
    arena, visitor, client, tmp_path
):
    open_round(arena, tmp_path, plain_tree(["ant", "bee", "cat"]))
    client.get(f"/rounds/jam/games/{games_in(arena)[0].artifact.public_id}")
    for _ in range(3):
        vote(client, client.post(BALLOTS).json(), EARLY)
    assert [row.named for row in logged(arena)] == [False, True, True]
    for path in ("/rounds/jam", "/api/v1/rounds/jam"):
        reader = visitor()
        reader.get(path)
        vote(reader, reader.post(BALLOTS).json(), EARLY)
        assert logged(arena)[-1].named
    assert not deal(arena, "jam", voter(arena)).ballot.named


def test_a_voter_s_flag_goes_to_the_moderators(arena, client, ballot):
    body = {"ballot": ballot["id"], "side": "left", "reason": "This game names its maker."}
    assert client.post("/api/v1/reports", json=body).status_code == 200
    vote(client, ballot, EARLY)
    with arena.db.read() as tx:
        assert tx.scalar(select(reports.c.artifact_id)) == logged(arena)[0].left_id


def test_a_hidden_game_leaves_every_public_route_and_publishing_keeps_it_hidden(
    arena, client, tmp_path
):
    open_round(arena, tmp_path, harness_run("ant") | harness_run("bee") | harness_run("cat"))
    row = client.get("/api/v1/rounds/jam").json()["results"][0]
    paths = [row["play_url"], row["screenshots"][0], f"/play/{row['id']}/src/main.js"]
    assert {client.get(path).status_code for path in paths} == {200}
    with arena.db.write() as tx:
        set_listed(tx, False, artifacts.c.public_id == row["id"])
        deactivate(arena, tx, games_in(arena)[0].artifact)
    publish_round(arena)
    assert {client.get(path).status_code for path in paths} == {404}
    assert (
        row["source"] not in client.get("/rounds/jam").text + client.get("/api/v1/rounds/jam").text
    )


def test_the_keyboard_notice_is_only_for_rounds_that_need_one(arena, client, tmp_path):
    open_round(arena, tmp_path)
    assert "needs-keyboard" not in client.get("/vote/jam").text
    open_round(arena, tmp_path, {"maze/cat.html": page("onkeydown = jump")})
    assert "needs-keyboard" in client.get("/vote/jam").text
