"""What every table is declared with. Times are seconds since 1970, in UTC."""

from typing import Any

from sqlalchemy import BigInteger, Column, ForeignKey, Integer, MetaData, Text

# Named constraints can be changed by a later migration on either database.
metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def serial() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def blob_column(
    name: str, kind: Any = Text, *, nullable: bool = False, **options: Any
) -> Column[Any]:
    """Holds a blob's digest, or JSON with digests anywhere in it. `buildoff doctor` checks them."""
    return Column(name, kind, nullable=nullable, info={"blobs": True}, **options)


def counter(name: str) -> Column[int]:
    return Column(name, BigInteger, nullable=False, default=0)


def reference(name: str, table: str, *, nullable: bool = False, **options: Any) -> Column[int]:
    return Column(name, Integer, ForeignKey(f"{table}.id"), nullable=nullable, **options)
