import socket
import subprocess
import sys

import httpx2
import pytest
from support.arenas import field_of, vote_once, voter
from support.commands import buildoff
from support.servers import serving_command, wait_for

ADD = ("systems", "add", "alpha", "--model", "m", "--harness", "h", "--track", "structured")


@pytest.fixture
def run(arena):
    return lambda *words: buildoff(*words, "--data", arena.settings.data, "--format", "json")


def test_a_system_gets_a_token_that_works_until_it_is_revoked(run, client):
    added = run(*ADD).json
    assert added["system"] == run("systems", "list").json["systems"][0]["system"] == "alpha@1"
    headers = {"Authorization": f"Bearer {added['token']}"}
    assert client.post("/api/v1/runs", headers=headers).status_code == 200
    assert run("systems", "token", "alpha@1").json["token"] != added["token"]
    assert run("systems", "revoke", "alpha@1").json["revoked"] == 2
    assert client.post("/api/v1/runs", headers=headers).status_code == 401


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((*ADD[:-1], "closed"), "track"),
        (("systems", "add", "a@1", *ADD[3:]), "'@'"),
        (("systems", "token", "nobody@1"), "no system"),
        (("boards", "show", "caf\udce9"), "UTF-8"),
        (("tasks", "add", "missing.toml"), "missing.toml"),
        (("boards", "add", "open", "--track", "open"), "already a board"),
        (("boards", "set", "open", "--size", "513"), "512"),
        (("boards", "set", "open", "--budget", "turn=5"), "turn"),
        (("votes", "export", "none", "-o", "votes.csv"), "structured, open"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(run, words, cause):
    finished = run(*words)
    assert finished.status == 2
    assert cause in finished.err


def test_a_pack_saved_on_windows_is_read(run, tmp_path):
    pack = 'name = "mine"\n[[tasks]]\nid = "café"\nprompt = """One\ntwo"""\n'
    file = tmp_path / "pack.toml"
    file.write_text(pack.replace("café", "cafe"), encoding="utf-8-sig", newline="\r\n")
    assert run("tasks", "add", file).json["tasks"] == ["cafe"]
    file.write_text(pack)
    assert "tasks[0].id" in run("tasks", "add", file).err
    assert run("tasks", "retire", "mine").json["retired"] == 1
    assert run("tasks", "list").json["tasks"][-1]["dealt"] is False


def test_changing_a_contract_keeps_the_old_board_and_the_other_terms(run, arena):
    field_of(arena)
    assert run("boards", "set", "structured", "--budget", "turns=7").json["earlier_board"]
    changed = run("boards", "set", "structured", "--size", "256", "--colors", "RGB").json
    assert changed["earlier_board"] is None
    budgets = changed["contract"]["budgets"]
    assert (budgets["turns"], budgets["total_blocks"]) == (7, 4_000_000)
    assert len(run("boards", "show", "structured-1").json["ratings"]) == 2


@pytest.mark.parametrize("name", ["votes.csv", "votes.parquet"])
def test_an_export_rates_as_its_board(run, arena, tmp_path, name):
    field_of(arena, ["=alpha", "007"], ["dragon", "lighthouse"])
    for number in range(9):
        vote_once(arena, voter(arena, number), prefer="007" if number % 3 else None)
    assert run("votes", "export", "structured", "-o", tmp_path / name).json["rows"] == 9
    results = (
        buildoff("rate", tmp_path / name, "--format", "json"),
        run("boards", "show", "structured"),
    )
    fields = ("system", "rating", "low", "high")
    from_file, on_board = ([[r[f] for f in fields] for r in x.json["ratings"]] for x in results)
    assert from_file == on_board


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        finished = buildoff("serve", "--data", tmp_path, "--port", busy.getsockname()[1])
    assert (finished.status, "another --port" in finished.err) == (2, True)


def test_an_empty_server_says_what_to_do_and_its_jobs_work_out_the_evidence(arena):
    with serving_command("serve", "--data", arena.settings.data) as (url, process):
        assert "nothing to vote on" in process.stdout.readline()
        field_of(arena)
        for number in range(6):
            vote_once(arena, voter(arena, number), choice="left")
        assert wait_for(lambda: "<svg" in httpx2.get(f"{url}/boards/structured/evidence").text)


def test_help_imports_no_numerical_database_or_web_library():
    command = [sys.executable, "-X", "importtime", "-m", "buildoff", "--help"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in report.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "polars", "scipy", "sqlalchemy", "starlette", "pydantic"}
