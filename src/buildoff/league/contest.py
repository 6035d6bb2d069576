"""Moving a lot on: close its duel if that is due, then let the queue in.

Everything here runs with the board locked, which is why a duel resolves exactly once.
"""

from typing import Any

from sqlalchemy import Connection, literal, select, update

from buildoff.arena.boards import Board, get_board, mark_changed
from buildoff.arena.core import Arena
from buildoff.arena.entries import deactivate, enter, get_artifact, set_listed
from buildoff.league.duels import (
    CAST,
    HAS_ITS_VOTES,
    IS_OPEN,
    IS_PENDING,
    IS_QUEUED,
    Duel,
    duel_terms,
    find_duels,
    tally_of,
)
from buildoff.league.lots import lot_of
from buildoff.store.database import upsert
from buildoff.store.tables import artifacts, duel_votes, duels, hidings, lots, namings, votes

HOUR = 3_600
_HIDDEN = select(hidings.c.artifact_id)


def settle(arena: Arena, tx: Connection, board: Board, task_id: int) -> None:
    """Safe to repeat."""
    on_lot = duels.c.task_id == task_id
    for duel in find_duels(tx, on_lot, IS_OPEN):
        if not _close_if_due(arena, tx, duel):
            return
    for duel in find_duels(tx, on_lot, IS_QUEUED, duels.c.challenger_id.not_in(_HIDDEN)):
        if not _admit(arena, tx, duel):
            break
    # Any build on the lot could be a side of the duel or a copy of one, so all leave the site.
    shown = select(duels.c.challenger_id).where(on_lot, ~IS_PENDING)
    set_listed(tx, lot_of(tx, task_id).status != "contested", artifacts.c.id.in_(shown))
    mark_changed(tx, board.id)


def settle_due_lots(arena: Arena, board: Board) -> None:
    now = arena.clock()
    with arena.db.read() as tx:
        ended = (duels.c.deadline < now) | ((duels.c.earliest <= now) & HAS_ITS_VOTES)
        forfeited = select(lots.c.task_id).where(
            lots.c.holder_id.in_(_HIDDEN.where(hidings.c.hidden_at < _grace_began(arena, tx)))
        )
        waiting = duels.c.task_id.in_(forfeited) & duels.c.challenger_id.not_in(_HIDDEN)
        due = find_duels(tx, IS_OPEN, ended) + find_duels(tx, IS_QUEUED, waiting)
    for duel in due:
        with arena.db.write() as tx:
            settle(arena, tx, get_board(tx, board.id, locked=True), duel.task_id)


def _grace_began(arena: Arena, tx: Connection) -> float:
    """A hidden holder keeps its lot for as long as a duel waits, so that hiding can be undone."""
    return arena.clock() - duel_terms(tx).expiry_hours * HOUR


def _close_if_due(arena: Arena, tx: Connection, duel: Duel) -> bool:
    now, tally, sides = arena.clock(), tally_of(tx, duel), duel.sides
    if tx.scalar(_HIDDEN.where(hidings.c.artifact_id.in_(sides))):
        _change(tx, duel, status="queued")
    elif duel.has_enough(tally) and now >= duel.earliest:
        _change(tx, duel, status="resolved", outcome=tally.outcome, closed_at=now)
        if tally.outcome == "challenger":
            _hand_over(tx, duel)
    elif now > duel.deadline:
        _change(tx, duel, status="expired", closed_at=now)
    else:
        return False
    for side in sides:
        # Ballots that are out stay valid: a late vote is kept, and does not count.
        deactivate(arena, tx, get_artifact(tx, side), withdraw=False)
    _note_acquaintance(arena, tx, duel)
    return True


def _note_acquaintance(arena: Arena, tx: Connection, duel: Duel) -> None:
    """Whoever voted will know the holder's build when it returns, and its maker is public."""
    holder = literal(lot_of(tx, duel.task_id).holder_id)
    closed = select(duels.c.id).where(duels.c.id == duel.id, ~IS_PENDING)
    voters = select(votes.c.voter, holder, literal(arena.clock())).select_from(CAST)
    known = upsert(tx, namings).from_select(
        ["voter", "artifact_id", "named_at"], voters.where(duel_votes.c.duel_id.in_(closed))
    )
    tx.execute(known.on_conflict_do_nothing())


def _admit(arena: Arena, tx: Connection, duel: Duel) -> bool:
    """Whether the challenge left the queue with the lot still free for the next one."""
    holder_id, now = lot_of(tx, duel.task_id).holder_id, arena.clock()
    hidden_at = tx.scalar(select(hidings.c.hidden_at).where(hidings.c.artifact_id == holder_id))
    if holder_id is None or (hidden_at is not None and hidden_at < _grace_began(arena, tx)):
        _change(tx, duel, status="claimed", holder_id=holder_id, closed_at=now)
        _hand_over(tx, duel)
        return True
    if hidden_at is not None:
        return False
    holder, challenger = (get_artifact(tx, id_) for id_ in (holder_id, duel.challenger_id))
    if holder.system_id == challenger.system_id:
        _change(tx, duel, status="void", closed_at=now)
        return True
    _open(arena, tx, duel, holder_id)
    enter(arena, tx, holder)
    enter(arena, tx, challenger)
    return False


def _open(arena: Arena, tx: Connection, duel: Duel, holder_id: int) -> None:
    if duel.holder_id not in (None, holder_id):
        # The lot changed hands while this duel was paused, so its votes were on another pair.
        earlier = duel_votes.c.duel_id == duel.id, duel_votes.c.set_aside.is_(None)
        tx.execute(update(duel_votes).where(*earlier).values(set_aside="holder_changed"))
    terms = duel_terms(tx)
    earliest = arena.clock() + terms.min_hours * HOUR
    times = {"earliest": earliest, "deadline": earliest + terms.expiry_hours * HOUR}
    _change(tx, duel, status="open", holder_id=holder_id, votes_needed=terms.votes, **times)


def _hand_over(tx: Connection, duel: Duel) -> None:
    lot = update(lots).where(lots.c.task_id == duel.task_id)
    tx.execute(lot.values(holder_id=duel.challenger_id))


def _change(tx: Connection, duel: Duel, **values: Any) -> None:
    tx.execute(update(duels).where(duels.c.id == duel.id).values(**values))
