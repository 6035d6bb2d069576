import re

import pytest
from support.league import (
    contest,
    join,
    moderation_command,
)

from buildoff.arena.moderation.actions import act

WHY = "Against the rules."


def test_a_report_from_a_ballot_reaches_a_moderator_and_tells_the_voter_nothing(arena, visitor):
    contest(arena)
    client, mod = visitor(), join(arena, visitor(), "Mod", "moderator")
    ballot = client.post("/api/v1/boards/buildscape/ballots").json()
    body = {"ballot": ballot["id"], "side": "left", "reason": "Rude."}
    assert [client.post("/api/v1/reports", json=body).json() for _ in "ab"] == [
        {"reported": True}
    ] * 2
    assert visitor().post("/api/v1/reports", json=body).status_code == 403
    [waiting] = moderation_command(arena, "reports").json["reports"]
    page = mod.get("/moderation").text
    assert ("Rude." in page, "alpha" in page, "beta" in page) == (True, False, False)
    assert mod.get(re.search(r'/moderation/reports/[^"]+', page)[0]).content.startswith(b"\x89PNG")
    target = {"target": waiting["subject"]}
    assert mod.post("/moderation/author", data=target).status_code == 409
    mod.post("/moderation/actions", data={**target, "verb": "hide", "reason": WHY})
    assert moderation_command(arena, "reports").json["reports"] == []
    assert client.get(ballot["left"]["url"]).status_code == 404
    mod.post("/moderation/actions/1/undo", data={"reason": "It was a teapot."})
    assert moderation_command(arena, "reports").json["reports"] == [waiting]
    logged = [
        (row["verb"], row["by"], row["reason"])
        for row in moderation_command(arena, "log").json["actions"]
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


def test_a_build_in_a_duel_is_reported_from_the_lots_page_and_hidden_unnamed(arena, client):
    lot, _ = contest(arena)
    left, right = re.findall(r'href="(/lots/[^"]+)/report"', client.get(f"/lots/{lot}").text)
    assert f'src="/api/v1{right}.webp"' in client.get(f"{right}/report").text
    kept = client.get(f"/api/v1{left}.webp").content
    assert client.post(f"{right}/report", data={"reason": "Rude."}).status_code == 200
    [waiting] = moderation_command(arena, "reports").json["reports"]
    assert waiting["about"] == f"a build for {lot}"
    rude = client.get(f"/api/v1{right}.webp").content
    act(arena, None, "hide", waiting["subject"], WHY)
    [plot] = client.get("/api/v1/lots").json()["lots"]
    shown = [client.get(f"/api/v1/lots/{lot}/pictures/{name}.webp") for name in plot["pictures"]]
    assert rude != kept
    assert rude not in [picture.content for picture in shown]
    assert client.post(f"{right}/report", data={"reason": "Rude."}).status_code == 404


def test_every_waiting_report_can_be_reached(arena, client, monkeypatch):
    monkeypatch.setattr("buildoff.web.pages.moderation.PAGE_SIZE", 1)
    for brief in ("dragon", "lighthouse"):
        client.post("/report", data={"brief": brief, "reason": f"About the {brief}."})
    join(arena, client, "Mod", "moderator")
    assert 'href="?page=2"' in client.get("/moderation").text
    assert "About the lighthouse." in client.get("/moderation?page=2").text
