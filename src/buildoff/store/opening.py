"""From settings to the database and the blobs that they name."""

from buildoff.settings import Settings
from buildoff.store.blobs import Blobs, Folder
from buildoff.store.database import Database, Postgres, Sqlite

DATABASE_FILE = "arena.db"


def open_database(settings: Settings) -> Database:
    if settings.database_url:
        return Postgres(settings.database_url.get_secret_value())
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Sqlite(settings.data / DATABASE_FILE)


def open_blobs(settings: Settings) -> Blobs:
    if settings.blob_url:
        from buildoff.store.bucket import Bucket

        return Blobs(Bucket(settings.blob_url))
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Blobs(Folder(settings.data / "blobs"))
