"""The job queue that workers share: procrastinate, in a schema of its own beside the arena."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from procrastinate import App, PsycopgConnector, RetryStrategy
from procrastinate.exceptions import ConnectorException
from procrastinate.schema import SchemaManager
from psycopg import OperationalError
from sqlalchemy import inspect

from buildoff.arena.core import Arena
from buildoff.errors import BadInput, Unavailable
from buildoff.hashing import json_sha256
from buildoff.store.database import PATIENCE
from buildoff.worker.jobs import RETRY_SECONDS, Job, run_job
from buildoff.worker.orders import Order, carry_out

SCHEMA = "buildoff_queue"
MAX_RETRIES = 5
RUNS = "runs"


@asynccontextmanager
async def open_queue(arena: Arena) -> AsyncIterator[App]:
    if arena.settings.database_url is None:
        raise BadInput(
            "The queue is kept in PostgreSQL, so set BUILDOFF_DATABASE_URL. On SQLite, "
            "`buildoff serve` does the background jobs and `buildoff run` makes the runs."
        )
    _create_tables(arena)
    connector = PsycopgConnector(
        conninfo=arena.settings.database_url.get_secret_value(),
        kwargs={"options": f"-c search_path={SCHEMA}", **PATIENCE},
        min_size=2,
        max_size=4,
    )
    app = App(connector=connector)
    retry = RetryStrategy(max_attempts=MAX_RETRIES, wait=int(RETRY_SECONDS))

    @app.task(name="job", retry=retry)
    def job(**fields: Any) -> None:
        run_job(arena, Job(**fields))

    @app.task(name="order", queue=RUNS, retry=retry)
    async def order(**fields: Any) -> None:
        await carry_out(arena, Order(**fields))

    with reaching_queue():
        async with app.open_async():
            yield app


@contextmanager
def reaching_queue() -> Iterator[None]:
    try:
        yield
    except (ConnectorException, OperationalError) as error:
        raise Unavailable("The queue cannot be reached", error.__cause__ or error) from error


def _create_tables(arena: Arena) -> None:
    with arena.db.write() as tx:
        if not inspect(tx).has_schema(SCHEMA):
            tx.exec_driver_sql(f"CREATE SCHEMA {SCHEMA}; SET LOCAL search_path = {SCHEMA}")
            tx.exec_driver_sql(SchemaManager.get_schema().replace("%", "%%"))


async def unfinished(app: App) -> set[str | None]:
    """The locks of the jobs that wait or run. Jobs with one lock never run side by side."""
    jobs = await app.job_manager.list_jobs_async()
    return {job.lock for job in jobs if job.status in ("todo", "doing")}


async def enqueue_jobs(app: App, jobs: list[Job], but: set[str | None]) -> None:
    for job in jobs:
        if (lock := ":".join(map(str, job))) not in but:
            await app.configure_task("job", queue=job.lane, lock=lock).defer_async(**job._asdict())


async def enqueue_order(arena: Arena, order: Order) -> int:
    """How many jobs that added. An order that is already waiting or running adds none."""
    parts = {json_sha256(p): p for p in (part.model_dump(mode="json") for part in order.parts())}
    async with open_queue(arena) as app:
        new = [lock for lock in parts if lock not in await unfinished(app)]
        for lock in new:
            await app.configure_task("order", lock=lock).defer_async(**parts[lock])
    return len(new)


async def list_queue(arena: Arena) -> list[dict[str, Any]]:
    """Jobs that wait or run, and model runs that were given up."""
    async with open_queue(arena) as app:
        jobs = await app.job_manager.list_jobs_async()
    return [
        {
            "id": job.id,
            "lane": job.queue,
            "job": str(Order.model_validate(job.task_kwargs)) if job.queue == RUNS else job.lock,
            "status": job.status,
            "attempts": job.attempts,
        }
        for job in jobs
    ]
