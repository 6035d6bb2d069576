"""Moves an arena from SQLite to PostgreSQL, and its blobs to a bucket if the settings name one."""

from contextlib import closing

from buildoff.arena.identity import BLOB_MARK, read_facts
from buildoff.errors import BadInput
from buildoff.operations.stores import Copied, Store, copy_arena, require_arena
from buildoff.settings import Settings
from buildoff.store.database import Postgres, Sqlite
from buildoff.store.opening import DATABASE_FILE, MOVED_FILE, open_blobs


def move(settings: Settings) -> Copied:
    """From `settings.data` to where the other settings point. The old file is kept, renamed."""
    if not settings.database_url:
        raise BadInput(
            "Set BUILDOFF_DATABASE_URL to the empty PostgreSQL database to move to, "
            "and BUILDOFF_BLOB_URL too if the blobs go to a bucket."
        )
    local = settings.alone_in(settings.data)
    require_arena(local)
    if (settings.data / MOVED_FILE).exists():
        raise BadInput(f"{settings.data / MOVED_FILE} is left from an earlier move. Put it away.")
    with (
        closing(Sqlite(settings.data / DATABASE_FILE)) as old,
        closing(Postgres(settings.database_url.get_secret_value())) as new,
    ):
        # A server that went on writing to the old file would acknowledge votes that are lost.
        if not old.keep_others_out():
            raise BadInput(f"{settings.data} is in use. Stop its server, then move it.")
        folder, wanted = open_blobs(local), open_blobs(settings)
        with old.read() as tx:
            blobs = folder if folder.has(read_facts(tx)[BLOB_MARK]) else wanted
        copied = copy_arena(Store(local, old, blobs), Store(settings, new, wanted))
        (settings.data / DATABASE_FILE).rename(settings.data / MOVED_FILE)
    return copied
