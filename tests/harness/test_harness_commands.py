import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from support.commands import buildoff
from support.harness import FILL, FINISH, all_runs, arguments, one_run, run
from support.providers import Say, turns

from buildoff.arena.systems import list_systems

EXAMPLE = Path(__file__).parents[2] / "examples" / "systems.toml"


def test_a_dry_run_needs_no_key_and_changes_nothing(arena):
    command = "run", "--systems", EXAMPLE, "--model", "openai:unheard-of", "--board", "open"
    options = "--runs", 3, "--tasks", "dragon,lighthouse", "--data", arena.settings.data
    planned = buildoff(*command, *options, "--dry-run", "--format", "json").json
    unknown, sonnet, scripts_only, free = (system["cost_usd"] for system in planned["systems"])
    assert (unknown, free, len(planned["runs"])) == (None, 0, 24)
    assert sonnet > scripts_only > 0
    assert "unknown" in buildoff(*command, *options, "--dry-run").out
    assert "Set OPENAI_API_KEY" in buildoff(*command, *options).err
    with arena.db.read() as tx:
        assert list_systems(tx) == []


def test_an_estimate_comes_from_the_systems_own_runs_once_it_has_some(arena, fake):
    made = one_run(arena, fake, "--price", "1,2")
    (system,) = run(arena, fake, "--runs", 4, "--dry-run").json["systems"]
    assert (system["done"], system["cost_usd"]) == (1, pytest.approx(3 * made["cost_usd"]))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--model", "gpt-5"], "PROVIDER:NAME"),
        (["--model", "openai:alpha"], "given twice"),
        (["--tasks", "dargon"], "Choose from: lighthouse, dragon"),
        (["--tools", "render"], 'no tool "render"'),
        (["--board", "nowhere"], "no board"),
        (["--thinking", "lots"], "use one of off, on, minimal"),
        (["--price", "3"], "INPUT,OUTPUT"),
        (["--price", "nan,1"], "price.input"),
        (["--max-cost", "0"], "max_cost"),
        (["--api-key-env", "sk-pasted-by-mistake"], "api_key_env"),
        (["--base-url", "http://me:sk-pasted-by-mistake@host/v1"], "credentials"),
        (["--token", "bo_1"], "--url"),
    ],
)
def test_bad_options_are_named_before_anything_runs(arena, fake, options, named):
    refused = run(arena, fake, *options)
    assert (refused.status, all_runs(arena)) == (2, [])
    assert named in refused.err
    assert "sk-pasted" not in refused.err


def test_an_operator_reads_a_run_its_transcript_and_its_live_view(arena, fake, client):
    look = Say(text="\x1b[2J[bold]Looking.", calls=[("render", {"size": 128})])
    fake.script = turns(FILL, look, FINISH)
    finished = run(arena, fake, "--board", "open")
    run_id, data = finished.runs[0]["id"], ("--data", arena.settings.data)
    assert run_id in buildoff("runs", "list", "--system", "alpha@1", *data).out
    for other in (["--running"], ["--board", "structured"]):
        assert buildoff("runs", "list", *other, *data, "--format", "json").json == {"runs": []}
    record = buildoff("runs", "show", run_id, *data, "--format", "json").json
    assert len(record["calls"]) == 3
    assert record["replay_sha256"] in buildoff("runs", "show", run_id, *data).out
    told = buildoff("runs", "transcript", run_id, *data).out
    assert r"[alpha] \x1b[2J[bold]Looking." in told
    assert "(a picture)" in told
    link = buildoff("runs", "watch", run_id, *data).out.strip()
    assert link in finished.err
    assert client.get(link).status_code == 200
    assert buildoff("runs", "watch", "run_none", *data).status == 2


def test_a_terminal_shows_turns_tokens_and_cost(arena, fake):
    ours, theirs = pty.openpty()
    options = arguments(arena, fake, "--price", "100,100", "--name", "[red]x")
    command = [sys.executable, "-m", "buildoff", *map(str, options)]
    environment, shown = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}, b""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment):
        os.close(theirs)
        with suppress(OSError):  # How Linux ends a terminal's output.
            while chunk := os.read(ours, 65_536):
                shown += chunk
    os.close(ours)
    last_frame = shown.decode().rpartition("1 of 1 runs done")[2]
    assert last_frame.split()[:3] == ["2", "2,200", "$0.22"]
    assert b"[red]x@1" in shown
