"""Duels as they are stored, their terms, and the count of their votes."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Connection, case, func, select

from buildoff.arena.voters import is_excluded
from buildoff.rules.duels import DuelTerms, Outcome, Tally
from buildoff.store.database import upsert
from buildoff.store.tables import duel_votes, duels, facts, votes

Status = Literal["queued", "open", "resolved", "expired", "claimed", "void"]


@dataclass(frozen=True)
class Duel:
    id: int
    task_id: int
    challenger_id: int
    holder_id: int | None
    status: Status
    """A build that takes a lot without a vote is `claimed`."""
    outcome: Outcome | None
    votes_needed: int
    """Like `earliest` and `deadline`, 0 until the duel opens."""
    earliest: float
    deadline: float
    closed_at: float | None

    @property
    def sides(self) -> list[int]:
        return [side for side in (self.holder_id, self.challenger_id) if side]

    def has_enough(self, tally: Tally) -> bool:
        return tally.votes >= self.votes_needed


IS_OPEN = duels.c.status == "open"
IS_QUEUED = duels.c.status == "queued"
IS_PENDING = duels.c.status.in_(("queued", "open"))
"""Nothing public may name the challenger of such a duel."""
IS_RESOLVED = duels.c.status == "resolved"

CAST = duel_votes.join(votes, votes.c.ballot_id == duel_votes.c.ballot_id)
COUNTS = duel_votes.c.set_aside.is_(None) & ~is_excluded(votes.c.voter)
HAS_ITS_VOTES = (
    select(func.count()).select_from(CAST).where(duel_votes.c.duel_id == duels.c.id, COUNTS)
).scalar_subquery() >= duels.c.votes_needed


def find_duels(tx: Connection, *conditions: ColumnElement[bool]) -> list[Duel]:
    return [Duel(*row) for row in tx.execute(select(duels).where(*conditions).order_by(duels.c.id))]


def tallies(tx: Connection, *conditions: ColumnElement[bool]) -> dict[int, Tally]:
    """By duel. They are counted afresh each time, so an exclusion applies and lifts at once."""
    holders_share = case(
        (votes.c.left_id == duels.c.holder_id, votes.c.share), else_=1 - votes.c.share
    )
    sides = (func.sum(case((holders_share == share, 1), else_=0)) for share in (1, 0, 0.5))
    query = select(duels.c.id, *sides).select_from(CAST.join(duels)).where(COUNTS, *conditions)
    counted = {id_: Tally(*counts) for id_, *counts in tx.execute(query.group_by(duels.c.id))}
    return defaultdict(Tally, counted)


def tally_of(tx: Connection, duel: Duel) -> Tally:
    return tallies(tx, duels.c.id == duel.id)[duel.id]


def duel_terms(tx: Connection) -> DuelTerms:
    stored = tx.scalar(select(facts.c.value).where(facts.c.name == "duel terms"))
    return DuelTerms.model_validate_json(stored or "{}")


def set_duel_terms(tx: Connection, terms: DuelTerms) -> None:
    """Kept in the database, since a command can open a duel as well as a server can."""
    value = {"value": terms.model_dump_json()}
    stored = upsert(tx, facts).values(name="duel terms", **value)
    tx.execute(stored.on_conflict_do_update(index_elements=["name"], set_=value))
