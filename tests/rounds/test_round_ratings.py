"""The scoring rules for the round's page and its ratings."""

import math
import re

import polars as pl
import pytest
from support.arenas import board_named
from support.commands import buildoff
from support.games import games_in, harness_run, open_round, page, plain_tree, score

import buildoff as library
from buildoff.arena.views import refresh_view
from buildoff.rounds.publishing import drop
from buildoff.rules.rounds import gate_is_open, still_needed

ROUND = "/api/v1/rounds/jam"
NUMBERS = ("rating", "low", "high", "rank_low", "diagnostic_half_width", "wins", "losses")


def runs_of(**costs):
    runs = [harness_run(m, task, cost) for m, cost in costs.items() for task in ("maze", "race")]
    return {name: content for run in runs for name, content in run.items()}


def vote_for(arena, model, count, start=0):
    """Points from 3 to 5 for `model`, and its rival wins presentation."""
    for number in range(start, start + count):
        score(arena, number, model, 3 + number % 3, presentation=number % 2)


def by_name(rows):
    return {row["system"].partition("@")[0]: row for row in rows}


def test_each_row_publishes_its_context_and_no_machine_score(arena, client, tmp_path):
    open_round(arena, tmp_path, harness_run("big-ant") | harness_run("bee", cost=0.25))
    report = client.get(ROUND).json()
    assert report["tracks"] == [{"slug": "sky-race", "name": "sky-race", "brief": "Make sky-race."}]
    row = by_name(report["results"])["big-ant"]
    expected = {
        "model_slug": "big-ant",
        "model_name": "Big-Ant",
        "provider": "lab",
        "track_slug": "sky-race",
        "source": "sky-race-big-ant-0001",
        "status": "pass",
        "duration_s": 754.2,
        "cost_usd": 1.5,
        "tokens_in": 900,
        "tokens_out": 300,
        "code_files": 3,
        "code_lines": 1200,
        "playability": None,
        "world_coherence": None,
    }
    assert {name: row[name] for name in expected} == expected
    text = client.get("/rounds/jam").text
    links = [row["play_url"], row["screenshots"][0], f'href="{ROUND}" download']
    assert all(part in text for part in [*links, row["source"], "13 min", "$1.50", "1,200"])
    assert {client.get(link).status_code for link in links[:2]} == {200}


def test_no_headline_number_appears_anywhere_before_the_gate(arena, client, tmp_path):
    open_round(arena, tmp_path, runs_of(ant=1, bee=2))
    vote_for(arena, "ant", 49)
    board = board_named(arena, "jam")
    with arena.db.read() as tx:
        hidden = library.rate(arena.kind(board).observations(tx, board)).table["rating"]
    refresh_view(arena, board.id, "evidence")
    for path in (ROUND, "/api/v1/boards/jam"):
        answer = client.get(path).json()
        assert {row[name] for row in answer["ratings"] for name in NUMBERS} == {None}
        assert (answer["categories"], answer["gate"]["open"]) == ({}, False)
    paths = [
        "/rounds/jam",
        "/boards/jam",
        "/boards/jam/evidence",
        "/systems/ant@1",
        "/systems/bee@1",
    ]
    shown = [client.get(path).raise_for_status().text for path in paths]
    shown.append(buildoff("boards", "show", "jam", "--data", arena.settings.data).out)
    numbers = "|".join(rf"\b{round(rating)}\b" for rating in hidden)
    assert not any(re.search(numbers, text) for text in shown)
    assert "49 of 50" in shown[0]
    assert "maze-ant-0001" in shown[0]
    vote_for(arena, "ant", 1, start=49)
    rating = by_name(client.get(ROUND).json()["ratings"])["ant"]["rating"]
    assert f">{round(rating)}<" in client.get("/rounds/jam").text


def test_the_gate_needs_a_connected_graph():
    enough = dict.fromkeys("abcd", 50)
    assert not gate_is_open(enough, [("a", "b"), ("c", "d")])
    assert gate_is_open(enough, [("a", "b"), ("c", "d"), ("b", "left since"), ("d", "left since")])
    assert not gate_is_open(enough | {"d": 49}, [("a", "b"), ("b", "c"), ("c", "d")])


def test_two_groups_that_never_met_get_no_rating(arena, client, tmp_path):
    groups = plain_tree(["ant", "bee"], ["maze"]) | plain_tree(["cat", "doe"], ["race"])
    assert not open_round(arena, tmp_path, groups).can_connect
    vote_for(arena, "ant", 100)
    report = client.get(ROUND).json()
    assert set(report["gate"]["comparisons"].values()) == {50}
    assert {row["rating"] for row in report["ratings"]} == {None}


