import stat
import threading
from itertools import count

import pytest
from support.arenas import finish_run, vote_once, voter
from support.commands import buildoff
from support.contents import blob_file, contents, fill_up, votes_held
from support.services import scratch_bucket, use

from buildoff.arena.dealer import deal
from buildoff.assembly import open_arena
from buildoff.operations.backups import back_up, restore
from buildoff.operations.doctor import examine
from buildoff.settings import Settings
from buildoff.store import copying


@pytest.fixture
def backup(arena, tmp_path, monkeypatch):
    fill_up(arena)
    assert buildoff("backup", tmp_path / "backup", "--data", arena.settings.data).status == 0
    use(monkeypatch, database_url="")
    return tmp_path / "backup"


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_restored_arena_is_the_same_and_knows_its_voters(arena, backup, tmp_path):
    untouched = files_in(backup)
    assert buildoff("restore", backup, "--data", tmp_path / "new").status == 0
    assert files_in(backup) == untouched
    with open_arena(tmp_path / "new") as restored:
        assert contents(restored) == contents(arena)
        assert voter(restored) == voter(arena)
        vote_once(restored, voter(restored))
    assert stat.S_IMODE(backup.stat().st_mode) == 0o700
    assert {stat.S_IMODE(file.stat().st_mode) for file in untouched} == {0o600}


def test_a_backup_taken_during_votes_and_runs_is_consistent(arena, tmp_path):
    alpha, *_ = fill_up(arena)
    stop = threading.Event()

    def keep_busy():
        for number in count():
            if stop.is_set() or number > 2_000:
                return
            vote_once(arena, voter(arena, f"busy {number}"))
            finish_run(arena, alpha, side=2 + number % 30)

    busy = threading.Thread(target=keep_busy)
    busy.start()
    try:
        acknowledged = votes_held(arena)
        back_up(arena.settings, tmp_path / "backup")
    finally:
        stop.set()
        busy.join()
    settings = arena.settings.alone_in(tmp_path / "new")
    restore(tmp_path / "backup", settings)
    assert examine(settings).problems == []
    with open_arena(settings) as restored:
        assert set(acknowledged) <= set(votes_held(restored)) < set(votes_held(arena))


def test_nothing_is_ever_overwritten(backup, tmp_path):
    with open_arena(tmp_path / "other") as other:
        before, files = contents(other), files_in(backup)
        refused = buildoff("restore", backup, "--data", tmp_path / "other")
        assert (refused.status, "never overwritten" in refused.err) == (2, True)
        assert buildoff("backup", backup, "--data", tmp_path / "other").status == 2
        assert buildoff("restore", backup, "--data", backup).status == 2
        assert (contents(other), files_in(backup)) == (before, files)


@pytest.mark.parametrize("pattern", ["database.sqlite", "secret", "blobs/*/*", "backup.json"])
@pytest.mark.parametrize("harm", ["cut", "delete"])
def test_a_damaged_backup_is_refused(backup, tmp_path, pattern, harm):
    file = next(backup.glob(pattern))
    if harm == "cut":
        file.write_bytes(file.read_bytes()[:-1])
    else:
        file.unlink()
    refused = buildoff("restore", backup, "--data", tmp_path / "new")
    assert refused.status == 2
    assert "is damaged" in refused.err or "no readable" in refused.err
    assert not (tmp_path / "new").exists()


def test_a_copy_that_loses_a_row_is_given_up(backup, tmp_path, monkeypatch):
    write = copying._write_sqlite
    with monkeypatch.context() as faulty:
        faulty.setattr(
            copying, "_write_sqlite", lambda tx, t, rows: write(tx, t, (b[1:] or b for b in rows))
        )
        failed = buildoff("restore", backup, "--data", tmp_path / "new")
    assert (failed.status, "did not arrive intact" in failed.err) == (2, True)
    assert buildoff("restore", backup, "--data", tmp_path / "new").status == 0


def test_a_damaged_blob_does_not_cost_the_backup_its_votes(arena, tmp_path):
    fill_up(arena)
    digest = arena.blobs.put(b"a picture")
    blob_file(arena.settings.data, digest).write_bytes(b"rot")
    taken = buildoff("backup", tmp_path / "b", "--data", arena.settings.data, "--format", "json")
    assert (taken.status, digest in taken.out) == (1, True)
    assert restore(tmp_path / "b", arena.settings.alone_in(tmp_path / "new")).rows["votes"] == 4


def test_a_backup_says_when_it_lacks_the_secret(tmp_path):
    """Whoever takes the backup, such as a timer, need not have the server's environment."""
    open_arena(Settings(data=tmp_path / "arena", secret="s" * 32)).db.close()
    taken = buildoff("backup", tmp_path / "b", "--data", tmp_path / "arena")
    assert (taken.status, "lacks the arena's secret" in taken.out) == (0, True)


@pytest.mark.parametrize("command", [["backup", "b"], ["doctor"]])
def test_a_mistyped_folder_is_not_taken_for_an_empty_arena(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    assert "no arena in typo" in buildoff(*command, "--data", "typo").err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.services
def test_a_backup_goes_to_postgres_and_s3_and_back(tmp_path, postgres):
    shared = Settings(data=tmp_path / "unused", database_url=postgres, blob_url=scratch_bucket())
    with open_arena(tmp_path / "first") as first:
        fill_up(first)
        back_up(first.settings, tmp_path / "out")
        restore(tmp_path / "out", shared)
        back_up(shared, tmp_path / "back")
        restore(tmp_path / "back", Settings(data=tmp_path / "last"))
        with open_arena(shared) as middle, open_arena(tmp_path / "last") as last:
            assert contents(first) == contents(middle) == contents(last)
            assert deal(middle, "structured", voter(middle))
    assert not shared.data.exists()
