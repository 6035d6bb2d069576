import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from support.arenas import Builder, bearer, box, declare, token_for
from support.commands import buildoff
from support.games import games_in
from support.harness import record_of
from support.servers import serving

CALLS = [
    ("fill", box(6)),
    ("fill", box(99)),
    ("fill", {"color": 7}),
    ("ellipsoid", {"center": [9, 9, 9], "radius": [3, 4, 5], "color": "blue"}),
    ("script", {"code": "import random\nplace([[random.randint(20, 60), 0, 0]], 'red')"}),
    ("line", {"from": [0, 0, 0], "to": [30, 30, 9], "color": "red"}),
    ("undo", {}),
    ("render", {"size": 128}),
    ("finish", {}),
]


@asynccontextmanager
async def connected(url, headers, **options):
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), **options) as client,
    ):
        yield client


async def build(connection, calls):
    async with connection as client:
        listed = [tool.name for tool in (await client.list_tools()).tools]
        run = json.loads((await client.call_tool("start_run", {"task": "dragon"})).content[0].text)
        results = [await client.call_tool(tool, {"run": run["id"], **a}) for tool, a in calls]
    return listed, run, results


def comparable(record):
    fields = ("tool", "arguments", "ok", "error", "result", "operations", "image_sha256", "turn")
    calls = [[call.get(field) for field in fields] for call in record["calls"]]
    return [record[name] for name in ("state_sha256", "replay_sha256", "lock", "counts")], calls


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("track", ["structured", "open"])
def test_the_official_client_gets_the_same_record_as_http(arena, client, track, mode):
    headers = bearer(arena, declare(arena, track=track))
    with serving(arena) as url:
        connection = connected(url, {**headers, "Host": "arena.example"}, mode=mode)
        listed, run, results = asyncio.run(build(connection, CALLS))
    twin = client.post("/api/v1/runs", json={"task": "dragon"}, headers=headers).json()["id"]
    for tool, arguments in CALLS:
        body = {"tool": tool, "arguments": arguments}
        client.post(f"/api/v1/runs/{twin}/calls", json=body, headers=headers)

    record = record_of(arena, run["id"])
    assert (record["termination"], len(record["replay_sha256"])) == ("finished", 64)
    assert comparable(record) == comparable(record_of(arena, twin))
    assert [result.is_error for result in results] == [not call["ok"] for call in record["calls"]]
    assert "[63, 63, 63]" in run["terms"]
    assert "dark_green" in run["terms"]
    is_open = track == "open"
    assert ("render" in listed, "script" in listed) == (is_open, is_open)
    assert any(part.type == "image" for result in results for part in result.content) == is_open


@pytest.mark.parametrize("where", ["--data", "--url"])
def test_stdio_reaches_a_folder_or_a_server(arena, where):
    token = token_for(arena, declare(arena, track="open"))
    with serving(arena) as url:
        place = url if where == "--url" else str(arena.settings.data)
        program = StdioServerParameters(
            command=sys.executable,
            args=["-m", "buildoff", "mcp", where, place],
            env={**os.environ, "BUILDOFF_TOKEN": token},
        )
        listed, run, results = asyncio.run(build(Client(program), [*CALLS[:2], *CALLS[-2:]]))
        assert buildoff("mcp", where, place, "--token", "bo_wrong").status == 2
    assert "start_run" in listed
    assert [result.is_error for result in results] == [False, True, False, False]
    assert results[2].content[1].mime_type == "image/png"
    assert record_of(arena, run["id"])["termination"] == "finished"


@pytest.fixture
def call(arena, client):
    headers = {**bearer(arena, declare(arena)), "Accept": "application/json, text/event-stream"}

    def send(tool, **arguments):
        params = {"name": tool, "arguments": arguments}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        answer = client.post("/mcp", json=body, headers=headers).json()
        return answer["result"]["structuredContent"]

    send.headers = headers
    return send


def test_a_run_is_managed_as_over_http(call):
    assert call("list_tasks")["challenges"] == 6
    run = call("start_run", idempotency_key="one")["id"]
    assert call("start_run", idempotency_key="one")["id"] == run
    for _ in range(2):
        assert call("fill", run=run, turn=3, idempotency_key="a", **box())["result"]["changed"] == 8
    assert call("report_usage", run=run, cost_usd=0.25)["usage"]["source"] == "self-reported"
    counts = call("get_run", run=run)["counts"]
    assert (counts["calls"], counts["retried"], counts["turns"]) == (1, 1, 3)
    assert call("end_run", run=run)["termination"] == "abandoned"
    assert call("finish", run=run)["code"] == "run_ended"


def test_refusals_are_tool_errors_that_name_the_problem(arena, call):
    others = Builder(arena, declare(arena, "beta")).id
    assert call("fill", run=others, **box())["code"] == "not_found"
    assert call("start_run", task="herons-catch")["code"] == "not_found"
    assert call("start_run", board="open")["code"] == "wrong_track"
    for arguments in ({}, {"run": 5}, {"run": "a\0b"}, {"run": "x", "turn": -1}):
        assert call("fill", **arguments)["code"] == "bad_input"
    assert call("report_usage", run=others, cost_usd=-1)["code"] == "bad_arguments"


def test_the_endpoint_has_the_apis_guards(client, call):
    assert client.post("/mcp", json={}).status_code == 401
    assert client.get("/mcp", headers=call.headers).status_code == 405
    elsewhere = {**call.headers, "Origin": "https://other.example"}
    assert client.post("/mcp", json={}, headers=elsewhere).status_code == 403
    headers = {**call.headers, "Content-Type": "application/json"}
    bodies = {b"": 422, b"[]": 400, b'{"id": NaN}': 422, b"[" * 999: 422, b" " * 2**22: 413}
    for body, status in bodies.items():
        assert client.post("/mcp", content=body, headers=headers).status_code == status


def test_an_agent_hands_in_a_game(arena, call):
    assert buildoff("rounds", "create", "jam", "--data", arena.settings.data).status == 0
    call.headers.update(bearer(arena, declare(arena, "maker", "open")))
    run = call("start_run", board="jam")
    assert ("hand_in_game" in run["terms"], "blocks" in run["terms"]) == (True, False)
    assert "HTML page" in call("hand_in_game", run=run["id"], html="A game.")["error"]
    assert call("hand_in_game", run=run["id"], html="<p>A game.")["termination"] == "finished"
    assert [game.system.name for game in games_in(arena)] == ["maker"]
