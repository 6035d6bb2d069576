"""Prometheus metrics and the request log. Both name a route by its pattern, never by its path,
since paths hold names and tokens."""

import logging
import time
from collections.abc import Iterator
from functools import cache
from http import HTTPMethod

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from buildoff.arena.ballots import IS_OPEN
from buildoff.arena.core import Arena
from buildoff.arena.runs import IS_RUNNING
from buildoff.errors import Unavailable
from buildoff.store.tables import boards, standings
from buildoff.worker.jobs import due_jobs

BUCKETS = (0.005, 0.025, 0.1, 0.5, 2.5, 10)
_METHODS = frozenset(HTTPMethod.__members__)

log = logging.getLogger(__name__)


def new_registry(arena: Arena) -> CollectorRegistry:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_ArenaGauges(arena))
    return registry


class _ArenaGauges(Collector):
    """Read from the database, so every process of an arena reports the same."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            gauges, up = self._read(), 1
        except Unavailable:
            gauges, up = [], 0
        for name, meaning, value in [("database_up", "1 if the database answers.", up), *gauges]:
            yield GaugeMetricFamily(f"buildoff_{name}", meaning, value)

    def _read(self) -> list[tuple[str, str, float]]:
        stale = standings.c.view == "standings", standings.c.revision < boards.c.revision
        oldest = select(func.min(standings.c.computed_at)).join(boards).where(*stale)
        with self._arena.db.read() as tx:
            votes = tx.scalar(select(func.sum(boards.c.votes))) or 0
            ballots = tx.scalar(select(func.count()).where(IS_OPEN)) or 0
            runs = tx.scalar(select(func.count()).where(IS_RUNNING)) or 0
            computed_at = tx.scalar(oldest)
        age = self._arena.clock() - computed_at if computed_at else 0
        return [
            ("votes", "Votes stored.", float(votes)),
            ("open_ballots", "Ballots that await a vote.", ballots),
            ("open_runs", "Runs in progress.", runs),
            ("due_jobs", "Rating refreshes and build checks to do.", len(due_jobs(self._arena))),
            ("stale_standings_age_seconds", "Age of the oldest standings that are behind.", age),
        ]


class Observed:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self.app = app
        seconds = Histogram(
            "buildoff_request_seconds",
            "Time to answer a request.",
            ["method", "route", "status"],
            registry=registry,
            buckets=BUCKETS,
        )
        self._seconds = cache(seconds.labels)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        started, status = time.perf_counter(), 500

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, send_and_note)
        finally:
            self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "path", "other")
        self._seconds(method, route, status).observe(seconds)
        if log.isEnabledFor(logging.INFO):
            fields = {"method": method, "route": route, "status": status}
            log.info("request", extra={"fields": {**fields, "ms": round(seconds * 1000, 1)}})
