"""Ballots and votes that arrive together are committed together, and so wait for the disk once."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple, ParamSpec, TypeVar

from buildoff.errors import Unavailable
from buildoff.store.database import BUSY, BUSY_SECONDS, Database

P = ParamSpec("P")
T = TypeVar("T")
# Other writers get their turn between batches, which take a few milliseconds at this size.
MAX_BATCH = 32
MAX_WAITING = 4_096


class _Write(NamedTuple):
    operation: Callable[[], Any]
    answer: Future[Any]
    deadline: float


class Batches:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: deque[_Write] = deque()
        self._writer = ThreadPoolExecutor(1, "batches")

    async def run(self, operation: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """For a quick operation that is one write transaction. Returns once that is on disk."""
        if len(self._waiting) >= MAX_WAITING:
            raise Unavailable(BUSY, f"{MAX_WAITING:,} writes are waiting")
        answer: Future[T] = Future()
        answer.set_running_or_notify_cancel()  # Like any write in a thread, it is not called off.
        deadline = time.monotonic() + BUSY_SECONDS
        self._waiting.append(_Write(partial(operation, *args, **kwargs), answer, deadline))
        self._writer.submit(self._write)
        return await asyncio.wrap_future(answer)

    def _write(self) -> None:
        """Takes whatever has gathered, which is nothing if an earlier turn took it."""
        # In an outage each batch fails slowly, and the last in line would wait for them all.
        while self._waiting and self._waiting[0].deadline < time.monotonic():
            overdue = Unavailable(BUSY, f"a write waited {BUSY_SECONDS} s for its batch")
            self._waiting.popleft().answer.set_exception(overdue)
        batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), MAX_BATCH))]
        try:
            outcomes = self._database.write_together([write.operation for write in batch])
        except Exception as error:
            outcomes = [error] * len(batch)
        for write, outcome in zip(batch, outcomes, strict=True):
            if isinstance(outcome, Exception):
                write.answer.set_exception(outcome)
            else:
                write.answer.set_result(outcome)
