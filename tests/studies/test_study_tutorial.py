"""Runs the tutorial's own commands. Twelve HTTP clients stand in for the colleagues."""

import json
import math
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from support.servers import serving
from support.studies import instructed, slider_asked_for

from buildoff.assembly import open_arena
from buildoff.voxel import wire

TUTORIAL = Path(__file__).parents[2] / "docs" / "study-tutorial.md"
BUILDS, GAMES = TUTORIAL.read_text().split("## The same for games")
SIDES = ("left", "right")


class Colleague:
    """Sees only what a browser is sent, and likes larger builds, more or less."""

    def __init__(self, number, link):
        self.rng, self.attentive = random.Random(number), number != 3
        self.client = httpx2.Client(base_url=link.split("/studies/")[0], timeout=60)
        assert "Join the study" in self.client.get(link).text
        joined = self.client.post(link, data={"answer.experience": ["yes", "no"][number % 2]})
        assert joined.headers["location"] == "/vote/office"

    def vote(self):
        """False once no more votes are wanted."""
        dealt = self.client.post("/api/v1/boards/office/ballots")
        ballot = dealt.json()
        if dealt.status_code != 200:
            assert re.search(r"completion code is \w{10}$", ballot["message"])
            return False
        choice = (instructed(ballot["prompt"]) or self.choose(ballot)) if self.attentive else "left"
        cast = self.client.post(f"/api/v1/ballots/{ballot['id']}/vote", json={"choice": choice})
        assert cast.json()["reveal"] is None
        return True

    def choose(self, ballot):
        builds = (self.client.get(ballot[side]["url"]).content for side in SIDES)
        left, right = (math.log(wire.decode(build).blocks) for build in builds)
        lean = 3 * (left - right) + self.rng.gauss(0, 1.7)
        if self.rng.random() < 0.03:
            return "skip"
        return "tie" if abs(lean) < 0.3 else "left" if lean > 0 else "right"


class Player:
    """Likes longer games, more or less."""

    def __init__(self, number, link):
        self.rng = random.Random(number)
        self.client = httpx2.Client(base_url=link.split("/studies/")[0], timeout=60)
        self.client.post(link, data={"answer.experience": "no"})

    def vote(self):
        dealt = self.client.post("/api/v1/boards/arcade/ballots")
        if dealt.status_code != 200:
            return False
        ballot = dealt.json()
        left, right = (self.client.get(ballot[s]["url"]).text.count("Target") for s in SIDES)
        points = min(max(2.5 + (left - right) / 5 + self.rng.gauss(0, 1), 0), 5)
        vote = {"sliders": {"keep_playing": slider_asked_for(ballot["prompt"], points)}}
        self.client.post(f"/api/v1/ballots/{ballot['id']}/vote", json=vote).raise_for_status()
        return True


def follow(part, folder, voter):
    """Gives what the last command printed."""
    own = {name: value for name, value in os.environ.items() if not name.startswith("BUILDOFF_")}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with open_arena(folder / "buildoff-data") as arena:
        arena.rng.seed(0)
        arena.db.stop_syncing()
        arena.settings = arena.settings.model_copy(update={"rate_limit": "100000/minute"})
        with serving(arena) as url:
            environment = {**own, "PATH": path, "BUILDOFF_PUBLIC_URL": url, "no_proxy": "127.0.0.1"}
            for language, text in re.findall(r"```(\w+)\n(.*?)```", part, re.DOTALL):
                if language == "python":
                    (folder / re.search(r"Save this as `(.*?)`", part)[1]).write_text(text)
                    continue
                done = subprocess.run(
                    ["sh", "-ec", text], cwd=folder, env=environment, capture_output=True, text=True
                )
                assert done.returncode == 0, done.stdout + done.stderr
                if links := re.findall(r"http\S+/join/\w+", done.stdout):
                    voting = [voter(*numbered) for numbered in enumerate(links)]
                    while voting := [one for one in voting if one.vote()]:
                        pass
    return done.stdout


def test_the_tutorial_ends_in_a_verified_release_whose_gates_all_hold(tmp_path):
    assert follow(BUILDS, tmp_path, Colleague).startswith("Verified office: 64 runs")
    findings = json.loads((tmp_path / "office-release" / "results.json").read_text())["findings"]
    assert findings["unmet_gates"] == []
    assert findings["votes"]["counted"] == 480
    assert [v["excluded"] for v in findings["voters"]].count("failed the attention checks") == 1
    assert len(findings["voters"]) == 12
    assert {"better": "effort-4@1", "worse": "effort-1@1"} in findings["claims"]


@pytest.mark.slow
def test_so_does_its_part_on_games(tmp_path, monkeypatch):
    monkeypatch.setattr("buildoff.rules.rounds.REVIEW_SECONDS", 0)
    assert "\nVerified arcade: 48 runs" in follow(GAMES, tmp_path, Player)
    findings = json.loads((tmp_path / "arcade-release" / "results.json").read_text())["findings"]
    assert (findings["unmet_gates"], findings["votes"]["counted"]) == ([], 144)
    assert {"better": "maker-3@1", "worse": "maker-1@1"} in findings["claims"]
