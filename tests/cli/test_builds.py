import io

import numpy as np
import pytest
from PIL import Image
from support.arenas import declare, finish_run, makers, vote_once, voter
from support.commands import buildoff

from buildoff.arena.downloads import DOWNLOADS
from buildoff.voxel.build import Build
from buildoff.voxel.formats import decode_build, write_build


def save(path, height):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_build(Build(np.ones((2, height, 3), np.uint8), np.array([[200, 0, 0]], np.uint8)), path)


@pytest.fixture
def tree(tmp_path):
    task = tmp_path / "tree" / "Tall château"
    save(task / "gpt-4.1.vox", 2)
    save(task / "other.SCHEM", 3)
    save(task / "third" / "first try.json", 4)
    (task / "Task.md").write_text("Build a castle.\r\n", encoding="utf-8-sig")
    (task / "._other.vox").write_bytes(b"left by a Mac")
    return task.parent


@pytest.fixture
def run(arena, tree):
    options = ("--data", arena.settings.data, "--format", "json")
    return lambda *more, board="contest": buildoff("builds", "import", board, tree, *more, *options)


def test_imported_builds_are_voted_on_blind_on_a_board_that_says_so(arena, client, run):
    assert (run().json["added"], run().json["already_there"]) == (3, 3)
    seen = {makers(arena, vote_once(arena, voter(arena), board="contest")) for _ in range(3)}
    assert {name for pair in seen for name in pair} == {"gpt-4.1", "other", "third"}
    assert client.post("/api/v1/boards/contest/ballots").json()["prompt"] == "Build a castle."
    assert "made elsewhere and imported" in client.get("/boards/contest").text
    build_id = client.get("/gallery").text.split('href="/runs/')[1].split('"')[0]
    page = client.post(f"/runs/{build_id}/reveal").text
    assert "no replay" in page
    assert client.get(f"/api/v1/builds/{build_id}/files/replay.gif").status_code == 404


def test_one_bad_file_adds_nothing(client, run, tree):
    (tree / "Tall château" / "zeta.vox").write_bytes(b"VOX ")
    assert "zeta.vox" in run().err
    assert client.get("/api/v1/boards/contest").status_code == 404


def test_a_task_needs_one_brief(run, tree):
    save(tree / "hut" / "other.vox", 1)
    assert "hut has no brief" in run().err
    assert run("--brief", "hut=A hut = a home.").json["added"] == 4
    assert "another brief" in run("--brief", "hut=A barn.").err


def test_a_controlled_board_takes_no_imports(run):
    assert "not a board of imported builds" in run(board="structured").err


def test_a_run_s_page_offers_every_format(arena, client):
    run_id = finish_run(arena, declare(arena), side=3)
    page = client.get(f"/runs/{run_id}").text
    assert all(f"/files/{name}" in page for name in DOWNLOADS)

    def fetch(name):
        return client.get(f"/api/v1/builds/{run_id}/files/{name}")

    for name in ("build.vox", "build.schem", "build.json"):
        assert decode_build(fetch(name).content, name).build.blocks == 27
    assert "block" in fetch("build.schem").headers["Buildoff-Notes"]
    assert Image.open(io.BytesIO(fetch("replay.webp").content)).format == "WEBP"
