"""Two web processes that share PostgreSQL, S3 and Redis, and no folder."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import count, cycle

import httpx2
import pytest
from sqlalchemy import func, select
from support.arenas import bearer, box, declare, field_of, finish_run, makers
from support.contents import votes_held
from support.servers import serving_command
from support.services import scratch_bucket, scratch_database, service, use

from buildoff.arena.ballots import IS_OPEN, get_ballot
from buildoff.arena.core import Arena
from buildoff.assembly import open_arena
from buildoff.league.lots import Founding, found_lot
from buildoff.operations.doctor import examine
from buildoff.store.tables import ballots, duel_votes, duels, pairs

pytestmark = pytest.mark.services
LIMIT = 40
addresses = (f"203.0.113.{number}" for number in count(1))


@dataclass
class Site:
    arena: Arena
    urls: list[str]
    http: httpx2.Client

    def visitor(self):
        return {"X-Forwarded-For": next(addresses)}

    def post(self, server, who, path, body=None, key=None):
        """`who` is a visitor's headers, and keeps their cookie."""
        headers = {**who, "Idempotency-Key": key} if key else who
        request = httpx2.Request("POST", f"{server}/api/v1{path}", json=body or {}, headers=headers)
        answer = self.http.send(request)
        if cookie := answer.headers.get("set-cookie"):
            who["Cookie"] = cookie.partition(";")[0]
        return answer

    def at_once(self, requests):
        """Each is `post`'s arguments, and they go to the two servers in turn."""
        line = threading.Barrier(len(requests))

        def send(server, request):
            line.wait(timeout=60)
            return self.post(server, *request)

        with ThreadPoolExecutor(len(requests)) as pool:
            return list(pool.map(send, cycle(self.urls), requests))

    def ballot(self, who, board="structured", **asked):
        return self.post(self.urls[0], who, f"/boards/{board}/ballots", asked).json()["id"]

    def read(self, query):
        with self.arena.db.read() as tx:
            return tx.execute(query).all()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ExitStack() as stack:
        use(
            stack.enter_context(pytest.MonkeyPatch.context()),
            database_url=stack.enter_context(scratch_database()),
            blob_url=scratch_bucket(),
            redis_url=service("REDIS"),
            rate_limit=f"{LIMIT}/hour",
            trusted_proxies="127.0.0.1",
        )
        folder = partial(tmp_path_factory.mktemp, "own")
        servers = [stack.enter_context(serving_command("serve", "--data", folder())) for _ in "ab"]
        arena = stack.enter_context(open_arena(folder()))
        field_of(arena, ("alpha", "beta", "gamma"), ("dragon", "lighthouse"))
        http = stack.enter_context(httpx2.Client(timeout=60))
        yield Site(arena, [url for url, _ in servers], http)
        assert examine(arena.settings).problems == []
        assert list(arena.settings.data.iterdir()) == []


def statuses(answers):
    return Counter(answer.status_code for answer in answers)


def test_one_of_many_votes_on_a_ballot_counts(site):
    for _ in range(10):
        who = site.visitor()
        ballot = site.ballot(who)
        answers = site.at_once([(who, f"/ballots/{ballot}/vote", {"choice": "left"})] * 6)
        assert statuses(answers) == {200: 1, 409: 5}
        assert votes_held(site.arena).count(ballot) == 1


def test_a_voter_holds_two_ballots_however_they_ask(site):
    for _ in range(5):
        who = site.visitor()
        site.ballot(who)
        answers = site.at_once([(who, "/boards/structured/ballots")] * 8)
        assert len({answer.json()["id"] for answer in answers}) == 2


def test_coverage_counts_every_ballot_once(site):
    crowd = [(site.visitor(), "/boards/structured/ballots") for _ in range(30)]
    for _ in range(2):
        assert statuses(site.at_once(crowd)) == {200: 30}
    live = IS_OPEN | (ballots.c.closed_as == "voted")
    dealt = site.read(select(ballots.c.pair_id, func.count()).where(live).group_by("pair_id"))
    assert dict(dealt) == dict(
        site.read(select(pairs.c.id, pairs.c.dealt).where(pairs.c.dealt > 0))
    )


