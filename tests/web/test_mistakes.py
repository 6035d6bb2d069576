"""Mistakes that agents make over HTTP, and reading a long record."""

import pytest
from support.arenas import Builder, bearer, box, declare, finish_run


def test_a_misnamed_field_is_answered_with_the_fields_that_are_taken(arena, client):
    run = Builder(arena, declare(arena))
    headers = bearer(arena, run.system)
    sent = {"tool": "fill", "args": box()}
    answer = client.post(f"/api/v1/runs/{run.id}/calls", json=sent, headers=headers)
    assert "The body takes: tool, arguments, turn." in answer.json()["message"]
    answer = client.post("/api/v1/runs", json={"task_id": "dragon"}, headers=headers)
    assert "The body takes: task, " in answer.json()["message"]


@pytest.mark.parametrize("path", ["/api/v1/runs//calls", "/api/runs", "/api/v1/ballots/x/vote"])
def test_a_wrong_path_or_method_is_named_with_the_way_out(client, path):
    message = client.get(path).json()["message"]
    assert f"GET {path}" in message
    assert "/docs" in message


def test_a_public_record_can_be_read_past_its_first_page(arena, client):
    path = f"/api/v1/builds/{finish_run(arena, declare(arena))}"
    client.post(f"{path}/reveal")
    calls = client.get(f"{path}/record", params={"start": 1}).json()["calls"]
    assert [call["tool"] for call in calls] == ["finish"]
