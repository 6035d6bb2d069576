"""The `rounds` commands, from a tree to an open round."""

import json

import pytest
from support.arenas import Builder, bearer, declare
from support.commands import buildoff
from support.games import Clock, games_in, harness_run, page, plain_tree, write_tree, zipped
from support.hosts import other_host

from buildoff.arena.endings import EndRequest, current_run
from buildoff.arena.usage import Usage, report_usage
from buildoff.rounds.games import bundle_of
from buildoff.rounds.uploads import hand_in
from buildoff.worker.jobs import Job, due_jobs, run_job

BALLOTS = "/api/v1/boards/jam/ballots"


@pytest.fixture
def rounds(arena):
    return lambda *words: buildoff("rounds", *words, "--data", arena.settings.data)


@pytest.fixture
def add(rounds, tmp_path):
    def add(files, *options, folder="tree", check="--no-check"):
        tree = write_tree(tmp_path / folder, files)
        return rounds("import", "jam", tree, check, *options, "--format", "json")

    return add


def test_importing_twice_changes_nothing_and_identical_files_are_stored_once(
    arena, add, rounds, tmp_path
):
    runs = harness_run("ant") | harness_run("bee", cost=2)
    before, first = arena.blobs.digests(), add(runs).json
    stored = arena.blobs.digests()
    # Two pages and two manifests, with one script, one library and one picture between them.
    assert len(stored - before) == 7
    write_tree(tmp_path, {"runs.zip": zipped({f"top/{name}": c for name, c in runs.items()})})
    again = rounds("import", "jam", tmp_path / "runs.zip", "--no-check", "--format", "json").json
    assert (first["added"], again["added"], again["unchanged"]) == (2, 0, 2)
    assert again["games"] == first["games"]
    assert arena.blobs.digests() == stored


def test_a_refused_import_adds_nothing(add, rounds):
    other_brief = harness_run("bee") | {"sky-race-bee-0001/workspace/TASK.md": "Another."}
    refused = add(harness_run("ant") | other_brief)
    assert (refused.status, "two different briefs" in refused.err) == (2, True)
    assert "There is no round" in rounds("show", "jam").err
    assert add({}, "--brief", "sky-race=Make it so.").json["added"] == 2
    assert add({}).json["unchanged"] == 2


@pytest.mark.parametrize("name", ["structured", "Open", "buildscape", "a/b"])
def test_a_round_cannot_take_a_default_board_s_name_or_an_unsafe_one(rounds, tmp_path, name):
    assert (
        rounds("import", name, write_tree(tmp_path / "t", plain_tree()), "--no-check").status == 2
    )


def test_a_task_without_a_brief_blocks_publishing_until_a_flag_gives_one(
    add, rounds, client, tmp_path
):
    bare = {"Space Race/ant.html": page(), "Space Race/bee.html": page()}
    assert "has no brief" in add(bare).json["warnings"][0]
    refused = rounds("publish", "jam")
    assert (refused.status, "space-race" in refused.err) == (2, True)
    write_tree(tmp_path, {"brief.txt": "Race in space.\r\n"})
    add(bare, "--brief-file", f"Space Race={tmp_path / 'brief.txt'}")
    assert rounds("publish", "jam").status == 0
    assert client.post(BALLOTS).json()["prompt"] == "Race in space."
    assert "under another brief" in add(bare, "--brief", "space-race=Swim.").err


def test_files_beside_a_game_and_a_workspace_s_notes_are_never_served(add, rounds, client):
    beside = plain_tree() | {"maze/ant.html": page("fetch('shared.js')"), "maze/shared.js": "1"}
    add(beside)
    add(harness_run("ant"), folder="runs")
    rounds("publish", "jam")
    single, _, run = (
        f"/play/{r['id']}/" for r in client.get("/api/v1/rounds/jam").json()["results"]
    )
    assert client.get(single).status_code == client.get(f"{run}src/main.js").status_code == 200
    private = ["TASK.md", "DESIGN.md", "notes.txt", "meta.json", ".env", "skills/tips/example.js"]
    paths = [run + name for name in (*private, "..%2Fresult.json", "%2E%2E/transcript.jsonl")]
    paths += [single + name for name in ("shared.js", "bee.html", "ant.html", "TASK.md")]
    assert {client.get(path).status_code for path in paths} == {404}


