"""Whatever was acknowledged survives `kill -9`. `--postgres` runs this on PostgreSQL."""

import random
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from subprocess import DEVNULL

import httpx2
import pytest
from sqlalchemy import select
from support.arenas import bearer, box, field_of
from support.servers import wait_for
from support.services import use

from buildoff.operations.doctor import examine
from buildoff.store.tables import calls, runs, votes
from buildoff.web.server import listen

KILLS = 20
VOTERS, AGENTS = 12, 4


class Load:
    """Voters and agents who repeat a request until it is answered, as real ones do."""

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}/api/v1"
        self.stop = threading.Event()
        self.votes, self.unsure_votes, self.calls = {}, {}, {}
        self.cut_off = []

    def post(self, client, path, body, key=None):
        """The answer, and whether an earlier attempt may have got through."""
        headers = {"Idempotency-Key": key} if key else {}
        for attempt in range(1_200):
            try:
                return client.post(self.url + path, json=body, headers=headers), attempt > 0
            except httpx2.TransportError as error:
                if not isinstance(error, httpx2.ConnectError):
                    self.cut_off.append(path)
                time.sleep(0.1)
        raise AssertionError("The server never came back.")

    def vote(self):
        with httpx2.Client(timeout=60) as client:
            while not self.stop.is_set():
                client.cookies.clear()
                ballot = self.post(client, "/boards/structured/ballots", {})[0].json()["id"]
                choice = random.choice(["left", "right", "tie"])
                answer, repeated = self.post(client, f"/ballots/{ballot}/vote", {"choice": choice})
                if answer.status_code == 200:
                    self.votes[ballot] = choice
                else:
                    assert (repeated, answer.json()["code"]) == (True, "already_voted")
                    self.unsure_votes[ballot] = choice

    def build(self, name, token):
        with httpx2.Client(timeout=60, headers=token) as client:
            for number in count():
                if self.stop.is_set():
                    return
                run = self.post(client, "/runs", {}, f"{name}-{number}")[0].json()["id"]
                steps = [{"tool": "fill", "arguments": box(side)} for side in range(2, 7)]
                for position, call in enumerate([*steps, {"tool": "finish", "arguments": {}}]):
                    answer, _ = self.post(client, f"/runs/{run}/calls", call, str(position))
                    assert answer.json()["ok"]
                    self.calls[run, position] = call["arguments"]

    def has_gone_past(self, votes_then, calls_then):
        return len(self.votes) > votes_then + 10 and len(self.calls) > calls_then + 3


@pytest.mark.slow
def test_twenty_kills_under_load_lose_nothing_and_repeat_nothing(arena, monkeypatch):
    tokens = [bearer(arena, system) for system in field_of(arena, map(str, range(AGENTS)))]
    arena.db.close()  # So that each start has to recover the log by itself.
    use(monkeypatch, data=arena.settings.data, rate_limit="1000000/minute")
    with listen("127.0.0.1", 0) as probe:
        port = probe.getsockname()[1]
    load, rng = Load(port), random.Random(0)
    command = [sys.executable, "-m", "buildoff", "serve", "--port", str(port)]
    with ThreadPoolExecutor(VOTERS + AGENTS) as pool:
        clients = [pool.submit(load.vote) for _ in range(VOTERS)]
        clients += [pool.submit(load.build, *agent) for agent in enumerate(tokens)]
        try:
            for life in range(KILLS + 1):
                with subprocess.Popen(command, stdout=DEVNULL, stderr=DEVNULL) as server:
                    try:
                        then = len(load.votes), len(load.calls)
                        wait_for(lambda then=then: load.has_gone_past(*then), seconds=120)
                        time.sleep(rng.random() / 4)
                        if life == KILLS:
                            load.stop.set()
                            for client in clients:
                                client.result(timeout=120)
                    finally:
                        server.kill()
        finally:
            load.stop.set()

    with arena.db.read() as tx:
        cast = tx.execute(select(votes.c.ballot_id, votes.c.choice)).all()
        keyed = select(runs.c.public_id, calls.c.position, calls.c.arguments).join(calls)
        logged = tx.execute(keyed.where(runs.c.idempotency_key.is_not(None))).all()
    assert len(load.cut_off) >= KILLS, "the kills must catch requests in flight"
    assert Counter(map(tuple, cast)) == Counter([*load.votes.items(), *load.unsure_votes.items()])
    assert len(logged) == len(load.calls)
    assert {(run, position): arguments for run, position, arguments in logged} == load.calls
    assert examine(arena.settings).problems == []
    print(f"{len(cast)} votes, {len(logged)} calls, {len(load.cut_off)} requests cut off")
