"""Every table. A change here needs a migration, and a test fails until it has one."""

from buildoff.store.tables.base import metadata
from buildoff.store.tables.building import artifacts, calls, runs
from buildoff.store.tables.catalog import board_tasks, boards, facts, systems, tasks, tokens
from buildoff.store.tables.voting import (
    ballots,
    entries,
    exclusions,
    namings,
    pairs,
    standings,
    votes,
)

__all__ = [
    "artifacts",
    "ballots",
    "board_tasks",
    "boards",
    "calls",
    "entries",
    "exclusions",
    "facts",
    "metadata",
    "namings",
    "pairs",
    "runs",
    "standings",
    "systems",
    "tasks",
    "tokens",
    "votes",
]
