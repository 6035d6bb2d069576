"""Copying a whole arena from one store to another, which backup, restore and move all do."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TypeVar

from sqlalchemy import Connection, inspect

from buildoff.arena.identity import keep_secret, read_facts, require_blobs, stored_secret
from buildoff.errors import BadInput
from buildoff.hashing import sha256
from buildoff.settings import Settings
from buildoff.store.blobs import Blobs
from buildoff.store.copying import copy_tables
from buildoff.store.database import Database
from buildoff.store.migrations import known_revision, upgrade
from buildoff.store.opening import DATABASE_FILE, open_blobs, open_database

T = TypeVar("T")
# Each blob waits on a disk or on the network, so several go at once.
_THREADS = 8


@dataclass(frozen=True)
class Store:
    """An arena's data as it lies, without the upgrade that opening an arena would make."""

    settings: Settings
    db: Database
    blobs: Blobs


@dataclass(frozen=True)
class Copied:
    data_format: str
    rows: dict[str, int]
    blobs: int
    damaged_blobs: list[str]
    """Those that no longer matched their hash in the source, and were left behind."""
    has_secret: bool
    """False if the arena stores none, as when its server is given BUILDOFF_SECRET."""


@contextmanager
def open_store(settings: Settings) -> Iterator[Store]:
    with closing(open_database(settings)) as database:
        yield Store(settings, database, open_blobs(settings))


def require_arena(settings: Settings) -> None:
    """A mistyped folder must not become an empty arena that is then called backed up, or sound."""
    if settings.database_url:
        with closing(open_database(settings)) as database, database.read() as tx:
            if known_revision(tx) is None:
                raise BadInput("The database in BUILDOFF_DATABASE_URL holds no arena.")
    elif not (settings.data / DATABASE_FILE).exists():
        raise BadInput(f"There is no arena in {settings.data}. Give its folder with --data.")


def copy_arena(source: Store, target: Store) -> Copied:
    """The source as of one moment. The target must be empty, and its tables are all or nothing."""
    with source.db.read() as old, target.db.rebuild() as new:
        revision = known_revision(old)
        if revision is None:
            raise BadInput("The database holds no arena.")
        known = read_facts(old)
        require_blobs(source.blobs, known)
        secret = stored_secret(source.settings, known)
        _require_empty(new, target.settings, secret)
        upgrade(new, revision)
        rows = copy_tables(old, new)
        # A blob is stored before any row names it, so this later listing has all that they name.
        intact = for_each_blob(lambda one: _copy_blob(source, target, one), source.blobs.digests())
        if secret:
            keep_secret(new, target.settings, secret)
    damaged = [digest for digest, ok in intact.items() if not ok]
    return Copied(revision, rows, len(intact) - len(damaged), damaged, has_secret=bool(secret))


def _require_empty(tx: Connection, settings: Settings, secret: str | None) -> None:
    if inspect(tx).get_table_names() or stored_secret(settings, {}) not in (None, secret):
        place = "The database in BUILDOFF_DATABASE_URL" if settings.database_url else settings.data
        raise BadInput(f"{place} already holds data, which is never overwritten. Use an empty one.")


def for_each_blob(work: Callable[[str], T], digests: Iterable[str]) -> dict[str, T]:
    ordered = sorted(digests)
    with ThreadPoolExecutor(_THREADS) as pool:
        return dict(zip(ordered, pool.map(work, ordered), strict=True))


def _copy_blob(source: Store, target: Store, digest: str) -> bool:
    content = source.blobs.get(digest)
    if sha256(content) != digest:
        return False
    if not target.blobs.has(digest):
        target.blobs.put(content)
    if target.blobs.get(digest) != content:
        raise BadInput(
            f"The blob {digest} in {target.blobs} differs from the original. "
            "Remove it there, and try again."
        )
    return True