def test_a_game_that_names_its_maker_is_flagged_to_the_operator(add):
    signed = plain_tree() | {"maze/claude-x.html": page(body="<p>Made by Claude</p>")}
    [warning] = add(signed).json["warnings"]
    assert "maze/claude-x.html may name its maker" in warning


def test_without_a_browser_a_game_is_not_checked_and_an_empty_one_fails(add, rounds, monkeypatch):
    monkeypatch.setenv("BUILDOFF_CHROMIUM", "no-such-browser")
    games = add(plain_tree() | {"maze/cat.html": " \n"}, check="--check").json["games"]
    assert [game["status"] for game in games] == ["not checked", "not checked", "fail"]
    assert "BUILDOFF_CHROMIUM" in rounds("check", "jam").err


def test_publishing_says_what_the_gate_needs(add, rounds):
    add(plain_tree(["ant", "bee", "cat", "doe"], ["maze", "race"]))
    said = rounds("publish", "jam", "--format", "json").json
    # Each has 3 rivals on 2 tasks, so one voter can give it 6 of its 50 comparisons.
    assert (said["votes_needed"], said["voters_needed"]) == (101, 9)
    assert "101 more votes, from at least 9 voters" in rounds("publish", "jam").out


def test_a_round_with_nothing_to_compare_is_not_published(add, rounds, client):
    add(plain_tree(["ant"]))
    assert "nothing to compare" in rounds("publish", "jam").err
    assert client.get("/rounds/jam").status_code == 404


def test_entries_are_made_inactive_and_restored_and_a_round_closes(add, rounds, client, visitor):
    add(plain_tree())
    rounds("publish", "jam")
    ballot = client.post(BALLOTS).json()
    assert rounds("drop", "jam", "maze/ANT").status == 0
    assert client.post(BALLOTS).status_code == client.get(ballot["left"]["url"]).status_code == 404
    assert rounds("publish", "jam").status == 2
    assert rounds("restore", "jam", "ant").status == 0
    assert visitor().post(BALLOTS).status_code == 200
    assert rounds("close", "jam").status == 0
    assert "closed" in visitor().post(BALLOTS).json()["message"]
    assert "has no game" in rounds("drop", "jam", "nobody").err


def test_libraries_are_fetched_once_on_request_and_the_game_then_works_offline(
    arena, add, rounds, chromium
):
    served = {
        "/kit": ("/kit@2/build/kit.js",),
        "/kit@2/build/kit.js": 'export * from "./core.js"; import "/deep/root.js?v=1";',
        "/kit@2/build/core.js": "export const color = 'red';",
        "/deep/root.js?v=1": "window.rooted = true;",
        "/addons/paint.js": """import { color } from "kit";
            export const paint = (pen) => pen.fillText(color, 0, 50);""",
        "/late-1.js": "export {};",
    }
    with other_host(served) as cdn:
        imports = {"kit": f"{cdn.url}/kit", "kit/addons/": f"{cdn.url}/addons/"}
        game = f"""<!doctype html><script type=importmap>{json.dumps({"imports": imports})}</script>
            <h1>Loading</h1><canvas id=c></canvas><script type=module>
            import {{ paint }} from "kit/addons/paint.js";
            await import("{cdn.url}" + "/late-" + 1 + ".js");
            if (rooted) paint(c.getContext("2d"));</script>"""
        imported = add({"maze/TASK.md": "A maze.", "maze/ant.html": game}, check="--check").json
        assert imported["games"][0]["status"] == "fail"
        assert f"will not contact {cdn.name}" in imported["warnings"][-1]
        assert "--allow-host" in rounds("fetch", "jam").out
        assert cdn.connections == 0
        [row] = rounds("fetch", "jam", "--allow-host", cdn.name, "--format", "json").json["games"]
        assert sorted(cdn.requests) == sorted(served)
    assert (row["status"], row["build_check"]["surface"], row["outside"]) == ("pass", "canvas", [])
    assert row["build_check"]["errors"] == []
    assert add({}).json["added"] == 0
    [stored] = games_in(arena)
    assert bundle_of(arena, stored.artifact).manifest.digests() <= arena.blobs.digests()


