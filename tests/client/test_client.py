import os
import socket
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from support.arenas import box, declare, token_for
from support.harness import all_runs
from support.servers import serving

from buildoff import BadInput
from buildoff.client import Client, Unreachable, transport

EXAMPLE = Path(__file__).parents[2] / "examples" / "tower.py"


@pytest.fixture
def url(arena):
    with serving(arena) as address:
        yield address


@pytest.fixture
def agent(arena, url):
    with Client(url, token_for(arena, declare(arena, track="open"))) as client:
        yield client


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(transport, "sleep", waited.append)
    return waited


def test_the_example_agent_finishes_a_run(arena, url):
    environment = {**os.environ, "BUILDOFF_TOKEN": token_for(arena, declare(arena))}
    printed = subprocess.check_output([sys.executable, EXAMPLE, url], env=environment, text=True)
    (run,) = all_runs(arena)
    assert printed.split()[-2:] == [run["id"], "finished"]
    assert printed.count("changed") == 6


def test_a_run_from_start_to_record(agent):
    run = agent.start(agent.tasks()[0].id, seed=7)
    assert (run.seed, run.contract.space.size) == (7, (64, 64, 64))
    assert agent.call(run.id, "fill", box(99)).code == "out_of_bounds"
    assert agent.call(run.id, "fill", box()).result["blocks"] == 8
    assert agent.call(run.id, "render", {"size": 128}).images[0].content.startswith(b"\x89PNG")
    agent.report_usage(run.id, input_tokens=10, cost_usd=0.5)
    assert agent.end(run.id) == "abandoned"
    assert agent.record(run.id)["counts"]["calls"] == 3
    assert agent.runs()[0].usage == {"input_tokens": 10, "cost_usd": 0.5}
    with pytest.raises(BadInput) as refusal:
        agent.call(run.id, "finish")
    assert (refusal.value.status, refusal.value.code) == (409, "run_ended")


def test_a_lost_answer_is_asked_for_again_and_applies_once(arena, agent, waits, monkeypatch):
    send, sent = httpx2.Client.send, []

    def lose_every_other(http, request, **options):
        sent.append(send(http, request, **options))
        if len(sent) % 2:
            raise httpx2.ReadError("The connection broke.")
        return sent[-1]

    monkeypatch.setattr(httpx2.Client, "send", lose_every_other)
    run = agent.start()
    assert agent.call(run.id, "fill", box()).result["changed"] == 8
    assert agent.call(run.id, "finish").termination == "finished"
    assert [(made["calls"], made["termination"]) for made in all_runs(arena)] == [(2, "finished")]
    assert len(waits) == 3


def test_a_busy_arena_is_waited_for_and_a_refusal_is_not(agent, waits, monkeypatch):
    answers = [
        httpx2.Response(503),
        httpx2.Response(429, headers={"Retry-After": "7"}),
        httpx2.Response(429, json={"code": "too_many_runs", "message": "End one."}),
    ]
    monkeypatch.setattr(httpx2.Client, "send", lambda *_, **__: answers.pop(0))
    with pytest.raises(BadInput, match="End one"):
        agent.start()
    assert waits[1:] == [7]


def test_a_wrong_address_or_token_is_named(url, waits):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        silent = Client(f"http://127.0.0.1:{closed.getsockname()[1]}", "bo_secret", retries=2)
        with silent, pytest.raises(Unreachable, match="cannot be reached"):
            silent.start()
    assert len(waits) == 2
    with Client(f"{url}/api/v1/", "bo_wrong") as wrong, pytest.raises(BadInput, match="unknown"):
        wrong.start()
    with pytest.raises(BadInput, match="scheme"):
        Client("arena.example", "bo_secret")


def test_a_long_transcript_comes_back_whole(agent):
    run = agent.start()
    entries = [{"text": letter * 3 * 2**20} for letter in "abcd"] + [{"text": "\0é"}]
    for position, entry in enumerate(entries):
        agent.add_to_transcript(run.id, position, entry)
    assert agent.transport.request("GET", f"/runs/{run.id}/transcript")["next_start"] == 3
    assert agent.transcript(run.id) == entries
