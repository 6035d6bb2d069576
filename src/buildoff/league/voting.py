"""Dealing the open duels, and which votes count toward them."""

from collections.abc import Iterator, Set

from sqlalchemy import Connection, case, insert, select

from buildoff.arena.ballots import Ballot, withdraw_ballots
from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.pairs import PAIRS, Candidate, Pair
from buildoff.arena.voters import Voter
from buildoff.arena.votes import Answer
from buildoff.league.duels import CAST, HAS_ITS_VOTES, IS_OPEN, IS_PENDING, find_duels
from buildoff.rules.pairing import first_goes_left
from buildoff.store.tables import ballots, duel_votes, duels, entries, pairs, votes

FRONT_OF_QUEUE = 20
"""The oldest duels share the ballots: few enough to resolve, and enough that a crowd of voters
does not pile on to one that needs only three."""

_holder, _challenger = entries.alias(), entries.alias()
_holder_is_first = _holder.c.system_id < _challenger.c.system_id
_OPEN_DUELS = (
    PAIRS.add_columns(duels.c.id, duels.c.holder_id, duels.c.challenger_id, _holder_is_first)
    .select_from(duels)
    .join(_holder, _holder.c.artifact_id == duels.c.holder_id)
    .join(_challenger, _challenger.c.artifact_id == duels.c.challenger_id)
    .join(
        pairs,
        (pairs.c.board_id == _holder.c.board_id)
        & (
            pairs.c.first_id
            == case((_holder_is_first, _holder.c.system_id), else_=_challenger.c.system_id)
        )
        & (
            pairs.c.second_id
            == case((_holder_is_first, _challenger.c.system_id), else_=_holder.c.system_id)
        ),
    )
    .where(IS_OPEN)
)


def duel_candidates(
    arena: Arena, tx: Connection, voter: Voter, barred: Set[int]
) -> Iterator[Candidate]:
    """Last come duels that need no more votes, and those where this voter's would not count."""
    only_waiting = case((duels.c.earliest > arena.clock(), HAS_ITS_VOTES), else_=False)
    taken = _duels_closed_to(tx, voter)
    ordered = _OPEN_DUELS.order_by(only_waiting, duels.c.earliest, duels.c.id)
    wanted = ordered.where(duels.c.id.not_in(taken))
    for query in (wanted, ordered.where(duels.c.id.in_(taken))) if taken else (ordered,):
        start, size = 0, FRONT_OF_QUEUE
        while rows := tx.execute(query.limit(size).offset(start)).all():
            for *fields, _, holder, challenger, holder_is_first in arena.rng.sample(
                rows, len(rows)
            ):
                if holder not in barred and challenger not in barred:
                    sides = (holder, challenger) if holder_is_first else (challenger, holder)
                    yield _candidate(arena, Pair(*fields), *sides)
            start, size = start + size, size * 4


def _candidate(arena: Arena, pair: Pair, first: int, second: int) -> Candidate:
    if first_goes_left(pair.left_lead, arena.rng):
        return Candidate(first, second, pair, first_on_left=True)
    return Candidate(second, first, pair, first_on_left=False)


def _duels_closed_to(tx: Connection, voter: Voter) -> set[int]:
    """An account is distinct wherever it is. Anybody else needs an address that has not voted."""
    if voter.account_id:
        return set()
    from_here = votes.c.address == voter.address, duel_votes.c.set_aside.is_(None)
    return set(
        tx.scalars(select(duels.c.id).select_from(CAST.join(duels)).where(IS_OPEN, *from_here))
    )


def withdraw_stale_ballots(arena: Arena, tx: Connection, board: Board, voter: Voter) -> None:
    """So that the dealer does not hand back a ballot whose duel has closed."""
    live = select(entries.c.artifact_id).where(entries.c.board_id == board.id, entries.c.active)
    stale = ballots.c.left_id.not_in(live) | ballots.c.right_id.not_in(live)
    held = ballots.c.voter == voter.hash, ballots.c.board_id == board.id
    withdraw_ballots(arena, tx, "withdrawn", *held, stale)


def record_duel_vote(
    arena: Arena, tx: Connection, ballot: Ballot, voter: Voter, answer: Answer
) -> None:
    sides = ballot.left_id, ballot.right_id
    [duel] = find_duels(tx, duels.c.challenger_id.in_(sides), duels.c.holder_id.in_(sides))
    set_aside = None
    if answer.share is None:
        set_aside = "skip"
    elif duel.status != "open" or arena.clock() > duel.deadline:
        set_aside = "late"
    elif duel.id in _duels_closed_to(tx, voter):
        set_aside = "same_address"
    tx.execute(insert(duel_votes).values(ballot_id=ballot.id, duel_id=duel.id, set_aside=set_aside))


def counts_toward_duel(tx: Connection, ballot: Ballot) -> bool:
    aside = select(duel_votes.c.set_aside).where(duel_votes.c.ballot_id == ballot.id)
    return tx.execute(aside).scalar_one() is None


def is_sealed(tx: Connection, task_id: int, *artifact_ids: int) -> bool:
    """Whether naming these builds would give away a side of a duel that is open or to come."""
    telling = IS_OPEN | (IS_PENDING & duels.c.challenger_id.in_(artifact_ids))
    return bool(find_duels(tx, duels.c.task_id == task_id, telling))
