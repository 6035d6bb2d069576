import stat

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text

from buildoff.assembly import open_arena
from buildoff.errors import BadInput
from buildoff.store.database import Sqlite
from buildoff.store.migrations import migrate
from buildoff.store.tables import metadata


def test_the_migrations_make_the_declared_tables(arena):
    with arena.db.read() as tx:
        assert compare_metadata(MigrationContext.configure(tx), metadata) == []


def test_a_failed_migration_leaves_nothing_behind(tmp_path):
    database = Sqlite(tmp_path / "arena.db")
    with database.write() as tx:
        tx.execute(text("CREATE TABLE votes (in_the_way INTEGER)"))
    with pytest.raises(Exception, match="already exists"):
        migrate(database)
    with database.read() as tx:
        assert inspect(tx).get_table_names() == ["votes"]


def test_newer_data_is_refused(arena):
    with arena.db.write() as tx:
        tx.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(BadInput, match="newer buildoff"):
        open_arena(arena.settings)


def test_the_folder_and_everything_in_it_are_private(tmp_path):
    with open_arena(tmp_path / "new"):
        files = [file for file in (tmp_path / "new").rglob("*") if file.is_file()]
        assert {"secret", "arena.db", "arena.db-wal"} < {file.name for file in files}
        assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
    assert stat.S_IMODE((tmp_path / "new").stat().st_mode) == 0o700


def test_a_blob_is_stored_once_and_outlives_the_process(arena):
    digest = arena.blobs.put(b"content")
    assert arena.blobs.put(b"content") == digest
    with open_arena(arena.settings) as again:
        assert again.blobs.get(digest) == b"content"
