"""Brings a database to this program's schema, in one transaction."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from buildoff.errors import BadInput
from buildoff.store.database import Database

if TYPE_CHECKING:
    from alembic.config import Config

FOLDER = Path(__file__).parent


def revisions() -> list[str]:
    """Read from the file names, because importing Alembic would slow every command."""
    return sorted(file.name[:4] for file in (FOLDER / "versions").glob("[0-9]*.py"))


def known_revision(tx: Connection) -> str | None:
    """The database's data format, or None if it is empty. A newer one is refused."""
    if not inspect(tx).has_table("alembic_version"):
        return None
    stored: str | None = tx.scalar(text("SELECT version_num FROM alembic_version"))
    if stored is not None and stored not in revisions():
        raise BadInput(
            f"This arena has data format {stored}, from a newer buildoff. This one reads up to "
            f"{revisions()[-1]}, so upgrade it. Nothing was changed."
        )
    return stored


def alembic_config(tx: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": tx})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    return config


def upgrade(tx: Connection, revision: str = "head") -> None:
    from alembic import command

    command.upgrade(alembic_config(tx), revision)


def migrate(database: Database) -> None:
    with database.read() as tx:
        if known_revision(tx) == revisions()[-1]:
            return
    with database.rebuild() as tx:
        known_revision(tx)  # Another process, perhaps a newer one, may have got here first.
        upgrade(tx)
