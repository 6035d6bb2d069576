import os
import resource
import socket
import subprocess
import sys

import httpx2
import pytest
from fastapi.testclient import TestClient
from support.arenas import bearer, board_named, box, field_of, finish_run
from support.contents import votes_held
from support.servers import serving_command
from support.services import database_down, scratch_bucket

from buildoff.arena.views import read_view
from buildoff.assembly import open_arena
from buildoff.errors import Unavailable
from buildoff.operations.doctor import examine
from buildoff.settings import Settings
from buildoff.web.app import create_app

BALLOTS = "/api/v1/boards/structured/ballots"


def refusal(response):
    assert (response.status_code, response.json()["code"]) == (503, "unavailable")
    assert response.headers["retry-after"]
    return response.json()["message"]


def vote(client, ballot):
    return client.post(f"/api/v1/ballots/{ballot}/vote", json={"choice": "left"})


@pytest.mark.skipif(sys.platform != "linux", reason="It sets another process's limits.")
def test_a_server_that_cannot_write_says_so_and_recovers(tmp_path):
    with open_arena(tmp_path) as arena:
        alpha, _ = field_of(arena)
        read_view(arena, board_named(arena), "standings")
        finish_run(arena, alpha)
        token = bearer(arena, alpha)
    with (
        serving_command("serve", "--data", tmp_path, stderr=subprocess.DEVNULL) as (url, server),
        httpx2.Client(base_url=url, headers=token, timeout=60) as client,
    ):
        ballot = client.post(BALLOTS).json()["id"]
        calls = f"/api/v1/runs/{client.post('/api/v1/runs', json={}).json()['id']}/calls"
        assert client.post(calls, json={"tool": "fill", "arguments": box(9)}).json()["ok"]
        _, most = room = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, most))
        assert "disk is full" in refusal(vote(client, ballot))
        assert "disk" in refusal(client.post(calls, json={"tool": "fill", "arguments": box(12)}))
        assert "cannot be stored" in refusal(client.post(calls, json={"tool": "finish"}))
        assert client.get("/boards/structured").status_code == 200
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, room)
        assert vote(client, ballot).status_code == 200
        assert client.post(calls, json={"tool": "finish"}).json()["ok"]
        record = client.get(calls.removesuffix("/calls")).json()
    assert record["diagnostics"]["blocks"] == 9**3
    with open_arena(tmp_path) as arena:
        assert votes_held(arena) == [ballot]
        assert examine(arena.settings).problems == []


@pytest.mark.services
def test_a_lost_database_gives_503_and_the_server_recovers(tmp_path, postgres):
    with open_arena(Settings(data=tmp_path, database_url=postgres)) as arena:
        field_of(arena)
        client = TestClient(create_app(arena, jobs=False))
        ballot = client.post(BALLOTS).json()["id"]
        with database_down(postgres):
            for answer in (vote(client, ballot), client.get("/healthz"), client.post(BALLOTS)):
                assert refusal(answer) == "The database cannot be reached. Try again shortly."
            page = client.get("/boards/structured", headers={"Accept": "text/html"})
            assert (page.status_code, "cannot be reached" in page.text) == (503, True)
            assert "buildoff_database_up 0.0" in client.get("/metrics").text
        assert vote(client, ballot).status_code == 200
        assert votes_held(arena) == [ballot]


@pytest.mark.services
def test_a_bucket_that_refuses_or_is_away_is_an_outage(tmp_path, monkeypatch):
    settings = Settings(data=tmp_path, blob_url=scratch_bucket())
    open_arena(settings).db.close()
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", os.environ["AWS_SECRET_ACCESS_KEY"] + "-mistyped")
    with pytest.raises(Unavailable, match="blob storage"):
        open_arena(settings)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(Unavailable, match="blob storage"):
            open_arena(settings)
