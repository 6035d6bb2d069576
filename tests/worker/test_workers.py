"""Real `buildoff worker` processes on PostgreSQL."""

import subprocess
import sys
from contextlib import contextmanager

import pytest
from sqlalchemy import select, text
from support.arenas import board_named, box, declare, field_of, finish_run, vote_once, voter
from support.commands import buildoff
from support.providers import Fail, Say, provider, turns
from support.servers import wait_for
from support.services import database_down, use

from buildoff.assembly import open_arena
from buildoff.league.lots import Founding, found_lot
from buildoff.store.tables import runs, standings
from buildoff.worker.jobs import due_jobs

KEY = "sk-only-the-worker-has-this"
BUILD = turns(Say(calls=[("fill", box(3))]), Say(calls=[("finish", {})]))


@pytest.fixture
def shared(tmp_path, postgres, monkeypatch):
    use(monkeypatch, data=tmp_path, database_url=postgres, queue=True)
    with open_arena(tmp_path) as arena:
        yield arena


@contextmanager
def worker(*options):
    command = [sys.executable, "-m", "buildoff", "worker", "--stalled-after", "6", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "Working" in process.stdout.readline()
            yield process
        finally:
            process.kill()


def read(arena, query):
    with arena.db.read() as tx:
        return tx.execute(query).all()


def is_rated(arena):
    revisions = read(arena, select(standings.c.revision).where(standings.c.view == "standings"))
    return (board_named(arena).revision,) in revisions


def queue_a_run(fake):
    model = "--model", "openai:any", "--base-url", fake.url, "--api-key-env", "TEST_KEY"
    return buildoff("run", *model, "--tasks", "dragon", "--queue", "--format", "json").json


def queued():
    return buildoff("queue", "--format", "json").json["jobs"]


@pytest.mark.services
def test_a_worker_does_what_is_due_and_outlives_an_outage(shared, postgres):
    field_of(shared)
    vote_once(shared, voter(shared, 1))
    lot = found_lot(shared, Founding(prompt="A tower with one door"), None)
    finish_run(shared, declare(shared, "holder", "buildscape"), lot=lot.id)
    assert {job.lane for job in due_jobs(shared)} == {"ratings", "checks"}
    with worker() as process:
        wait_for(lambda: is_rated(shared) and not due_jobs(shared), seconds=120)
        shared.db.close()
        with database_down(postgres), pytest.raises(subprocess.TimeoutExpired):
            process.wait(3)
        vote_once(shared, voter(shared, 2))
        wait_for(lambda: is_rated(shared), seconds=120)
        process.terminate()
        assert process.wait(60) == 0


@pytest.mark.services
def test_a_killed_workers_run_is_finished_by_another(shared, monkeypatch):
    with provider(turns(Say(calls=[("fill", box(3))]), Fail(how="hang"))) as fake:
        assert [queue_a_run(fake)["jobs_added"] for _ in range(2)] == [1, 0]
        monkeypatch.setenv("TEST_KEY", KEY)
        with worker() as first:
            wait_for(lambda: len(fake.requests) == 2, seconds=120)
            with worker():
                assert [job["status"] for job in queued()] == ["doing"]
                assert KEY not in str(read(shared, text("TABLE buildoff_queue.procrastinate_jobs")))
                fake.script = BUILD
                first.kill()
                wait_for(lambda: not read(shared, text("TABLE buildoff_queue.procrastinate_jobs")))
    assert read(shared, select(runs.c.termination, runs.c.calls)) == [("finished", 2)]
    assert [asked.turn for asked in fake.requests] == [0, 1, 1]
    assert {asked.headers["authorization"] for asked in fake.requests} == {f"Bearer {KEY}"}


@pytest.mark.services
def test_a_stopped_worker_gives_its_run_back(shared, monkeypatch):
    monkeypatch.setenv("TEST_KEY", KEY)
    with provider(turns(Fail(how="hang"))) as fake, worker() as process:
        queue_a_run(fake)
        wait_for(lambda: fake.requests, seconds=120)
        process.terminate()
        assert process.wait(60) == 0
    assert read(shared, select(runs.c.termination)) == [("interrupted",)]
    assert [(job["job"], job["status"]) for job in queued()] == [("any on structured", "todo")]


@pytest.mark.parametrize("command", ["worker", "queue"])
def test_the_queue_says_that_it_needs_postgres(tmp_path, command, monkeypatch):
    monkeypatch.setattr("buildoff.logs.set_up_logs", lambda level: None)
    refused = buildoff(command, "--data", tmp_path)
    assert (refused.status, "BUILDOFF_DATABASE_URL" in refused.err) == (2, True)