def test_a_build_is_never_dealt_blind_while_it_is_being_named(site):
    for _ in range(10):
        who = site.visitor()
        voted = site.ballot(who)
        site.post(site.urls[1], who, f"/ballots/{voted}/vote", {"choice": "tie"})
        deal = who, "/boards/structured/ballots"
        assert site.at_once([(who, f"/ballots/{voted}/reveal"), deal, deal])[0].status_code == 200
        with site.arena.db.read() as tx:
            named = get_ballot(tx, voted)
        held = site.read(select(ballots).where(IS_OPEN, ballots.c.voter == named.voter))
        shown = {side for ballot in held for side in (ballot.left_id, ballot.right_id)}
        assert shown.isdisjoint({named.left_id, named.right_id})


def test_calls_on_one_run_are_each_applied_once_wherever_they_land(site):
    agent = bearer(site.arena, declare(site.arena, "racer"))
    started = site.at_once([(agent, "/runs", {}, "one run")] * 4)
    (run,) = {answer.json()["id"] for answer in started}
    cells = [{"from": [x, 0, 0], "to": [x, 0, 0], "color": "red"} for x in range(12)]
    fills = [(agent, f"/runs/{run}/calls", {"tool": "fill", "arguments": c}, str(c)) for c in cells]
    # Each is sent to both servers, as a retry would be.
    answers = site.at_once([fill for fill in fills for _ in site.urls])
    assert [answer.json() for answer in answers[::2]] == [answer.json() for answer in answers[1::2]]
    finishes = site.at_once([(agent, f"/runs/{run}/calls", {"tool": "finish"})] * 4)
    assert statuses(finishes) == {200: 1, 409: 3}
    record = site.http.get(f"{site.urls[1]}/api/v1/runs/{run}", headers=agent).json()
    assert (record["counts"]["calls"], record["diagnostics"]["blocks"]) == (13, 12)


def test_a_duel_resolves_once(site):
    for number in range(4):
        lot = found_lot(site.arena, Founding(prompt=f"A tower with {number} doors"), None)
        for side, name in enumerate(["holder", "challenger"], 2):
            finish_run(site.arena, declare(site.arena, name, "buildscape"), side, lot=lot.id)
        requests = []
        for who in (site.visitor() for _ in range(8)):
            ballot = site.ballot(who, "buildscape", lot=lot.id)
            with site.arena.db.read() as tx:
                left, _ = makers(site.arena, get_ballot(tx, ballot))
            choice = "left" if left == "challenger" else "right"
            requests.append((who, f"/ballots/{ballot}/vote", {"choice": choice}))
        answers = site.at_once(requests)
        assert sorted(answer.json()["counted"] for answer in answers) == [False] * 5 + [True] * 3
        on_lot = duels.c.task_id == lot.task_id
        history = site.read(select(duels.c.status, duels.c.outcome).where(on_lot).order_by("id"))
        assert history == [("claimed", None), ("resolved", "challenger")]
        counted = select(duel_votes).join(duels).where(on_lot, duel_votes.c.set_aside.is_(None))
        assert len(site.read(counted)) == 3


def test_either_server_shows_a_build_that_the_other_stored(site):
    agent, (one, other) = bearer(site.arena, declare(site.arena, "mover")), site.urls
    run = site.post(one, agent, "/runs", {"task": "dragon"}).json()["id"]
    site.post(other, agent, f"/runs/{run}/calls", {"tool": "fill", "arguments": box(7)})
    site.post(one, agent, f"/runs/{run}/calls", {"tool": "finish"})
    # Other pairs may be as new as its own, and each of those is dealt once at most before.
    for _ in site.read(select(pairs.c.id)):
        ballot = site.post(other, site.visitor(), "/boards/structured/ballots").json()
        with site.arena.db.read() as tx:
            if "mover" in makers(site.arena, get_ballot(tx, ballot["id"])):
                break
    else:
        pytest.fail("The new build was never dealt.")
    for side in ("left", "right"):
        assert site.http.get(other + ballot[side]["url"]).status_code == 200


def test_the_rate_limit_is_shared(site):
    who = site.visitor()
    servers = (site.urls[number % 2] for number in range(LIMIT + 6))
    answers = [site.post(server, who, "/boards/structured/ballots") for server in servers]
    assert statuses(answers) == {200: LIMIT, 429: 6}
