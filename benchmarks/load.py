"""Drives real servers on loopback: dealing and voting against a bare endpoint, and at scale.

python benchmarks/load.py rate     # 200 voters at once, against one insert a request
python benchmarks/load.py scale    # a million votes against a thousand, and during a refresh

With `--postgres URL`, in scratch databases on that server. Linux only. Every vote is simulated.
CPU time is the web process's alone: it leaves out PostgreSQL's and the background fits'.
"""

import argparse
import asyncio
import json
import os
import random
import secrets
import tempfile
import time
from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

from bare import listening
from itsdangerous import TimestampSigner
from load_client import Client, Tally, listener_of, together
from load_field import BOARD, Field, fill
from sqlalchemy import delete, make_url

from buildoff.arena.boards import get_board
from buildoff.arena.core import Arena
from buildoff.arena.views import refresh_view
from buildoff.arena.voters import voter_for
from buildoff.assembly import open_arena
from buildoff.settings import Settings
from buildoff.store.tables import standings

VOTERS = 200
REGULAR = "a regular voter"
USUAL = Field(systems=20, tasks=20, votes=1_000)
FEW, MANY = Field(200, 100, 1_000), Field(200, 100, 1_000_000)
FIELDS = USUAL, FEW, MANY
LONGEST_REFRESH_SECONDS = 180


class Voter(Client):
    ballot: str | None = None

    async def deal(self, tally: Tally) -> None:
        answer = await self.ask(tally, "POST", f"/api/v1/boards/{BOARD}/ballots")
        self.ballot = json.loads(answer).get("id")

    async def vote(self, tally: Tally) -> None:
        body = {"choice": random.choice(["left", "right"])}
        await self.ask(tally, "POST", f"/api/v1/ballots/{self.ballot}/vote", body)

    async def insert(self, tally: Tally) -> None:
        await self.ask(tally, "POST", "/insert", {"choice": "left"})


@dataclass(frozen=True)
class Served:
    arena: Arena
    port: int
    token: str

    def regular(self) -> Voter:
        """With the cookie that the server would have given this voter."""
        session = b64encode(json.dumps({"voter": REGULAR}).encode())
        signed = TimestampSigner(self.arena.keyed_hash("cookies")).sign(session).decode()
        name = f"buildoff_{self.arena.keyed_hash('cookie name')[:8]}"
        return Voter(self.port, {"cookie": f"{name}={signed}"}, alone=True)

    async def finish_a_run(self, tally: Tally) -> None:
        agent = Client(self.port, {"authorization": f"Bearer {self.token}"}, alone=True)
        run = json.loads(await agent.ask(Tally(), "POST", "/api/v1/runs", {"task": "task-0"}))
        calls, box = f"/api/v1/runs/{run['id']}/calls", {"from": [0, 0, 0], "to": [3, 3, 3]}
        await agent.ask(
            Tally(), "POST", calls, {"tool": "fill", "arguments": {**box, "color": "red"}}
        )
        await agent.ask(tally, "POST", calls, {"tool": "finish"})
        agent.close()


@contextmanager
def scratch_database(server: str | None) -> Iterator[str | None]:
    if server is None:
        yield None
        return
    import psycopg

    name = f"load_{secrets.token_hex(8)}"
    with psycopg.connect(server, autocommit=True) as admin:
        if admin.execute("SHOW fsync").fetchone() != ("on",):
            raise SystemExit("This PostgreSQL does not wait for the disk. Turn its fsync on.")
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def serving(field: Field, postgres: str | None) -> Iterator[Served]:
    with tempfile.TemporaryDirectory() as folder, scratch_database(postgres) as url:
        ours = {name: "" for name in os.environ if name.startswith("BUILDOFF_")}
        ours |= {"BUILDOFF_DATA": folder, "BUILDOFF_DATABASE_URL": url or ""}
        # Every voter here has the same address. The limiter still counts each request.
        ours["BUILDOFF_RATE_LIMIT"] = "10000000/minute"
        with mock.patch.dict(os.environ, ours), open_arena(Settings()) as arena:
            history = 3_000 if field.votes > 3_000 else 3
            token = fill(arena, field, voter_for(arena, REGULAR, "").hash, history)
            with arena.db.read() as tx:
                board = get_board(tx, BOARD)
            refresh_view(arena, board.id, "standings")
            with listening("-m", "buildoff", "serve", "--port") as port:
                yield Served(arena, port, token)


