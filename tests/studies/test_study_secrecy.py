"""What the public can see while a study collects, and after its release."""

import json
import re

from support.arenas import bearer, declare, finish_run
from support.studies import NAMES, SECRETS, Trial, as_toml, command, document, refusal

from buildoff.arena.moderation.scrutiny import flag_voters

PAGES = [
    *("/", "/gallery", "/boards/trial", "/boards/trial/evidence", "/studies/trial", "/vote/trial"),
    *("/systems/alpha@1", "/api/v1/boards", "/api/v1/boards/trial", "/api/v1/studies/trial"),
    "/api/v1/tasks",
]


def test_nothing_leaks_until_the_release_and_then_everything_is_public(arena, client, tmp_path):
    trial = Trial(arena).build().collect(5)
    client.post("/api/v1/studies/trial/voters", json={"token": trial.token("ada")})
    ballot = client.post("/api/v1/boards/trial/ballots").json()
    assert not re.search("|".join([*NAMES, "run_"]), json.dumps(ballot))
    at = f"/api/v1/ballots/{ballot['id']}"
    assert client.post(f"{at}/vote", json={"choice": "tie"}).json()["reveal"] is None
    assert client.post(f"{at}/reveal").json()["code"] == "names_withheld"
    trial.vote(5, 24)
    assert trial.status().phase == "stopped"

    token = bearer(arena, trial.systems["alpha"])
    run = client.get("/api/v1/runs", params={"board": "trial"}, headers=token).json()["runs"][-1]
    hidden = [f"/runs/{run['id']}", f"/api/v1/builds/{run['id']}/blocks"]
    assert {client.get(path).status_code for path in hidden} == {404}
    seen = [client.get(path) for path in PAGES] + [client.post("/systems/alpha@1")]
    seen.append(client.get("/api/v1/offer", params={"board": "trial"}, headers=token))
    for page in seen:
        assert page.status_code == 200, page.url
        assert not re.search("|".join([*SECRETS, "run_[0-9a-f]", "beta", " won"]), page.text), (
            page.url
        )
    assert client.get("/api/v1/boards/trial").json()["ratings"] == []
    assert "sealed" in command(arena, "votes", "export", "trial", "-o", tmp_path / "v.csv").err
    printed = [
        command(arena, *words, "trial") for words in (("tasks", "coverage"), ("boards", "show"))
    ]
    assert not any(f'"{secret}"' in json.dumps(one.json) for one in printed for secret in SECRETS)
    assert not re.search("|".join(NAMES), str(flag_voters(arena)))

    written = trial.release(tmp_path / "release")
    board = client.get("/api/v1/boards/trial").json()
    assert board["official"]
    assert [row["rating"] for row in board["ratings"]] == [
        row.rating for row in written.findings.analysis.ratings
    ]
    assert {client.get(path).status_code for path in (*hidden, *PAGES)} == {200}
    assert written.digest in client.get("/studies/trial").text
    assert client.post(f"{at}/reveal").json()["left"].endswith("@1")
    assert command(arena, "votes", "export", "trial", "-o", tmp_path / "v.csv").json["rows"] == 144
    assert SECRETS[0] in (tmp_path / "v.csv").read_text()


def test_later_votes_and_systems_never_move_a_release(arena, tmp_path):
    trial = Trial(arena).build().collect()
    first = trial.release(tmp_path / "first")
    finish_run(arena, declare(arena, "delta"))
    assert refusal(trial.start).code == "board_closed"
    assert refusal(trial.vote, 0).code == "no_ballot"
    assert trial.release(tmp_path / "again").digest == first.digest
    assert "already holds" in str(refusal(trial.release, tmp_path / "first"))


def test_a_held_out_pack_is_secret_until_the_release_retires_it(arena, client, tmp_path):
    words = {"choices": {"thing": [*SECRETS, "quince", "yurt"]}, "variations": 2}
    template = {"id": "odd", "family": "odd", "prompt": "A {thing}!", **words}
    (tmp_path / "pack.toml").write_text(
        as_toml({"name": "odd", "held_out": True, "tasks": [template]})
    )
    command(arena, "tasks", "add", tmp_path / "pack.toml")
    changes = {
        "tasks": document()["tasks"][:2],
        "packs": [{"name": "odd", "weights": {"odd-1": 2}}],
    }
    trial = Trial(arena, **changes, stopping={"votes": 24})

    def labels():
        listed = command(arena, "tasks", "list").json["tasks"]
        return [(row["label"], row["held_out"]) for row in listed if row["pack"] == "odd"]

    assert [task.weight for task in trial.study.protocol.tasks] == [2, 1, 1, 1]
    assert all(label.startswith("challenge-") and held_out for label, held_out in labels())
    assert "odd" not in client.get("/api/v1/tasks").text
    assert "holds the brief" in command(arena, "tasks", "retire", "odd").err
    trial.build().collect(1).release(tmp_path / "release")
    assert labels() == [("odd-1", False), ("odd-2", False)]

    again = {**changes, "name": "again", "packs": [{"name": "odd"}]}
    assert "is retired" in str(refusal(trial.freeze, **again))
    assert command(arena, "tasks", "rotate", "odd").json["tasks"] == ["odd-3", "odd-4"]
    assert [task.held_out for task in trial.freeze(**again).protocol.tasks[:2]] == [True, True]
