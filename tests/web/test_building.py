import json

import pytest
from support.arenas import bearer, box, declare


@pytest.fixture
def agent(arena, visitor):
    return visitor(headers=bearer(arena, declare(arena)))


@pytest.fixture
def calls(agent):
    return f"/api/v1/runs/{agent.post('/api/v1/runs', json={}).json()['id']}/calls"


def test_an_agent_starts_builds_finishes_and_reads_its_record(agent):
    run = agent.post("/api/v1/runs", json={"task": "dragon"}).json()
    assert "dragon" in run["task"]["prompt"]
    assert {"fill", "finish"} <= {tool["name"] for tool in run["tools"]}
    path = f"/api/v1/runs/{run['id']}"
    for _ in range(2):
        call = {"tool": "fill", "arguments": box(4)}
        answer = agent.post(f"{path}/calls", json=call, headers={"Idempotency-Key": "1"}).json()
        assert answer["remaining"]["actions"] == run["contract"]["budgets"]["actions"] - 1
    assert agent.post(f"{path}/calls", json={"tool": "finish", "arguments": {}}).json()["ok"]
    record = agent.get(path).json()
    assert (record["termination"], record["diagnostics"]["blocks"]) == ("finished", 64)
    assert len(record["state_sha256"]) == len(record["replay_sha256"]) == 64
    late = agent.post(f"{path}/calls", json={"tool": "fill", "arguments": box()})
    assert (late.status_code, late.json()["code"]) == (409, "run_ended")


def test_only_public_tasks_are_listed(client):
    listed = [task["id"] for task in client.get("/api/v1/tasks").json()["tasks"]]
    assert listed == ["lighthouse", "dragon", "village-square", "sailing-ship"]


def test_a_run_is_its_system_s_alone(arena, visitor, client, calls):
    rival = visitor(headers=bearer(arena, declare(arena, "rival")))
    for stranger, status in ((client, 401), (rival, 404)):
        assert stranger.post(calls, json={"tool": "finish"}).status_code == status
        assert stranger.get(calls.removesuffix("/calls")).status_code == status


def test_a_system_stays_on_its_track(agent):
    assert agent.post("/api/v1/runs", json={"board": "open"}).json()["code"] == "wrong_track"


@pytest.mark.parametrize("arguments", [None, [], "text", {"from": "here"}, {"nul": "\0"}])
def test_bad_arguments_are_a_rejected_call_in_the_record(agent, calls, arguments):
    answer = agent.post(calls, json={"tool": "fill", "arguments": arguments})
    assert (answer.status_code, answer.json()["ok"]) == (200, False)
    assert agent.get(calls.removesuffix("/calls")).json()["calls"][0]["arguments"] == arguments


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("{", 422, "not valid JSON"),
        ('{"tool": "fill", "arguments": {"x": NaN}}', 422, "not valid JSON"),
        ('{"tool": "fill", "arguments": {"x": 1e999}}', 422, "number"),
        ('{"tool": "\\ud800"}', 422, "not valid JSON"),
        ("[" * 5000, 422, "recursion"),
        ('{"tool": "fill", "args": {}}', 422, "args"),
        (json.dumps({"tool": "x" * 3_000_000}), 413, "bytes at most"),
    ],
    ids=range(7),
)
def test_a_bad_body_is_refused_with_its_cause(agent, calls, body, status, cause):
    answer = agent.post(calls, content=body)
    assert answer.status_code == status
    assert answer.json().keys() == {"code", "message"}
    assert cause in answer.json()["message"]


def test_a_body_without_a_length_is_limited_too(agent, calls):
    assert agent.post(calls, content=iter([b" " * 2**20] * 3)).status_code == 413
