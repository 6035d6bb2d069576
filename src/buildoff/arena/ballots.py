"""Ballots: two artifacts dealt to one voter, with their sides."""

import secrets
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Connection, bindparam, select, update

from buildoff.arena.boards import get_board
from buildoff.arena.core import Arena
from buildoff.arena.pairs import uncount_ballot
from buildoff.arena.voters import Voter
from buildoff.errors import BadInput, not_found
from buildoff.store.tables import ballots

Side = Literal["left", "right"]
Closing = Literal["voted", "expired", "withdrawn"]
LIFETIME_SECONDS = 3_600


@dataclass(frozen=True)
class Ballot:
    id: str
    board_id: int
    task_id: int
    left_id: int
    right_id: int
    pair_id: int
    voter: str
    named: bool
    dealt_at: float
    closed_at: float | None = None
    closed_as: Closing | None = None

    def artifact_id(self, side: Side) -> int:
        return self.left_id if side == "left" else self.right_id

    def has_expired(self, now: float) -> bool:
        return now > self.dealt_at + LIFETIME_SECONDS


IS_OPEN = ballots.c.closed_at.is_(None)
_BY_ID = select(ballots).where(ballots.c.id == bindparam("ballot_id"))
_CLOSE = update(ballots).where(ballots.c.id == bindparam("ballot_id"), IS_OPEN)


def new_ballot_id(now: float) -> str:
    """Unguessable. It starts with the time, so that inserts stay at the end of the index."""
    return f"{int(now * 1000):011x}{secrets.token_hex(12)}"


def matchup(one: int, other: int) -> int:
    return min(one, other) << 32 | max(one, other)


def get_ballot(tx: Connection, ballot_id: str) -> Ballot:
    row = tx.execute(_BY_ID, {"ballot_id": ballot_id}).first()
    if row is None:
        raise not_found("There is no such ballot.")
    return Ballot(*row)


def own_ballot(tx: Connection, ballot_id: str, voter: Voter) -> Ballot:
    ballot = get_ballot(tx, ballot_id)
    if ballot.voter != voter.hash:
        raise BadInput(
            "This ballot was dealt to another voter. Send the cookie that came with it.",
            code="not_your_ballot",
            status=403,
        )
    return ballot


def close_ballot(arena: Arena, tx: Connection, ballot: Ballot, closing: Closing) -> bool:
    """False if it was closed already."""
    values = {"ballot_id": ballot.id, "closed_at": arena.clock(), "closed_as": closing}
    return bool(tx.execute(_CLOSE, values).rowcount)


def withdraw_ballots(
    arena: Arena, tx: Connection, closing: Closing, *conditions: ColumnElement[bool]
) -> int:
    """Closes the matching open ballots without a vote."""
    found = [Ballot(*row) for row in tx.execute(select(ballots).where(IS_OPEN, *conditions))]
    for board_id in sorted({ballot.board_id for ballot in found}):
        get_board(tx, board_id, locked=True)
    for ballot in found:
        if close_ballot(arena, tx, ballot, closing):
            uncount_ballot(arena, tx, ballot.pair_id, ballot.left_id, ballot.right_id)
    return len(found)


def expire_ballots(arena: Arena) -> None:
    overdue = ballots.c.dealt_at < arena.clock() - LIFETIME_SECONDS
    with arena.db.read() as tx:
        ids = tx.scalars(select(ballots.c.id).where(IS_OPEN, overdue)).all()
    # In small transactions, so that voting never waits long for the write lock.
    for start in range(0, len(ids), 50):
        with arena.db.write() as tx:
            withdraw_ballots(arena, tx, "expired", ballots.c.id.in_(ids[start : start + 50]))
