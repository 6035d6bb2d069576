"""Task packs, studies, and the people who vote in them."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from buildoff.store.tables.base import counter, metadata, reference, required, serial

packs = Table(
    "packs",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    required("held_out", Boolean),
    # As it was written, with its templates, so that it can be rotated.
    required("document", JSON),
    Column("retired_at", Double),
)

# One row for each version. A board's study is the latest version that names the board.
studies = Table(
    "studies",
    metadata,
    serial(),
    required("name", Text),
    required("version", Integer),
    reference("board_id", "boards", index=True),
    # The very text that was hashed.
    required("document", Text),
    required("sha256", Text),
    required("crowd_key", Text),
    Column("runs_closed_at", Double),
    counter("looks_passed"),
    required("stopped", Boolean, default=False),
    # What guides the informative dealer: shares by pair of systems, and their latest fit.
    Column("points", JSON),
    Column("strengths", JSON),
    Column("released_at", Double),
    Column("digest", Text),
    Column("findings", Text),
    UniqueConstraint("name", "version"),
)

participants = Table(
    "participants",
    metadata,
    serial(),
    reference("board_id", "boards"),
    # The operator's name for them, or their id on a crowd platform. No release holds it.
    required("label", Text),
    required("token", Text, unique=True),
    required("pseudonym", Text),
    required("code", Text),
    required("answers", JSON, default={}),
    Column("joined_at", Double),
    counter("answered"),
    counter("counted"),
    counter("checks_answered"),
    counter("checks_failed"),
    Column("voted_at", Double),
    # How many votes the study had when somebody excluded them.
    Column("excluded_after", Integer),
    Column("excluded_for", Text),
    UniqueConstraint("board_id", "label"),
)

# A participant may use several browsers, and each is a voter of its own to the arena.
participant_voters = Table(
    "participant_voters",
    metadata,
    reference("board_id", "boards", primary_key=True),
    Column("voter", Text, primary_key=True),
    reference("participant_id", "participants"),
)

study_ballots = Table(
    "study_ballots",
    metadata,
    Column("ballot_id", Text, ForeignKey("ballots.id"), primary_key=True),
    reference("participant_id", "participants", index=True),
    # The answer that an attention check asks for.
    Column("instructed", Text),
)
