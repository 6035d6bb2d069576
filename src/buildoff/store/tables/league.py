"""Buildscape's lots, the duels on them, and which votes each duel counts."""

from sqlalchemy import Column, Double, ForeignKey, Index, Integer, Table, Text

from buildoff.store.tables.base import metadata, reference, required, serial

lots = Table(
    "lots",
    metadata,
    reference("task_id", "tasks", primary_key=True),
    # Counts from 1 without gaps, and gives the lot its id and its place on the map.
    required("number", Integer, unique=True),
    reference("founder_id", "accounts", nullable=True, index=True),
    reference("holder_id", "artifacts", nullable=True),
)

# One row for each finished build: first its place in the queue, then its duel, then history.
duels = Table(
    "duels",
    metadata,
    serial(),
    reference("task_id", "tasks", index=True),
    reference("challenger_id", "artifacts", unique=True),
    reference("holder_id", "artifacts", nullable=True),
    required("status", Text, index=True),
    Column("outcome", Text),
    # The terms that it opened under.
    required("votes_needed", Integer, default=0),
    required("earliest", Double, default=0),
    required("deadline", Double, default=0),
    Column("closed_at", Double),
)
_open = duels.c.status == "open"
Index("ix_duels_open", duels.c.task_id, unique=True, sqlite_where=_open, postgresql_where=_open)

duel_votes = Table(
    "duel_votes",
    metadata,
    Column("ballot_id", Text, ForeignKey("ballots.id"), primary_key=True),
    reference("duel_id", "duels", index=True),
    # Null if the vote counts, for as long as its voter is not excluded.
    Column("set_aside", Text),
)
