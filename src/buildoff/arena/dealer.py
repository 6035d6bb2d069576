"""The one ballot dealer. A board's kind proposes candidates; this applies the voter's history."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import islice

from sqlalchemy import Connection, bindparam, insert, select

from buildoff.arena.accounts.voting import require_may_vote
from buildoff.arena.ballots import IS_OPEN, Ballot, matchup, new_ballot_id, withdraw_ballots
from buildoff.arena.boards import Board, get_public_board
from buildoff.arena.core import Arena
from buildoff.arena.history import knows_either, whole_history
from buildoff.arena.pairs import Candidate, count_ballot
from buildoff.arena.roster import Roster, roster_of
from buildoff.arena.tasks import Task
from buildoff.arena.voters import Voter
from buildoff.errors import BadInput
from buildoff.store.tables import ballots

MAX_OPEN_BALLOTS = 2

_HELD = select(ballots).where(ballots.c.voter == bindparam("voter"), IS_OPEN)
_DEAL = insert(ballots)
# One of the first candidates nearly always serves, so a voter's whole history is rarely read.
_SINGLE_LOOKUPS = 12


@dataclass(frozen=True)
class Dealt:
    ballot: Ballot
    board: Board
    task: Task
    prompt: str


def deal(
    arena: Arena, board_name: str, voter: Voter, holding: str | None = None, task: str | None = None
) -> Dealt:
    """A new ballot, or one that the voter already holds if they may have no more.

    `holding` is the ballot on the voter's screen, which is not wanted a second time. `task` is
    dealt first, on a board whose voters may choose.
    """
    with arena.db.write(concurrent=True) as tx:
        board = get_public_board(tx, board_name, locked=True)
        if board.status != "open":
            raise _no_ballot(f"{board.title} is closed to voting.")
        require_may_vote(arena, tx, voter)
        arena.kind(board).admit(arena, tx, board, voter)
        roster = roster_of(arena, tx, board)
        held = _held_ballots(arena, tx, board, voter)
        ballot = None
        if task and arena.kind(board).voters_choose_tasks:
            ballot = _ballot_on(arena, tx, board, roster, voter, held, task)
        if ballot is None and len(held) < MAX_OPEN_BALLOTS:
            ballot = _new_ballot(arena, tx, board, roster, voter, held)
        ballot = ballot or next((spare for spare in held if spare.id != holding), None)
        if ballot is None:
            raise _no_ballot(arena.kind(board).why_no_ballot(tx, board))
        its = roster.tasks[ballot.left_id]
        return Dealt(ballot, board, its, arena.kind(board).prompt_on(tx, board, ballot, its))


def _no_ballot(reason: str) -> BadInput:
    return BadInput(reason, code="no_ballot", status=404)


def _held_ballots(arena: Arena, tx: Connection, board: Board, voter: Voter) -> list[Ballot]:
    """The voter's live ballots on this board, oldest first."""
    found = (Ballot(*row) for row in tx.execute(_HELD, {"voter": voter.hash}))
    held = sorted((b for b in found if b.board_id == board.id), key=lambda b: b.dealt_at)
    if expired := [ballot.id for ballot in held if ballot.has_expired(arena.clock())]:
        withdraw_ballots(arena, tx, "expired", ballots.c.id.in_(expired))
    return [ballot for ballot in held if ballot.id not in expired]


def _ballot_on(
    arena: Arena,
    tx: Connection,
    board: Board,
    roster: Roster,
    voter: Voter,
    held: list[Ballot],
    task: str,
) -> Ballot | None:
    """One on the chosen task, for which the voter's oldest ballot makes room if need be."""
    others = {artifact for artifact, its in roster.tasks.items() if its.name != task}
    if ballot := next((ballot for ballot in held if ballot.left_id not in others), None):
        return ballot
    ballot = _new_ballot(arena, tx, board, roster, voter, held, others)
    if ballot and len(held) >= MAX_OPEN_BALLOTS:
        withdraw_ballots(arena, tx, "expired", ballots.c.id == held[0].id)
    return ballot


def _new_ballot(
    arena: Arena,
    tx: Connection,
    board: Board,
    roster: Roster,
    voter: Voter,
    held: list[Ballot],
    unwanted: Set[int] = frozenset(),
) -> Ballot | None:
    in_hand = {matchup(ballot.left_id, ballot.right_id) for ballot in held}
    own = roster.owned.get(voter.account_id, set()) if voter.account_id else set()

    def offered(barred: Set[int], seen: Set[int]) -> Iterator[Candidate]:
        for one in arena.kind(board).candidates(arena, tx, board, voter, barred):
            if one.left_id not in unwanted and matchup(one.left_id, one.right_id) not in seen:
                yield one

    first = islice(offered(own, in_hand), _SINGLE_LOOKUPS)
    candidate = next((c for c in first if not knows_either(tx, voter, c.left_id, c.right_id)), None)
    named: Set[int] = frozenset()
    if candidate is None:
        history = whole_history(tx, voter)
        named, seen = history.named, history.matchups | in_hand
        candidate = next(offered(own | named, seen), None)
        if candidate is None and named and arena.kind(board).publishes_names:
            candidate = next(offered(own, seen), None)
    if candidate is None:
        return None
    now, left, right = arena.clock(), candidate.left_id, candidate.right_id
    ballot = Ballot(
        id=new_ballot_id(now),
        board_id=board.id,
        task_id=roster.tasks[left].id,
        left_id=left,
        right_id=right,
        pair_id=candidate.pair.id,
        voter=voter.hash,
        named=left in named or right in named,
        dealt_at=now,
    )
    tx.execute(_DEAL, vars(ballot))
    count_ballot(arena, tx, candidate)
    return ballot
