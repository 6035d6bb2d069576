"""Drafts the next migration from the tables: `python -m buildoff.store.migrations "Message."`"""

import sys
import tempfile
from pathlib import Path

from alembic import command

from buildoff.store.database import Sqlite
from buildoff.store.migrations import alembic_config, revisions, upgrade

with tempfile.TemporaryDirectory() as folder, Sqlite(Path(folder, "draft.db")).write() as tx:
    upgrade(tx)
    number = f"{len(revisions()) + 1:04}"
    command.revision(alembic_config(tx), sys.argv[1], autogenerate=True, rev_id=number)