def test_the_gate_is_about_active_models(arena, client, tmp_path):
    open_round(arena, tmp_path)
    vote_for(arena, "ant", 50)
    open_round(arena, tmp_path, {"maze/cat.html": page()})
    assert not client.get(ROUND).json()["gate"]["open"]
    with arena.db.write() as tx:
        drop(arena, tx, games_in(arena)[2])
    rows = by_name(client.get(ROUND).json()["ratings"])
    assert [name for name, row in rows.items() if row["rating"]] == ["ant", "bee"]


def test_the_estimate_of_votes_is_what_the_dealer_takes(arena, client, tmp_path):
    need = open_round(arena, tmp_path, plain_tree(["ant", "bee", "cat"])).need
    vote_for(arena, "ant", need.votes - 1)
    assert not client.get(ROUND).json()["gate"]["open"]
    vote_for(arena, "ant", 1, start=need.votes)
    assert client.get(ROUND).json()["gate"]["open"]
    assert vars(still_needed({"a": 60, "b": 50}, {("a", "b"): 1})) == {"votes": 0, "voters": 0}


@pytest.fixture
def rated(arena, client, tmp_path):
    """The cheaper model, whose games are no larger, wins the primary slider."""
    open_round(arena, tmp_path, runs_of(ant=0.5, bee=9))
    vote_for(arena, "ant", 60)
    return client.get(ROUND).json()


def test_the_rating_is_bradley_terry_on_keep_playing_alone_on_an_elo_like_scale(rated):
    ant, bee = rated["ratings"]
    assert (ant["system"], ant["comparisons"]) == ("ant@1", 60)
    assert ant["rating"] + bee["rating"] == pytest.approx(2_000)
    # At the fit, the points won match those expected, the half game of the prior included.
    strength = (ant["rating"] - 1_000) * math.log(10) / 400
    expected = 60 / (1 + math.exp(-2 * strength)) + 1 / (1 + math.exp(-strength))
    assert expected == pytest.approx(60 * 4 / 5 + 0.5)


def test_the_interval_is_a_bootstrap_by_voter_beside_a_wider_one(arena, rated, tmp_path):
    buildoff("votes", "export", "jam", "-o", tmp_path / "v.csv", "--data", arena.settings.data)
    again = library.rate(tmp_path / "v.csv", method="bootstrap-voter", level=0.95).table
    for row, same in zip(rated["ratings"], again.iter_rows(named=True), strict=True):
        assert (row["low"], row["high"]) == pytest.approx((same["low"], same["high"]))
        assert (
            row["new_briefs_low"]
            <= row["low"]
            < row["rating"]
            < row["high"]
            <= row["new_briefs_high"]
        )
    assert pl.read_csv(tmp_path / "v.csv")["early_exit"].all()


def test_one_brief_says_nothing_of_new_briefs(arena, client, tmp_path):
    open_round(arena, tmp_path)
    vote_for(arena, "ant", 50)
    row = client.get(ROUND).json()["ratings"][0]
    assert (row["low"] > 1_000, row["new_briefs_low"]) == (True, None)


def test_each_category_has_its_own_view_from_the_votes_that_touched_it(arena, client, rated):
    assert [row["system"] for row in rated["categories"]["presentation"]] == ["bee@1", "ant@1"]
    assert rated["categories"]["game_feel"] == []
    for number in range(7):
        score(arena, f"later {number}", "ant", game_feel=4)
    views = client.get(ROUND).json()["categories"]
    counts = {name: [row["comparisons"] for row in rows] for name, rows in views.items()}
    assert counts == {
        "game_feel": [7, 7],
        "world_design": [],
        "presentation": [60, 60],
        "completeness": [],
    }


def test_the_page_plots_rating_against_cost(client, rated):
    text = client.get("/rounds/jam").text.partition('class="card costs"')[2]
    cheap, dear = re.findall(r'<circle cx="([\d.]+)%" cy="([\d.]+)%"', text)
    assert float(cheap[0]) < float(dear[0])
    assert float(cheap[1]) < float(dear[1])
    assert "at $0.50" in text


def test_the_evidence_has_a_view_without_flagged_votes(arena, client, rated):
    ballot = client.post("/api/v1/boards/jam/ballots").json()["id"]
    client.post(
        f"/api/v1/ballots/{ballot}/vote", json={"sliders": {"keep_playing": 1}, "early_exit": True}
    )
    refresh_view(arena, board_named(arena, "jam").id, "evidence")
    assert "without votes on named artifacts" in client.get("/boards/jam/evidence").text


def test_users_text_stays_text_on_the_round_s_pages(arena, client, tmp_path):
    markup = "<i>x&y"
    runs = harness_run(markup, markup, 0) | harness_run("bee", markup, 0)
    open_round(arena, tmp_path, runs)
    vote_for(arena, "bee", 50)
    play_url = client.get(ROUND).json()["results"][0]["play_url"]
    for text in (client.get("/rounds/jam").text, client.get(play_url).text):
        assert "&lt;i&gt;" in text
        assert "<i>" not in text
