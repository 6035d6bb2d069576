"""Ballots and votes that arrive together are committed together, and so wait for the disk once."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, ParamSpec, TypeVar

from buildoff.errors import Unavailable
from buildoff.store.database import Database

P = ParamSpec("P")
T = TypeVar("T")
# Other writers get their turn between batches, which take a few milliseconds at this size.
MAX_BATCH = 32
MAX_WAITING = 4_096


class Batches:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._writer = ThreadPoolExecutor(1, "batches")

    async def run(self, operation: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """For a quick operation that is one write transaction. Returns once that is on disk."""
        if len(self._waiting) >= MAX_WAITING:
            raise Unavailable("The database is too busy", f"{MAX_WAITING:,} writes are waiting")
        answer: Future[T] = Future()
        answer.set_running_or_notify_cancel()  # Like any write in a thread, it is not called off.
        self._waiting.append((partial(operation, *args, **kwargs), answer))
        self._writer.submit(self._write)
        return await asyncio.wrap_future(answer)

    def _write(self) -> None:
        """Takes whatever has gathered, which is nothing if an earlier turn took it."""
        batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), MAX_BATCH))]
        try:
            outcomes = self._database.write_together([operation for operation, _ in batch])
        except Exception as error:
            outcomes = [error] * len(batch)
        for (_, answer), outcome in zip(batch, outcomes, strict=True):
            if isinstance(outcome, Exception):
                answer.set_exception(outcome)
            else:
                answer.set_result(outcome)
