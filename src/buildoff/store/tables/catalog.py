"""What an operator declares: boards, systems and tasks."""

from sqlalchemy import JSON, Boolean, Column, Double, Integer, Table, Text, UniqueConstraint

from buildoff.store.tables.base import counter, metadata, reference, required, serial

facts = Table(
    "facts",
    metadata,
    Column("name", Text, primary_key=True),
    required("value", Text),
)

boards = Table(
    "boards",
    metadata,
    serial(),
    required("name", Text, unique=True),
    required("title", Text),
    required("kind", Text),
    required("track", Text),
    required("contract_json", Text),
    required("status", Text),
    # Moves whenever the standings would, and so says whether a cached copy is stale.
    counter("revision"),
    counter("votes"),
    # Drawn anew whenever the entries change; a counter could repeat after a rollback.
    required("roster_stamp", Text),
    required("created_at", Double),
)

systems = Table(
    "systems",
    metadata,
    serial(),
    required("name", Text),
    required("version", Integer),
    required("track", Text),
    required("declaration", JSON),
    required("declaration_sha256", Text),
    reference("owner_id", "accounts", nullable=True, index=True),
    required("created_at", Double),
    UniqueConstraint("name", "version"),
    UniqueConstraint("name", "declaration_sha256"),
)

tokens = Table(
    "tokens",
    metadata,
    serial(),
    reference("system_id", "systems", index=True),
    required("sha256", Text, unique=True),
    required("created_at", Double),
    Column("revoked_at", Double),
    # The token that this one was got through, and is revoked with.
    Column("parent_id", Integer),
)

tasks = Table(
    "tasks",
    metadata,
    serial(),
    required("name", Text),
    required("title", Text),
    required("family", Text),
    required("prompt", Text),
    required("keep_empty", JSON),
    required("public", Boolean),
    Column("pack", Text),
    Column("pack_version", Integer),
    # Whether a new controlled board deals it.
    required("current", Boolean),
    required("created_at", Double),
    # By a moderator. No page shows it, and no run is dealt it.
    required("hidden", Boolean, default=False),
    # For a challenge that an earlier pack or version had too: the id that it had first.
    Column("first_id", Integer),
)

board_tasks = Table(
    "board_tasks",
    metadata,
    reference("board_id", "boards", primary_key=True),
    reference("task_id", "tasks", primary_key=True),
    required("weight", Double, default=1.0),
)
