"""The one vote log. A vote is never edited or deleted."""

from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, update

from buildoff.arena.accounts.voting import require_may_vote
from buildoff.arena.ballots import Ballot, close_ballot, get_ballot, matchup, own_ballot
from buildoff.arena.boards import get_board
from buildoff.arena.core import Arena
from buildoff.arena.naming import Makers, name_ballot
from buildoff.arena.voters import Voter, is_excluded
from buildoff.errors import BadInput
from buildoff.store.tables import boards, votes

SHARES = {"left": 1.0, "right": 0.0, "tie": 0.5, "skip": None}


@dataclass(frozen=True)
class Answer:
    choice: str
    share: float | None
    """The left side's share, or None for an answer that states no preference."""
    detail: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Receipt:
    counted: bool
    reveal: Makers | None


_CAST = insert(votes)
_TALLY = (
    update(boards)
    .where(boards.c.id == bindparam("board_id"))
    .values(revision=boards.c.revision + 1, votes=boards.c.votes + 1)
)
_EXCLUDED = select(is_excluded(bindparam("voter")))
_CLOSED = {
    "voted": ("already_voted", "You have already voted on this ballot."),
    "expired": ("ballot_expired", "This ballot has expired. Ask for another."),
    "withdrawn": (
        "ballot_withdrawn",
        "This ballot was withdrawn: a build on it has left the board, or was named to you. "
        "Ask for another.",
    ),
}


def read_choice(body: dict[str, Any]) -> Answer:
    choice = body.get("choice")
    if body.keys() != {"choice"} or not isinstance(choice, str) or choice not in SHARES:
        raise BadInput(f'Send {{"choice": ...}}, with one of: {", ".join(SHARES)}.')
    return Answer(choice, SHARES[choice])


def cast(arena: Arena, ballot_id: str, voter: Voter, body: dict[str, Any]) -> Receipt:
    with arena.db.write(concurrent=True) as tx:
        ballot = own_ballot(tx, ballot_id, voter)
        board = get_board(tx, ballot.board_id, locked=True)
        kind = arena.kind(board)
        require_may_vote(arena, tx, voter)
        _use_up(arena, tx, ballot)
        if board.status != "open":
            raise BadInput(f"{board.title} is closed to voting.", code="board_closed", status=409)
        answer = kind.read_answer(arena, tx, ballot, body)
        _record(arena, tx, ballot, voter, answer)
        kind.after_vote(arena, tx, board, ballot, voter, answer)
        counted = answer.share is not None and not tx.scalar(_EXCLUDED, {"voter": voter.hash})
        counted = counted and kind.counts(tx, ballot)
        shown = kind.publishes_names and kind.why_unnamed(tx, board, ballot) is None
        return Receipt(counted, name_ballot(arena, tx, ballot, voter) if shown else None)


def _use_up(arena: Arena, tx: Connection, ballot: Ballot) -> None:
    """Of several votes on one ballot at the same moment, exactly one gets past this."""
    expired = ballot.closed_as is None and ballot.has_expired(arena.clock())
    if expired or not close_ballot(arena, tx, ballot, "voted"):
        code, message = _CLOSED[get_ballot(tx, ballot.id).closed_as or "expired"]
        raise BadInput(message, code=code, status=409)


def _record(arena: Arena, tx: Connection, ballot: Ballot, voter: Voter, answer: Answer) -> None:
    now = arena.clock()
    row = {
        **vars(answer),
        "ballot_id": ballot.id,
        "board_id": ballot.board_id,
        "left_id": ballot.left_id,
        "right_id": ballot.right_id,
        "matchup": matchup(ballot.left_id, ballot.right_id),
        "voter": voter.hash,
        "address": voter.address,
        "named": ballot.named,
        "simulated": voter.simulated,
        "seconds": now - ballot.dealt_at,
        "cast_at": now,
    }
    tx.execute(_CAST, row)
    tx.execute(_TALLY, {"board_id": ballot.board_id})
