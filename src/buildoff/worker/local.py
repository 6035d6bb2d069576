"""Runs the jobs beside a server. Fits go to another process, so that they never stall a vote."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import cache

from buildoff.arena.core import Arena
from buildoff.assembly import open_arena
from buildoff.errors import Unavailable
from buildoff.logs import set_up_logs
from buildoff.settings import Settings
from buildoff.worker.jobs import RETRY_SECONDS, TICK_SECONDS, Job, Lane, due_jobs, run_job, tend

PROCESSES: dict[Lane, int] = {"ratings": 2, "checks": 1}

log = logging.getLogger(__name__)
_arena_in_child = cache(open_arena)


@contextmanager
def background_jobs(arena: Arena) -> Iterator[None]:
    scheduler, stop = _Scheduler(arena), threading.Event()

    def loop() -> None:
        while not stop.wait(TICK_SECONDS):
            try:
                scheduler.tick()
            except Unavailable as error:
                log.warning("%s", error.in_full)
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
        self._pools = {lane: _new_pool(lane) for lane in PROCESSES}
        self._running: dict[Job, Future[None]] = {}
        self._failed_at: dict[Job, float] = {}

    def tick(self) -> None:
        # Collected first, or a job that ends meanwhile would be done twice.
        self._collect()
        for job in due_jobs(self._arena):
            self._submit(job)
        tend(self._arena)

    def _submit(self, job: Job) -> None:
        resting = self._arena.clock() < self._failed_at.get(job, 0) + RETRY_SECONDS
        if job in self._running or resting:
            return
        try:
            self._running[job] = self._pools[job.lane].submit(_run, self._arena.settings, job)
        except BrokenProcessPool:
            self._pools[job.lane] = _new_pool(job.lane)

    def _collect(self) -> None:
        for job in [job for job, future in self._running.items() if future.done()]:
            if error := self._running.pop(job).exception():
                self._failed_at[job] = self._arena.clock()
                log.error("A job failed.", exc_info=error, extra={"fields": job._asdict()})

    def close(self) -> None:
        # Jobs can be repeated, so there is no need to wait for a long one.
        for pool in self._pools.values():
            for process in list(pool._processes.values()):
                process.terminate()
            pool.shutdown(cancel_futures=True)


def _new_pool(lane: Lane) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(PROCESSES[lane], multiprocessing.get_context("spawn"), _start_child)


def _start_child() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(settings: Settings, job: Job) -> None:
    set_up_logs(settings.log_level)
    run_job(_arena_in_child(settings), job)
