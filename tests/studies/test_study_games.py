"""A study of games: a round's uploads, play time and sliders, under a study's rules."""

import io
import zipfile

from support.arenas import bearer, pass_time
from support.studies import NAMES, Trial, command, slider_asked_for

from buildoff.release.verifying import verify

GAMES = {
    "track": "open",
    "runs": 1,
    "contract": {"size": None, "kind": "game", "game_tools": "own"},
    "rendering": {"view": "play"},
    "voters": {"cap": 4, "checks": 1},
    "stopping": {"votes": 8},
}


def play(arena, client, ballot):
    for side in ("left", "right"):
        for _ in range(12):
            client.post(f"/api/v1/ballots/{ballot['id']}/play", json={"side": side})
            pass_time(arena, 2)


def test_games_go_from_upload_to_a_verified_release(arena, visitor, tmp_path):
    trial, agent = Trial(arena, **GAMES), visitor()
    for name in NAMES:
        token = bearer(arena, trial.systems[name])
        while (
            run := agent.post("/api/v1/runs", json={"board": "trial"}, headers=token)
        ).is_success:
            run_id = run.json()["id"]
            page = f"<!doctype html><title>Game</title><p>{len(name)} lives"
            page += {"alpha": " by alpha", "beta": "<img src='https://x.example/a.png'>"}.get(
                name, ""
            )
            assert agent.post(f"/api/v1/runs/{run_id}/game", content=page, headers=token).is_success
    assert agent.get(f"/play/{run_id}/").status_code == 404
    assert command(arena, "studies", "status", "trial").json["remarks"] == {
        "may name its maker": {"alpha@1": 4},
        "needs files from other hosts": {"beta@1": 4},
    }

    for label in ("ada", "bo"):
        client = visitor()
        client.post("/api/v1/studies/trial/voters", json={"token": trial.token(label)})
        assert "keep playing" in client.get("/vote/trial").text
        while (dealt := client.post("/api/v1/boards/trial/ballots")).is_success:
            ballot = dealt.json()
            assert "lives" in client.get(ballot["left"]["url"]).text
            points = slider_asked_for(ballot["prompt"], 3.5)
            vote, at = {"sliders": {"keep_playing": points}}, f"/api/v1/ballots/{ballot['id']}"
            assert client.post(f"{at}/vote", json=vote).json()["code"] == "review_too_short"
            play(arena, client, ballot)
            assert client.post(f"{at}/vote", json=vote).json()["reveal"] is None
            assert client.post(f"{at}/reveal").status_code == 403

    folder = tmp_path / "release"
    assert trial.release(folder).findings.votes == {"counted": 8, "attention check, passed": 2}
    assert verify(folder).differences == []
    assert "May name its maker: 4 by alpha@1." in (folder / "index.html").read_text()
    assert '"play_seconds":{"left":22' in (folder / "votes.jsonl").read_text()
    assert agent.get(f"/play/{run_id}/").status_code == 200

    file, changed = folder / f"artifacts/{run_id}.zip", io.BytesIO()
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"5 lives", b"9 lives"))
    file.write_bytes(changed.getvalue())
    named = [one.what for one in verify(folder).differences]
    assert "game/index.html is not what the run handed in" in named
