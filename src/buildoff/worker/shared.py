"""One of any number of worker processes. It queues what is due, and does what is queued."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import cast

from procrastinate import App, PsycopgConnector
from procrastinate.jobs import Status

from buildoff.arena.core import Arena
from buildoff.errors import Unavailable
from buildoff.worker.jobs import TICK_SECONDS, due_jobs, tend
from buildoff.worker.queue import (
    MAX_RETRIES,
    RUNS,
    enqueue_jobs,
    open_queue,
    reaching_queue,
    unfinished,
)

GRACE_SECONDS = 5
_SCHEDULING = int.from_bytes(b"schedule")
# Each of a matrix's parallel runs makes its tool calls in a thread.
_THREADS = 128

log = logging.getLogger(__name__)


async def work(
    arena: Arena, lanes: Mapping[str, int], stalled_after: float, on_ready: Callable[[], None]
) -> None:
    """Until it is interrupted or terminated. `lanes` says how many jobs of each to do at once."""
    loop, this = asyncio.get_running_loop(), asyncio.current_task()
    loop.set_default_executor(ThreadPoolExecutor(_THREADS))
    with suppress(NotImplementedError):  # On Windows.
        loop.add_signal_handler(signal.SIGTERM, cast(asyncio.Task[None], this).cancel)
    async with open_queue(arena) as app, asyncio.TaskGroup() as group:
        group.create_task(_for_ever(partial(_schedule, arena, app, stalled_after)))
        for lane, count in lanes.items():
            if count:
                group.create_task(_for_ever(partial(_take_jobs, app, lane, count, stalled_after)))
        on_ready()


async def _for_ever(step: Callable[[], Awaitable[None]]) -> None:
    """procrastinate's worker stops when it loses the database, so it too is started again."""
    this = cast(asyncio.Task[None], asyncio.current_task())
    while True:
        try:
            with reaching_queue():
                await step()
        except Unavailable as error:
            log.warning("%s", error.in_full)
        except Exception:
            log.exception("Background jobs failed, and will be tried again.")
        if this.cancelling():  # An error on the way out must not undo a request to stop.
            return
        await asyncio.sleep(TICK_SECONDS)


async def _take_jobs(app: App, lane: str, count: int, stalled_after: float) -> None:
    await app.run_worker_async(
        queues=[lane],
        concurrency=count,
        install_signal_handlers=False,
        # Other jobs are found again in the data, so only failed model runs are worth keeping.
        delete_jobs="successful" if lane == RUNS else "always",
        fetch_job_polling_interval=TICK_SECONDS,
        listen_notify=False,
        update_heartbeat_interval=stalled_after / 6,
        stalled_worker_timeout=stalled_after,
        shutdown_graceful_timeout=GRACE_SECONDS,
    )


async def _schedule(arena: Arena, app: App, stalled_after: float) -> None:
    """One worker at a time, whichever gets here first."""
    async with cast(PsycopgConnector, app.connector).pool.connection() as turn:
        asked = await turn.execute("SELECT pg_try_advisory_xact_lock(%s)", [_SCHEDULING])
        if await asked.fetchone() != (True,):
            return
        await _rescue(app, stalled_after)
        # Read first, or a job that ends meanwhile would be done twice.
        queued = await unfinished(app)
        await enqueue_jobs(app, await asyncio.to_thread(due_jobs, arena), but=queued)
        await asyncio.to_thread(tend, arena)


async def _rescue(app: App, stalled_after: float) -> None:
    """Gives a dead worker's jobs back to the queue, unless they keep killing their workers."""
    manager = app.job_manager
    for job in await manager.get_stalled_jobs(seconds_since_heartbeat=stalled_after):
        log.warning("A worker died during a job.", extra={"fields": {"lane": job.queue}})
        if job.attempts < MAX_RETRIES:
            await manager.retry_job(job)
        else:
            await manager.finish_job(job, Status.FAILED, delete_job=job.queue != RUNS)
