import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from sqlalchemy import event, insert, select
from sqlalchemy.exc import IntegrityError
from support.arenas import declare

from buildoff.assembly import open_arena
from buildoff.errors import BadInput, Unavailable
from buildoff.store.database import Sqlite
from buildoff.store.tables import facts
from buildoff.web.batching import Batches


def note(database, name, value="", refuse=False):
    with database.write(concurrent=True) as tx:
        tx.execute(insert(facts).values(name=name, value=value))
        if refuse:
            raise BadInput("No.")
    return name


def noted(database):
    with database.read() as tx:
        return sorted(tx.scalars(select(facts.c.name).where(facts.c.name.like("note %"))))


def test_operations_share_one_commit_and_fail_alone(arena):
    commits = []
    event.listen(arena.db.engine, "commit", commits.append)
    write = partial(partial, note, arena.db)
    first, refused, clash, last = arena.db.write_together(
        [write("note 1"), write("note 2", refuse=True), write("note 1"), write("note 3")]
    )
    assert len(commits) == 1
    assert (type(refused), type(clash)) == (BadInput, IntegrityError)
    assert noted(arena.db) == [first, last] == ["note 1", "note 3"]


def test_a_full_disk_fails_every_operation_of_a_batch(tmp_path):
    with open_arena(tmp_path) as arena:
        with arena.db.read() as tx:
            tx.exec_driver_sql("PRAGMA max_page_count = 1")  # No larger than it is now.
        write = partial(partial, note, arena.db)
        with pytest.raises(Unavailable, match="disk is full"):
            arena.db.write_together(
                [write("note 1"), write("note 2", "x" * 2**20), write("note 3")]
            )
        assert noted(arena.db) == []


def test_writers_in_different_processes_take_turns(arena):
    """Each reads the versions so far and adds the next, with no lock of its own."""
    line = threading.Barrier(4)

    def add_versions(number):
        with open_arena(arena.settings) as own:
            line.wait(timeout=60)
            return [declare(own, model=f"{number}-{n}").version for n in range(5)]

    with ThreadPoolExecutor(4) as pool:
        versions = [version for made in pool.map(add_versions, range(4)) for version in made]
    assert sorted(versions) == list(range(1, 21))


def test_a_writer_gives_up_waiting_for_its_turn(tmp_path, monkeypatch):
    with open_arena(tmp_path) as arena, ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr("buildoff.store.database.BUSY_SECONDS", 0.05)
        with arena.db.write(), pytest.raises(Unavailable, match="too busy"):
            pool.submit(note, arena.db, "note 1").result(timeout=60)
        assert [note(arena.db, "note 2")] == noted(arena.db)


def test_a_write_that_waits_too_long_for_its_batch_is_refused_unmade(arena, monkeypatch):
    batches, started, release = Batches(arena.db), threading.Event(), threading.Event()

    async def behind_a_stuck_one():
        stuck = asyncio.create_task(batches.run(lambda: (started.set(), release.wait(60))))
        await asyncio.to_thread(started.wait, 60)
        with monkeypatch.context() as hurried:
            hurried.setattr("buildoff.web.batching.BUSY_SECONDS", 0)
            late = asyncio.create_task(batches.run(note, arena.db, "note 1"))
            await asyncio.sleep(0.02)
        release.set()
        await stuck
        with pytest.raises(Unavailable, match="too busy"):
            await late
        await batches.run(note, arena.db, "note 2")

    asyncio.run(behind_a_stuck_one())
    assert noted(arena.db) == ["note 2"]


def test_a_reader_sees_one_moment(arena):
    with arena.db.read() as tx:
        before = tx.execute(select(facts)).all()
        note(arena.db, "note 1")
        assert tx.execute(select(facts)).all() == before


def test_a_folder_may_have_any_name(tmp_path):
    folder = tmp_path / "100% é #1 ?mode=ro"
    with open_arena(folder) as arena:
        note(arena.db, "note 1")
    assert list(tmp_path.iterdir()) == [folder]
    assert noted(Sqlite(folder / "arena.db", frozen=True)) == ["note 1"]
