"""Runs the jobs beside a server. Fits go to another process, so that they never stall a vote."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import cache
from typing import Any

from buildoff.arena.core import Arena
from buildoff.arena.views import due_views, refresh_view
from buildoff.assembly import open_arena
from buildoff.settings import Settings
from buildoff.worker.jobs import tend

TICK_SECONDS = 1.0
RETRY_SECONDS = 30.0

log = logging.getLogger(__name__)
_arena_in_child = cache(open_arena)


@contextmanager
def background_jobs(arena: Arena) -> Iterator[None]:
    scheduler, stop = _Scheduler(arena), threading.Event()

    def loop() -> None:
        while not stop.wait(TICK_SECONDS):
            try:
                scheduler.tick()
            except Exception:
                log.exception("Background jobs failed, and will be tried again.")

    thread = threading.Thread(target=loop, name="jobs", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        scheduler.close()


class _Scheduler:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._pool = _new_pool()
        self._running: dict[tuple[Any, ...], Future[None]] = {}
        self._failed_at: dict[tuple[Any, ...], float] = {}

    def tick(self) -> None:
        tend(self._arena)
        self._collect()
        with self._arena.db.read() as tx:
            due = due_views(tx, self._arena.clock())
        for board_id, name in due:
            self._submit(refresh_view, board_id, name)

    def _submit(self, *job: Any) -> None:
        resting = self._arena.clock() < self._failed_at.get(job, 0) + RETRY_SECONDS
        if job in self._running or resting:
            return
        try:
            self._running[job] = self._pool.submit(_run, self._arena.settings, *job)
        except BrokenProcessPool:
            self._pool = _new_pool()

    def _collect(self) -> None:
        for job in [job for job, future in self._running.items() if future.done()]:
            if error := self._running.pop(job).exception():
                self._failed_at[job] = self._arena.clock()
                log.error("%s%s failed.", job[0].__name__, job[1:], exc_info=error)

    def close(self) -> None:
        # Jobs can be repeated, so there is no need to wait for a long one.
        processes = list(self._pool._processes.values())
        self._pool.shutdown(wait=False, cancel_futures=True)
        for process in processes:
            process.terminate()


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(2, multiprocessing.get_context("spawn"), _start_child)


def _start_child() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(settings: Settings, job: Callable[..., None], *arguments: Any) -> None:
    job(_arena_in_child(settings), *arguments)
