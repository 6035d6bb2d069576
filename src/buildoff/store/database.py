"""Transactions. One operation is one transaction, and it is on disk when it returns."""

import json
import sqlite3
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic_core import from_json
from sqlalchemy import URL, Connection, Table, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from buildoff.errors import Unavailable, needs_extra
from buildoff.store.files import write_once

T = TypeVar("T")
BUSY_SECONDS = 30
BUSY = "The database is too busy"
DAMAGED = "The database is damaged"
PATIENCE = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 2,
    "tcp_user_timeout": 15_000,
}
"""How soon a PostgreSQL server that has gone silent is given up."""


class _Together(threading.local):
    tx: Connection | None = None


class Database(ABC):
    # The drivers would begin only at the first change of rows, or without our locks.
    _READ: ClassVar[str]
    _WRITE: ClassVar[str]
    _WRITE_CONCURRENTLY: ClassVar[str]

    def __init__(
        self, url: URL, writers: "threading.Lock | threading.Semaphore", **options: Any
    ) -> None:
        self.engine = create_engine(
            url,
            json_serializer=partial(json.dumps, separators=(",", ":"), allow_nan=False),
            json_deserializer=from_json,
            # Errors are logged, and the parameters hold users' text.
            hide_parameters=True,
            **options,
        )
        event.listen(self.engine.pool, "connect", self._configure)
        self._writers = writers
        self._together = _Together()
        self._syncing = True

    def read(self) -> AbstractContextManager[Connection]:
        """Sees the database as it was at one moment, and holds up nobody."""
        return self._transaction(self._READ)

    @contextmanager
    def write(self, *, concurrent: bool = False) -> Iterator[Connection]:
        """Commits on a normal exit. Never open one inside another.

        It is the only writer, in any process, so what it reads stays true. On PostgreSQL,
        `concurrent` ones run beside each other, and must lock the rows that they rely on:
        one board at most, and that before any run.
        """
        if shared := self._together.tx:
            yield shared
            return
        begin = self._WRITE_CONCURRENTLY if concurrent else self._WRITE
        with self._turn(), self._transaction(begin) as tx:
            yield tx

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Without a limit here, each writer in line would sit out the whole wait of the last."""
        if not self._writers.acquire(timeout=BUSY_SECONDS):
            raise Unavailable(BUSY, f"a write waited {BUSY_SECONDS} s for its turn")
        try:
            yield
        finally:
            self._writers.release()

    def write_together(self, operations: Sequence[Callable[[], T]]) -> list[T | Exception]:
        """Runs operations that are one write transaction each, under a single commit.

        One that raises is undone by itself, and its error takes the place of its result.
        """
        if len(operations) < 2:
            return [operation() for operation in operations]
        with self.write() as tx:
            self._together.tx = tx
            try:
                return [self._attempt(tx, operation) for operation in operations]
            finally:
                self._together.tx = None

    def _attempt(self, tx: Connection, operation: Callable[[], T]) -> T | Exception:
        # The commit releases every savepoint, which saves each operation a round trip.
        tx.exec_driver_sql("SAVEPOINT attempt")
        try:
            return operation()
        except Exception as error:
            if isinstance(error, DBAPIError) and self._outage(error):
                raise
            tx.exec_driver_sql("ROLLBACK TO attempt")
            return error

    def rebuild(self) -> AbstractContextManager[Connection]:
        """A write transaction in which tables may be made, changed and filled in any order."""
        return self.write()

    @contextmanager
    def _transaction(self, *opening: str) -> Iterator[Connection]:
        try:
            with self.engine.connect() as tx:
                for statement in opening:
                    tx.exec_driver_sql(statement)
                yield tx
                tx.commit()
        except PoolTimeout as error:
            raise Unavailable(BUSY, error) from error
        except DBAPIError as error:
            if problem := self._outage(error):
                raise Unavailable(problem, error.orig or error) from error
            raise

    def close(self) -> None:
        self.engine.dispose()

    def stop_syncing(self) -> None:
        """For filling a scratch arena: a power cut may then lose the last commits."""
        self._syncing = False
        self.engine.dispose()

    @abstractmethod
    def _configure(self, connection: Any, _record: Any) -> None: ...

    @abstractmethod
    def _outage(self, error: DBAPIError) -> str | None:
        """What is wrong with the database itself, or None if the fault is the statement's."""