async def rate(options: argparse.Namespace) -> None:
    """The three take turns, so that a busy machine slows each alike."""
    with ExitStack() as stack:
        served = stack.enter_context(serving(USUAL, options.postgres))
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        store = stack.enter_context(scratch_database(options.postgres)) or Path(folder, "bare.db")
        script = "load_bare_postgres.py" if options.postgres else "bare.py"
        bare = stack.enter_context(listening(Path(__file__).with_name(script), store))
        voters, inserters = ([Voter(port) for _ in range(VOTERS)] for port in (served.port, bare))
        steps = {
            "bare insert": (listener_of(bare), inserters, Voter.insert),
            "ballot": (listener_of(served.port), voters, Voter.deal),
            "vote": (listener_of(served.port), voters, Voter.vote),
        }
        tallies = {name: Tally() for name in steps}
        for lap in range(-2, options.laps):
            for name, step in steps.items():
                await together(tallies[name] if lap >= 0 else Tally(), *step)
    floor = tallies["bare insert"]
    print(f"{VOTERS} voters at once, {options.laps * VOTERS:,} requests of each kind; {USUAL}")
    print(f"{'':12}{'a second':>10}{'of bare':>9}{'CPU ms':>8}{'of bare':>9}{'p99 ms':>8}  errors")
    for name, one in tallies.items():
        speeds = f"{one.rate:10,.0f}{one.rate / floor.rate:9.2f}"
        costs = f"{one.cpu_ms:8.2f}{one.cpu_ms / floor.cpu_ms:9.2f}"
        print(f"{name:12}{speeds}{costs}{one.ms(0.99):8.0f}{one.errors:8}")


async def one_lap(served: Served, regular: Voter, tallies: dict[str, Tally]) -> None:
    newcomer = Voter(served.port, alone=True)
    await newcomer.ask(Tally(), "GET", "/healthz")
    await newcomer.deal(tallies["ballot"])
    await newcomer.vote(tallies["vote"])
    await regular.deal(tallies["ballot, regular voter"])
    await regular.vote(tallies["vote, regular voter"])
    await served.finish_a_run(tallies["finish a run"])
    await newcomer.deal(tallies["ballot after that"])
    newcomer.close()


async def scale(options: argparse.Namespace) -> None:
    with ExitStack() as stack:
        fields = {one: stack.enter_context(serving(one, options.postgres)) for one in FIELDS}
        tallies: dict[Field, Any] = {field: defaultdict(Tally) for field in fields}
        clients = {field: served.regular() for field, served in fields.items()}
        # Pages come first: on a small board, one that follows a vote would include a fit.
        for _ in range(options.laps * 5):
            for field, client in clients.items():
                await client.ask(tallies[field]["board page"], "GET", f"/boards/{BOARD}")
        for _ in range(options.laps * 5):
            for field, served in fields.items():
                await one_lap(served, clients[field], tallies[field])
        for letter, field in zip("ABC", FIELDS, strict=True):
            print(f"{letter}: {field}")
        print_costs("Median ms", Tally.ms, tallies)
        print_costs("Median CPU ms", Tally.median_cpu_ms, tallies)
        await during_a_refresh(fields[MANY])


def print_costs(
    title: str, cost: Callable[[Tally], float], tallies: dict[Field, dict[str, Tally]]
) -> None:
    columns = "A", "B", "C", "C/A", "C/B", "errors"
    print(f"{title:24}" + "".join(f"{name:>8}" for name in columns))
    for name in tallies[MANY]:
        a, b, c = (cost(tallies[field][name]) for field in FIELDS)
        errors = sum(tallies[field][name].errors for field in FIELDS)
        print(f"{name:24}" + "".join(f"{x:8.2f}" for x in (a, b, c, c / a, c / b)) + f"{errors:8}")


async def during_a_refresh(served: Served) -> None:
    """Without their cached copy, the standings are due at once."""
    arena, voter, tally = served.arena, Voter(served.port), Tally()
    with arena.db.write() as tx:
        tx.execute(delete(standings).where(standings.c.view == "standings"))
    started, done = time.monotonic(), False
    while not done and time.monotonic() < started + LONGEST_REFRESH_SECONDS:
        for _ in range(20):
            await voter.deal(tally)
            await voter.vote(tally)
        with arena.db.read() as tx:
            done = bool(tx.scalar(standings.select().where(standings.c.view == "standings")))
    print(
        f"During a refresh of {time.monotonic() - started:.1f} s: {len(tally.latencies):,} ballots "
        f"and votes, median {tally.ms():.1f} ms, p99 {tally.ms(0.99):.0f} ms, "
        f"longest {tally.ms(1):.0f} ms, {tally.errors} errors."
    )
    if not done:
        raise SystemExit("The refresh had not ended. It gives way to all else on a busy machine.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["rate", "scale"])
    parser.add_argument("--postgres", metavar="URL", help="a PostgreSQL server on loopback")
    parser.add_argument("--laps", type=int, default=25, choices=range(1, 201), metavar="N")
    options = parser.parse_args()
    random.seed(0)
    asyncio.run({"rate": rate, "scale": scale}[options.measure](options))
