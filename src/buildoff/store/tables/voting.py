"""Entries, ballots, votes and cached standings. A voter is a salted hash."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from buildoff.store.tables.base import counter, metadata, reference, required, serial

entries = Table(
    "entries",
    metadata,
    reference("artifact_id", "artifacts", primary_key=True),
    reference("board_id", "boards"),
    reference("system_id", "systems"),
    required("lock", Text),
    required("active", Boolean),
    # The board's roster stamp on either side of this entry's last change.
    Column("stamp_before", Text, index=True),
    Column("stamp_after", Text),
    Index(None, "board_id", "system_id"),
    Index(None, "board_id", "lock"),
)

# One row for two systems that have shared a lock, so that dealing never scans votes.
pairs = Table(
    "pairs",
    metadata,
    serial(),
    reference("board_id", "boards"),
    reference("first_id", "systems"),
    reference("second_id", "systems"),
    required("dealable", Boolean),
    counter("dealt"),
    # How many more times the first system has been on the left than on the right.
    counter("left_lead"),
    required("dealt_by_artifact", JSON, default={}),
    # Breaks ties between equally covered pairs, at random.
    required("shuffle", Double),
    UniqueConstraint("board_id", "first_id", "second_id"),
    Index(None, "board_id", "second_id"),
    Index(None, "board_id", "dealable", "dealt", "shuffle"),
)

ballots = Table(
    "ballots",
    metadata,
    Column("id", Text, primary_key=True),
    reference("board_id", "boards"),
    reference("task_id", "tasks"),
    reference("left_id", "artifacts"),
    reference("right_id", "artifacts"),
    reference("pair_id", "pairs"),
    required("voter", Text),
    # Whether the voter had been shown a maker of either artifact.
    required("named", Boolean),
    required("dealt_at", Double),
    Column("closed_at", Double),
    Column("closed_as", Text),
)
_open = ballots.c.closed_at.is_(None)
Index("ix_ballots_open", ballots.c.voter, sqlite_where=_open, postgresql_where=_open)

votes = Table(
    "votes",
    metadata,
    serial(),
    Column("ballot_id", Text, ForeignKey("ballots.id"), nullable=False, unique=True),
    reference("board_id", "boards", index=True),
    reference("left_id", "artifacts"),
    reference("right_id", "artifacts"),
    required("voter", Text),
    # The two artifacts as one number, whichever side each was on.
    required("matchup", BigInteger),
    required("address", Text),
    required("choice", Text),
    Column("share", Double),
    required("detail", JSON),
    required("named", Boolean),
    required("simulated", Boolean),
    required("seconds", Double),
    required("cast_at", Double),
    UniqueConstraint("voter", "matchup"),
)

namings = Table(
    "namings",
    metadata,
    Column("voter", Text, primary_key=True),
    reference("artifact_id", "artifacts", primary_key=True),
    required("named_at", Double),
)

exclusions = Table(
    "exclusions",
    metadata,
    serial(),
    required("voter", Text, index=True),
    required("reason", Text),
    required("created_at", Double),
    Column("lifted_at", Double),
)

standings = Table(
    "standings",
    metadata,
    reference("board_id", "boards", primary_key=True),
    Column("view", Text, primary_key=True),
    required("revision", BigInteger),
    required("content", Text),
    required("milliseconds", Integer),
    required("computed_at", Double),
)
