"""What is known of each game beside its artifact, and how long a ballot's games were played."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Table, Text

from buildoff.store.tables.base import blob_column, metadata, reference, required

games = Table(
    "games",
    metadata,
    reference("artifact_id", "artifacts", primary_key=True),
    # Of its round, task, model, source and files as they came, so that it is imported once.
    required("fingerprint", Text, unique=True),
    required("source", Text),
    required("making", JSON),
    # The URLs on other hosts that it asks for, and that have no stored copy.
    required("outside", JSON),
    required("mentions", JSON),
    blob_column("screenshots", JSON),
    blob_column("clip", nullable=True),
    required("build_check", JSON),
    Column("checked_at", Double),
    required("published", Boolean, default=False),
    required("dropped", Boolean, default=False),
)

plays = Table(
    "plays",
    metadata,
    Column("ballot_id", Text, ForeignKey("ballots.id"), primary_key=True),
    required("left_seconds", Double),
    required("right_seconds", Double),
    # The side of the last report, until the voter turns to another ballot.
    Column("side", Text),
    required("reported_at", Double),
)