def start_upload(arena, client, name="cat"):
    headers = bearer(arena, declare(arena, name, "open"))
    run = client.post("/api/v1/runs", json={"board": "jam", "task": "maze"}, headers=headers).json()
    return lambda body: client.post(f"/api/v1/runs/{run['id']}/game", content=body, headers=headers)


def test_an_agent_uploads_a_game_which_is_checked_in_the_background_and_waits(
    arena, add, rounds, client, chromium
):
    add({"maze/TASK.md": "A maze.", "maze/ant.html": ""})
    upload = start_upload(arena, client)
    game = zipped({"top/index.html": page(), "top/pad.bin": bytes(range(256)) * 10})
    receipt = upload(game).json()
    assert (receipt["termination"], receipt["files"]) == ("finished", 2)
    assert upload(game).json() == receipt
    assert upload(page()).status_code == 409
    assert client.get(f"/play/{receipt['id']}/").status_code == 404
    [job] = due_jobs(arena)
    assert job == Job("checks", job.board_id, "build checks")
    run_job(arena, job)
    assert due_jobs(arena) == []
    assert [(game.status, game.entry) for game in games_in(arena)][1] == ("pass", "waiting")
    rounds("publish", "jam")
    row = client.get("/api/v1/rounds/jam").json()["results"][1]
    assert (row["source"], row["entry"]) == (receipt["id"], "active")
    assert client.get(row["screenshots"][0]).headers["content-type"] == "image/jpeg"


def test_a_bad_upload_is_refused_and_leaves_the_run_open(arena, add, client):
    add(plain_tree())
    upload = start_upload(arena, client)
    bad = {
        "empty": b"",
        "neither": b'{"game": 1}',
        "index.html is UTF-16": zipped({"index.html": page().encode("utf-16")}),
        "whole zip": b"PK\x03\x04",
        "no index.html": zipped({"a.js": ""}),
        "leaves the archive": zipped({"../index.html": ""}),
        "key.js is a symbolic link": zipped({"index.html": ""}, {"key.js": "../../secret"}),
    }
    for problem, body in bad.items():
        assert (upload(body).status_code, problem in upload(body).json()["message"]) == (422, True)
    assert upload(bytes(65 * 2**20)).status_code == 413
    assert upload(page() + " " * 3_000_000).status_code == 200


def test_a_browser_that_will_not_start_is_noted_and_not_tried_for_ever(arena, add):
    add(plain_tree())
    arena.settings = arena.settings.model_copy(update={"chromium": "false"})
    run_job(arena, *due_jobs(arena))
    assert due_jobs(arena) == []
    checks = [game.build_check for game in games_in(arena)]
    assert {(check.status, "failed" in check.reason) for check in checks} == {("not checked", True)}


def test_an_agent_s_cost_is_self_reported_and_its_time_leaves_out_a_stop(
    arena, add, rounds, client
):
    add(plain_tree())
    clock, system = Clock(arena), declare(arena, "cat", "open")
    run = Builder(arena, system, key="one", board="jam").id
    clock.now += 30
    current_run(arena, run, system, EndRequest(reason="interrupted"))
    clock.now += 40_000
    Builder(arena, system, key="one", board="jam")
    clock.now += 12
    report_usage(arena, system, run, Usage(cost_usd=0.5))
    hand_in(arena, system, run, page().encode())
    rounds("publish", "jam")
    row = client.get("/api/v1/rounds/jam").json()["results"][-1]
    assert (row["duration_s"], row["cost_source"]) == (42, "self-reported")
    assert '$0.50 <small class="muted">self-reported' in client.get("/rounds/jam").text
