"""While a duel is open, nothing names the challenger or says which side holds the lot."""

import io

from PIL import Image
from support.arenas import declare, finish_run, makers, voter
from support.crawling import crawl, holding
from support.league import contest, decide, join, new_lot

from buildoff.arena.dealer import deal


def everything(client, lot, runs):
    ids = {"build_id": runs, "run_id": runs, "lot_id": [lot]}
    return crawl(client, **ids, board=["buildscape"], name=["buildscape"], label=["keeper@1"])


def test_no_route_names_a_challenger_or_serves_a_side_under_its_own_id(arena, visitor):
    lot, runs = contest(arena, ("keeper", "rival", "waiter"))
    decide(arena, "rival", "rival")
    reporter = visitor()
    ballot = reporter.post("/api/v1/boards/buildscape/ballots").json()["id"]
    for side in ("left", "right"):
        reporter.post("/api/v1/reports", json={"ballot": ballot, "side": side, "reason": "Odd."})
    for client in (visitor(), join(arena, visitor(), "mod", "moderator")):
        answers = everything(client, lot, runs)
        assert {f"/lots/{lot}", "/boards/buildscape", "/gallery"} <= answers.keys()
        assert f"/api/v1/lots/{lot}" in holding(answers, "keeper")
        for secret in ("rival", "waiter", "artifact:", *runs):
            assert holding(answers, secret) == []
        assert [url for url in answers if "run_" in url] == []
        for run in runs:
            assert client.post(f"/api/v1/builds/{run}/reveal").status_code == 404
        assert "run_" not in client.post("/systems/keeper@1").text
        assert "/boards/buildscape" not in client.get("/systems/rival@1").text


def test_names_and_builds_come_back_when_the_duel_closes(arena, client):
    lot, runs = contest(arena, ("keeper", "rival"))
    assert "while a duel is open" in client.get(f"/runs/{runs[0]}").text
    decide(arena, "rival", "rival", "rival")
    answers = everything(client, lot, runs)
    assert {f"/lots/{lot}", "/boards/buildscape"} <= set(holding(answers, "rival"))
    assert {f"/runs/{run}" for run in runs} <= answers.keys()


def test_a_known_systems_counts_do_not_move_when_it_challenges(arena, client):
    lot, _ = contest(arena, ["keeper"])
    contest(arena, ["rival"])
    before = client.get("/api/v1/boards/buildscape").json(), client.get("/systems/rival@1").text
    finish_run(arena, declare(arena, "rival"), lot=lot)
    after = client.get("/api/v1/boards/buildscape").json(), client.get("/systems/rival@1").text
    assert after == before


def test_a_build_that_lost_before_cannot_be_matched_with_its_return(arena, client):
    lot, runs = contest(arena, ("keeper", "rival"))
    decide(arena, "keeper", "keeper", "keeper")
    lost = client.get(f"/api/v1/builds/{runs[1]}/blocks").content
    finish_run(arena, declare(arena, "rival"), 3, lot=lot)
    ballot = client.post("/api/v1/boards/buildscape/ballots").json()
    assert lost in [client.get(ballot[side]["url"]).content for side in ("left", "right")]
    assert lost not in [answer.content for answer in everything(client, lot, runs).values()]


def test_reveal_waits_until_no_duel_is_open_on_the_lot(arena, client):
    contest(arena, ("keeper", "rival", "waiter"))
    path = "/api/v1/ballots/" + client.post("/api/v1/boards/buildscape/ballots").json()["id"]
    voted = client.post(f"{path}/vote", json={"choice": "tie"}).json()
    assert voted == {"counted": True, "reveal": None}
    assert client.post(f"{path}/reveal").json()["code"] == "names_withheld"
    # Its winner goes straight into the next duel, as the holder.
    assert decide(arena, "rival", "rival")[-1].reveal is None
    assert client.post(f"{path}/reveal").status_code == 403
    decide(arena, "tie", "tie", "tie")
    assert "rival@1" in client.post(f"{path}/reveal").json().values()


def test_the_holder_takes_either_side_on_ballots_and_on_the_map(arena, client):
    holders_place = set()
    for _ in range(16):
        lot, _ = contest(arena, ["keeper"])
        [alone] = client.get("/api/v1/lots").json()["lots"][0]["pictures"]
        picture = client.get(f"/api/v1/lots/{lot}/pictures/{alone}.webp").content
        finish_run(arena, declare(arena, "rival"), 5, lot=lot)
        names = client.get("/api/v1/lots").json()["lots"][0]["pictures"]
        assert client.get(f"/api/v1/lots/{lot}/pictures/{alone}.webp").status_code == 404
        both = [client.get(f"/api/v1/lots/{lot}/pictures/{name}.webp").content for name in names]
        holders_place.add(both.index(picture))
        if len(holders_place) == 2:
            break
    assert holders_place == {0, 1}
    on_left = [
        makers(arena, deal(arena, "buildscape", voter(arena, n)).ballot)[0] for n in range(8)
    ]
    assert on_left.count("keeper") == 4


def test_whoever_has_met_the_holder_gets_its_duel_last_and_flagged(arena, client):
    seen, _ = contest(arena, ["keeper"], "Seen.")
    client.get(f"/lots/{seen}")
    finish_run(arena, declare(arena, "rival"), lot=seen)
    contest(arena, ("keeper", "rival"), "Unseen.")
    dealt = [client.post("/api/v1/boards/buildscape/ballots").json() for _ in range(2)]
    assert [ballot["prompt"] for ballot in dealt] == ["Unseen.", "Seen."]

    decide(arena, "keeper", "keeper", "keeper", lot=seen)
    finish_run(arena, declare(arena, "third"), lot=seen)
    assert deal(arena, "buildscape", voter(arena, 0), task=seen).ballot.named
    assert not deal(arena, "buildscape", voter(arena, "new"), task=seen).ballot.named


def test_a_lot_has_a_preview_for_sharing(arena, client):
    lot = new_lot(arena)
    assert "og:image" not in client.get(f"/lots/{lot}").text
    finish_run(arena, declare(arena), lot=lot)
    url = f"http://testserver/api/v1/lots/{lot}/preview.png"
    assert f'property="og:image" content="{url}"' in client.get(f"/lots/{lot}").text
    image = Image.open(io.BytesIO(client.get(url).content))
    red, green, _ = image.getpixel((600, 315))
    assert (image.size, red > 2 * green) == ((1200, 630), True)
