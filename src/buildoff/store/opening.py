"""From settings to the database and the blobs that they name."""

from buildoff.errors import BadInput
from buildoff.settings import Settings
from buildoff.store.blobs import Blobs, Folder
from buildoff.store.database import Database, Postgres, Sqlite

DATABASE_FILE = "arena.db"
MOVED_FILE = "arena-before-move.db"


def open_database(settings: Settings) -> Database:
    """Refuses to guess between a folder and a URL, since a wrong guess would split the votes."""
    has_file = (settings.data / DATABASE_FILE).exists()
    if settings.database_url:
        if has_file:
            raise BadInput(
                f"{settings.data} holds an arena in SQLite, and BUILDOFF_DATABASE_URL names "
                "another database. Unset it, give another --data, or run `buildoff move`."
            )
        return Postgres(settings.database_url.get_secret_value())
    if not has_file and (settings.data / MOVED_FILE).exists():
        raise BadInput(f"{settings.data} was moved to PostgreSQL. Set BUILDOFF_DATABASE_URL.")
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Sqlite(settings.data / DATABASE_FILE)


def open_blobs(settings: Settings) -> Blobs:
    if settings.blob_url:
        from buildoff.store.bucket import Bucket

        return Blobs(Bucket(settings.blob_url))
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Blobs(Folder(settings.data / "blobs"))
