"""Reports, the audit log of what moderators did, and what is hidden."""

from sqlalchemy import Boolean, Double, Table, Text

from buildoff.store.tables.base import metadata, reference, required, serial

reports = Table(
    "reports",
    metadata,
    serial(),
    reference("task_id", "tasks", index=True),
    # Null where the brief itself is reported.
    reference("artifact_id", "artifacts", nullable=True),
    required("voter", Text),
    required("reason", Text),
    required("created_at", Double),
    reference("closed_by", "actions", nullable=True, index=True),
)

# Rows are only ever added: undoing an action is another action.
actions = Table(
    "actions",
    metadata,
    serial(),
    required("verb", Text),
    required("subject", Text, index=True),
    required("reason", Text),
    # Null for a command, which only the operator can run.
    reference("actor_id", "accounts", nullable=True),
    reference("undoes", "actions", nullable=True, unique=True),
    required("created_at", Double),
)

# While an artifact is hidden, this holds what its `listed` and its entry's `active` would be.
hidings = Table(
    "hidings",
    metadata,
    reference("artifact_id", "artifacts", primary_key=True),
    required("listed", Boolean),
    required("active", Boolean),
    required("hidden_at", Double),
)
