"""Every table. A change here needs a migration, and a test fails until it has one."""

from buildoff.store.tables.accounts import (
    accounts,
    earlier_voters,
    identities,
    invitations,
    sign_ins,
)
from buildoff.store.tables.base import metadata
from buildoff.store.tables.building import artifacts, calls, runs
from buildoff.store.tables.catalog import board_tasks, boards, facts, systems, tasks, tokens
from buildoff.store.tables.league import duel_votes, duels, lots
from buildoff.store.tables.moderation import actions, hidings, reports
from buildoff.store.tables.rounds import games, plays
from buildoff.store.tables.studies import (
    packs,
    participant_voters,
    participants,
    studies,
    study_ballots,
)
from buildoff.store.tables.transcripts import transcripts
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
    "accounts",
    "actions",
    "artifacts",
    "ballots",
    "board_tasks",
    "boards",
    "calls",
    "duel_votes",
    "duels",
    "earlier_voters",
    "entries",
    "exclusions",
    "facts",
    "games",
    "hidings",
    "identities",
    "invitations",
    "lots",
    "metadata",
    "namings",
    "packs",
    "pairs",
    "participant_voters",
    "participants",
    "plays",
    "reports",
    "runs",
    "sign_ins",
    "standings",
    "studies",
    "study_ballots",
    "systems",
    "tasks",
    "tokens",
    "transcripts",
    "votes",
]