class Sqlite(Database):
    _READ = "BEGIN"
    _WRITE = _WRITE_CONCURRENTLY = "BEGIN IMMEDIATE"
    _OUTAGES: ClassVar = {
        sqlite3.SQLITE_FULL: "The database's disk is full",
        sqlite3.SQLITE_IOERR: "The database's disk is full or failing",
        sqlite3.SQLITE_CANTOPEN: "The database cannot be opened",
        sqlite3.SQLITE_READONLY: "The database cannot be written to",
        sqlite3.SQLITE_BUSY: BUSY,
        sqlite3.SQLITE_CORRUPT: DAMAGED,
        sqlite3.SQLITE_NOTADB: DAMAGED,
    }

    def __init__(self, path: Path, *, frozen: bool = False) -> None:
        """A `frozen` file is one that nobody writes to, and may be on a read-only disk."""
        if not path.exists():
            _create_private(path)
        query = {"uri": "true", "immutable": str(int(frozen))}
        super().__init__(
            URL.create("sqlite", database=path.absolute().as_uri(), query=query),
            # SQLite's own waiting is a sleep and retry, which is slow and unfair under load.
            threading.Lock(),
            connect_args={"isolation_level": None, "timeout": BUSY_SECONDS},
            max_overflow=-1,
            # The connection that was used last has the pages in its cache.
            pool_use_lifo=True,
            pool_size=40,
        )

    @contextmanager
    def rebuild(self) -> Iterator[Connection]:
        # SQLite changes a table by making it anew, which its checks of references would forbid.
        opening = "PRAGMA foreign_keys = OFF", "PRAGMA cache_size = -200000", self._WRITE
        with self._turn(), self._transaction(*opening) as tx:
            tx.detach()
            yield tx
            if broken := tx.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise Unavailable(DAMAGED, f"{broken.table} names a missing row of {broken.parent}")

    def keep_others_out(self) -> bool:
        """Until this is closed; use one transaction at a time. False if another has it open."""
        with self.engine.connect() as only:
            only.exec_driver_sql("PRAGMA busy_timeout = 0")
            only.exec_driver_sql("PRAGMA locking_mode = EXCLUSIVE")
            try:
                # The log is folded into the file, which can then be renamed by itself.
                only.exec_driver_sql("PRAGMA journal_mode = DELETE")
                only.exec_driver_sql("BEGIN EXCLUSIVE")
            except OperationalError:
                return False
        return True

    def _configure(self, connection: sqlite3.Connection, _record: Any) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute(f"PRAGMA synchronous = {'FULL' if self._syncing else 'NORMAL'}")
        connection.execute("PRAGMA foreign_keys = ON")
        # The log grows while a backup or a fit reads, and would otherwise keep that size.
        connection.execute(f"PRAGMA journal_size_limit = {64 * 2**20}")

    def _outage(self, error: DBAPIError) -> str | None:
        return self._OUTAGES.get(getattr(error.orig, "sqlite_errorcode", 0) & 0xFF)


def _create_private(path: Path) -> None:
    """Already in WAL mode, because SQLite refuses one of two processes that switch at once."""
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder:
        with closing(sqlite3.connect(Path(folder, path.name))) as empty:
            empty.execute("PRAGMA synchronous = OFF")
            empty.execute("PRAGMA journal_mode = WAL")
        write_once(path, Path(folder, path.name).read_bytes())


class Postgres(Database):
    _LOCK = int.from_bytes(b"buildoff")
    _READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    _BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED"
    _WRITE = f"{_BEGIN}; SELECT pg_advisory_xact_lock({_LOCK})"
    _WRITE_CONCURRENTLY = f"{_BEGIN}; SELECT pg_advisory_xact_lock_shared({_LOCK})"
    _OUTAGES: ClassVar = {
        "53100": "The database's disk is full",
        "25006": "The database cannot be written to",
        "55P03": BUSY,
        "40P01": BUSY,
        "XX001": DAMAGED,
        "XX002": DAMAGED,
    }

    def __init__(self, url: str) -> None:
        with needs_extra("scale", "PostgreSQL"):
            super().__init__(
                make_url(url).set(drivername="postgresql+psycopg"),
                # Writers that wait for a lock must leave connections for the readers.
                threading.Semaphore(4),
                connect_args={"autocommit": True, **PATIENCE},
                pool_size=10,
                max_overflow=10,
                pool_timeout=BUSY_SECONDS,
            )

    def _configure(self, connection: Any, _record: Any) -> None:
        connection.execute(f"SET lock_timeout = '{BUSY_SECONDS}s'")
        # So that a machine which dies while it writes does not keep the lock for hours.
        connection.execute(
            "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 2; "
            "SET tcp_user_timeout = 15000"
        )
        if not self._syncing:
            connection.execute("SET synchronous_commit = off")

    def _outage(self, error: DBAPIError) -> str | None:
        state = getattr(error.orig, "sqlstate", None)
        if state in self._OUTAGES:
            return self._OUTAGES[state]
        never_connected = isinstance(error, OperationalError) and state is None
        if never_connected or error.connection_invalidated:
            return "The database cannot be reached"
        return None


def upsert(tx: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that takes an ON CONFLICT clause, on either database."""
    return sqlite.insert(table) if tx.dialect.name == "sqlite" else postgresql.insert(table)
