import json
import sqlite3
from contextlib import closing

import pytest
from support.commands import buildoff
from support.contents import blob_file, fill_up

from buildoff.arena.entries import get_artifact
from buildoff.arena.identity import BLOB_MARK, read_facts
from buildoff.assembly import open_arena
from buildoff.demo.filling import open_demo
from buildoff.operations.doctor import examine, named_blobs
from buildoff.settings import Settings


def doctor(folder):
    finished = buildoff("doctor", "--data", folder, "--format", "json")
    found = json.loads(finished.out)
    assert finished.status == (0 if found["ok"] else 1)
    return found


def problems(folder):
    found = doctor(folder)
    assert not found["ok"]
    return " ".join(found["problems"])


def test_a_sound_arena_passes(arena):
    fill_up(arena)
    found = doctor(arena.settings.data)
    assert found["ok"]
    assert (found["checked"]["runs replayed"], found["checked"]["votes"]) == (7, 4)


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        ("DELETE FROM calls WHERE run_id = 1 AND position = 0", "does not hold exactly"),
        ("UPDATE calls SET operations = '[]' WHERE run_id = 1", "replay hash"),
        ("""UPDATE calls SET operations = '[{"op": 7}]' WHERE run_id = 1""", "cannot be replayed"),
        ("UPDATE runs SET state_sha256 = replay_sha256 WHERE id = 1", "state hash"),
        ("UPDATE artifacts SET blob = (SELECT max(blob) FROM artifacts)", "another build"),
        ("DELETE FROM votes WHERE id = 1", "took 4 votes, and holds 3"),
        ("UPDATE ballots SET closed_as = 'voted'", "1 ballots disagree"),
        ("DROP INDEX ix_ballots_open", "index ix_ballots_open is missing"),
        ("DROP TABLE namings", "table namings is missing"),
    ],
)
def test_tampering_is_found(arena, statement, problem):
    fill_up(arena)
    with arena.db.write() as tx:
        tx.exec_driver_sql(statement)
    assert problem in problems(arena.settings.data)


def test_a_changed_blob_and_a_missing_one_are_found(arena):
    fill_up(arena)
    with arena.db.read() as tx:
        digest = get_artifact(tx, 1).blob
    file = blob_file(arena.settings.data, digest)
    file.write_bytes(file.read_bytes()[:-1])
    assert f"{digest} does not match its hash" in problems(arena.settings.data)
    file.unlink()
    assert f"{digest}, named by artifacts.blob, is missing" in problems(arena.settings.data)


@pytest.fixture
def file(tmp_path):
    with open_arena(tmp_path) as arena:
        fill_up(arena)
    return tmp_path / "arena.db"


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        ("DELETE FROM artifacts WHERE id = 1", "entries.artifact_id names a missing row"),
        ("UPDATE runs SET usage = '{broken'", "cannot be read"),
    ],
)
def test_what_only_sqlite_lets_happen_is_found(file, statement, problem):
    with closing(sqlite3.connect(file)) as raw, raw:
        raw.execute(statement)
    assert problem in problems(file.parent)


@pytest.mark.parametrize(
    "harm",
    [
        lambda whole: b"",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: b"not a database" + whole[14:],
        lambda whole: whole[:-20_480] + b"\xff" * 20_480,
    ],
    ids=["emptied", "cut", "header", "pages"],
)
def test_a_damaged_file_is_found_and_left_as_it_is(file, harm):
    file.write_bytes(damaged := harm(file.read_bytes()))
    assert "The database is damaged" in problems(file.parent)
    assert file.read_bytes().startswith(damaged)


@pytest.mark.slow
def test_every_blob_of_the_demo_is_accounted_for(tmp_path):
    """It fails when a new column or manifest names blobs without saying so."""
    with open_demo(Settings(data=tmp_path), print) as demo, demo.db.read() as tx:
        stored = demo.blobs.digests()
        assert stored == {*named_blobs(demo, tx, stored), read_facts(tx)[BLOB_MARK]}
        assert examine(demo.settings).problems == []
