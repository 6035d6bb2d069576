"""Runs, their calls, and the artifacts that they leave."""

from sqlalchemy import JSON, Boolean, Column, Double, Index, Integer, Table, Text, UniqueConstraint

from buildoff.store.tables.base import blob_column, counter, metadata, reference, required, serial

runs = Table(
    "runs",
    metadata,
    serial(),
    required("public_id", Text, unique=True),
    reference("board_id", "boards", index=True),
    reference("system_id", "systems"),
    reference("task_id", "tasks"),
    Column("idempotency_key", Text),
    required("seed", Integer),
    required("engine_version", Integer),
    required("started_at", Double),
    required("deadline", Double),
    Column("ended_at", Double),
    Column("termination", Text),
    Column("note", Text),
    counter("calls"),
    counter("turns"),
    counter("actions"),
    counter("blocks"),
    counter("rejected"),
    counter("retried"),
    counter("recovered"),
    counter("resumed"),
    required("last_rejected", Boolean, default=False),
    required("usage", JSON, default={}),
    Column("heard_at", Double),
    Column("state_sha256", Text),
    Column("replay_sha256", Text),
    Column("geometry", JSON),
    UniqueConstraint("system_id", "idempotency_key"),
)
_running = runs.c.termination.is_(None)
Index("ix_runs_running", runs.c.deadline, sqlite_where=_running, postgresql_where=_running)

calls = Table(
    "calls",
    metadata,
    reference("run_id", "runs", primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("idempotency_key", Text),
    required("request_sha256", Text),
    required("turn", Integer),
    required("tool", Text),
    required("arguments", JSON),
    required("answer", JSON),
    required("operations", JSON),
    blob_column("images", JSON),
    required("recovered", Boolean),
    counter("retries"),
    required("latency_ms", Double),
    required("created_at", Double),
    UniqueConstraint("run_id", "idempotency_key"),
)

artifacts = Table(
    "artifacts",
    metadata,
    serial(),
    required("public_id", Text, unique=True),
    reference("board_id", "boards", index=True),
    reference("system_id", "systems", index=True),
    reference("task_id", "tasks"),
    reference("run_id", "runs", nullable=True, unique=True),
    required("kind", Text),
    blob_column("blob"),
    blob_column("thumbnail", nullable=True),
    # Blocks or lines of code: the covariate behind "do voters prefer bigger?".
    required("size", Integer),
    required("diagnostics", JSON),
    # Whether public pages may show it. Ballots go by its entry instead.
    required("listed", Boolean),
    required("created_at", Double),
)
