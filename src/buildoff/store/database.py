"""Transactions. One operation is one transaction, and it is on disk when it returns."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from pydantic_core import from_json
from sqlalchemy import URL, Connection, Table, create_engine, event
from sqlalchemy.dialects import postgresql, sqlite

BUSY_SECONDS = 30


class Database:
    def __init__(self, path: Path) -> None:
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"isolation_level": None, "timeout": BUSY_SECONDS},
            json_serializer=partial(json.dumps, separators=(",", ":"), allow_nan=False),
            json_deserializer=from_json,
            max_overflow=-1,
        )
        event.listen(self.engine.pool, "connect", self._configure)
        self._synchronous = "FULL"
        # SQLite's own waiting is a sleep and retry, which is slow and unfair under load.
        self._writing = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._transaction("BEGIN") as tx:
            yield tx

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Commits on a normal exit. Never open one inside another."""
        with self._writing, self._transaction("BEGIN IMMEDIATE") as tx:
            yield tx

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        # The driver would begin only at the first change of rows, leaving out reads and DDL.
        with self.engine.begin() as tx:
            tx.exec_driver_sql(begin)
            yield tx

    def close(self) -> None:
        self.engine.dispose()

    def stop_syncing(self) -> None:
        """For filling a scratch arena: a power cut may then lose the last commits."""
        self._synchronous = "NORMAL"
        self.engine.dispose()

    def _configure(self, connection: sqlite3.Connection, _record: Any) -> None:
        for pragma in (
            "journal_mode = WAL",
            f"synchronous = {self._synchronous}",
            "foreign_keys = ON",
        ):
            connection.execute(f"PRAGMA {pragma}")


def upsert(tx: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that takes an ON CONFLICT clause, on either database."""
    return sqlite.insert(table) if tx.dialect.name == "sqlite" else postgresql.insert(table)
