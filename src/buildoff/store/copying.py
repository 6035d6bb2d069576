"""Copies every table from one database to another, of either kind, and checks the copy.

The tables are read from the new database itself, so this knows none of them by name, and copies
an older data format as well as today's.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import JSON, Connection, MetaData, Table, Text, cast, func, select
from sqlalchemy.schema import AddConstraint, DropConstraint

from buildoff.errors import Unavailable

_BATCH = 2_000
Rows = Sequence[tuple[Any, ...]]


@dataclass
class _Checksum:
    """The same for the same rows in any order, within one process."""

    rows: int = 0
    total: int = 0

    def add(self, batch: Rows) -> Rows:
        self.rows += len(batch)
        self.total += sum(map(hash, batch))
        return batch


def copy_tables(source: Connection, target: Connection) -> dict[str, int]:
    """Fills the target's empty tables, in its `rebuild` transaction. Gives each one's row count."""
    found = MetaData()
    found.reflect(target, only=lambda name, _: name != "alembic_version")
    tables = [found.tables[name] for name in sorted(found.tables)]
    is_postgres = target.dialect.name == "postgresql"
    # Tables may refer to each other in a circle, so references are checked once all are in.
    references = [key for table in tables for key in table.foreign_key_constraints if is_postgres]
    for reference in references:
        target.execute(DropConstraint(reference))
    counts = {table.name: _copy_table(source, target, table) for table in tables}
    for reference in references:
        target.execute(AddConstraint(reference))
    return counts


def _copy_table(source: Connection, target: Connection, table: Table) -> int:
    sent, arrived = _Checksum(), _Checksum()
    write = _write_postgres if target.dialect.name == "postgresql" else _write_sqlite
    write(target, table, map(sent.add, _read(source, table)))
    for batch in _read(target, table):
        arrived.add(batch)
    if arrived != sent:
        raise Unavailable("The copy was given up", f"the table {table.name} did not arrive intact")
    return sent.rows


def _read(tx: Connection, table: Table) -> Iterator[Rows]:
    """JSON stays text, so it arrives exactly as it was written."""
    columns = (cast(c, Text) if isinstance(c.type, JSON) else c for c in table.c)
    with tx.execute(select(*columns).execution_options(yield_per=_BATCH)) as result:
        for batch in result.partitions():
            yield [*map(tuple, batch)]


def _quoted(tx: Connection, table: Table) -> tuple[str, str]:
    quote = tx.dialect.identifier_preparer.quote
    return quote(table.name), ", ".join(quote(column.name) for column in table.c)


def _write_sqlite(tx: Connection, table: Table, batches: Iterable[Rows]) -> None:
    name, columns = _quoted(tx, table)
    statement = f"INSERT INTO {name} ({columns}) VALUES ({', '.join('?' * len(table.c))})"
    for batch in batches:
        tx.exec_driver_sql(statement, batch)


def _write_postgres(tx: Connection, table: Table, batches: Iterable[Rows]) -> None:
    name, columns = _quoted(tx, table)
    driver: Any = tx.connection.driver_connection
    try:
        with driver.cursor().copy(f"COPY {name} ({columns}) FROM STDIN") as copy:
            for batch in batches:
                for row in batch:
                    copy.write_row(row)
    except tx.dialect.loaded_dbapi.Error as error:
        raise Unavailable(f"PostgreSQL did not take the table {table.name}", error) from error
    if (serial := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(name, serial.name)
        tx.execute(select(func.setval(sequence, func.max(serial))))
    tx.exec_driver_sql(f"ANALYZE {name}")
