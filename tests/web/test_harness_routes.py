import pytest
from support.arenas import Builder, bearer, box, declare

from buildoff.arena import transcripts


@pytest.fixture
def agent(arena, visitor):
    system = declare(arena)
    client = visitor(headers=bearer(arena, system))
    client.run = Builder(arena, system, task="dragon")
    client.path = f"/api/v1/runs/{client.run.id}"
    return client


def add(agent, position, **entry):
    body = {"position": position, "entry": entry}
    return agent.post(f"{agent.path}/transcript", json=body).status_code


def test_a_transcript_only_grows_and_only_in_order(agent, monkeypatch):
    sent = [(1, "b"), (0, "a"), (0, "a"), (0, "changed"), (2, "c"), (1, "b")]
    assert [add(agent, n, text=text) for n, text in sent] == [409, 200, 200, 409, 409, 200]
    monkeypatch.setattr(transcripts, "MAX_TRANSCRIPT_BYTES", 100)
    assert add(agent, 2, text="c" * 70) == 413
    assert agent.get(f"{agent.path}/transcript").json()["entries"] == [{"text": "a"}, {"text": "b"}]
    assert agent.get(f"{agent.path}/transcript?start=9").json()["entries"] == []
    for body in (b"", b"[]", b'{"position": 2, "entry": {"n": NaN}}'):
        assert agent.post(f"{agent.path}/transcript", content=body).status_code == 422


def test_a_transcript_is_for_its_own_system_alone(arena, agent, client):
    add(agent, 0, text="Thinking aloud")
    agent.run.fill()
    agent.run.call("finish")
    rival = bearer(arena, declare(arena, "beta"))
    assert client.get(f"{agent.path}/transcript").status_code == 401
    assert client.get(f"{agent.path}/transcript", headers=rival).status_code == 404
    assert client.post(f"{agent.path}/heartbeat", headers=rival).status_code == 404
    assert client.get("/api/v1/runs", headers=rival).json()["runs"] == []
    client.post(f"/api/v1/builds/{agent.run.id}/reveal")
    for path in (f"/api/v1/builds/{agent.run.id}/record", f"/runs/{agent.run.id}"):
        public = client.get(path).text
        assert "alpha@1" in public
        assert "Thinking aloud" not in public


def test_an_offer_counts_challenges_and_names_none(agent):
    offer = agent.get("/api/v1/offer").json()
    assert offer["tasks"] == agent.get("/api/v1/tasks").json()["tasks"]
    assert (offer["challenges"], offer["contract"]["tool_set"]) == (6, "structured")


@pytest.mark.parametrize("way_out", ["resume", "abandon"])
def test_a_reported_outage_is_no_free_way_to_start_a_task_again(arena, client, way_out):
    system = declare(arena, "gamer")

    def post(path, body, key=None):
        headers = bearer(arena, system) | ({"Idempotency-Key": key} if key else {})
        return client.post(f"/api/v1/runs{path}", json=body, headers=headers).json()

    first = post("", {"task": "dragon"}, "one")["id"]
    post(f"/{first}/end", {"reason": "provider_error"})
    for body in ({"task": "dragon"}, {}):
        refusal = post("", body, "two")
        assert (refusal["code"], 'key "one"' in refusal["message"]) == ("run_stopped", True)
    assert post("", {"task": "lighthouse"})["termination"] is None
    assert post(f"/{first}/end", {"reason": "over_budget"})["termination"] == "provider_error"
    if way_out == "resume":
        assert post("", {}, "one")["id"] == first
        post(f"/{first}/calls", {"tool": "fill", "arguments": box()})
        post(f"/{first}/calls", {"tool": "finish"})
    ending = post(f"/{first}/end", {})["termination"]
    assert ending == ("finished" if way_out == "resume" else "abandoned")
    assert post("", {"task": "dragon"}, "two")["id"] != first
