"""What the public may see of a lot. None of it names a challenger before its duel has closed."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from buildoff.arena.systems import LABEL
from buildoff.arena.tasks import get_task
from buildoff.league.duels import IS_PENDING, IS_QUEUED, Status, find_duels, tallies, tally_of
from buildoff.league.lots import Lot, LotStatus
from buildoff.rules.duels import Outcome, Tally
from buildoff.store.tables import artifacts, duels, hidings, systems

HISTORY_PAGE = 50


@dataclass(frozen=True)
class OpenDuel:
    votes: int
    """How many have counted. The split is withheld."""
    votes_needed: int
    earliest: float
    deadline: float


@dataclass(frozen=True)
class LotState:
    id: str
    title: str
    prompt: str
    status: LotStatus
    holder: str | None
    queued: int
    duel: OpenDuel | None


@dataclass(frozen=True)
class Event:
    status: Status
    time: float | None
    challenger: str
    holder: str | None
    outcome: Outcome | None
    tally: Tally | None
    """As it stands now, without excluded voters."""
    rated: bool
    build: str | None
    """The challenger's, while it is on public pages."""


def lot_state(tx: Connection, lot: Lot) -> LotState:
    waiting = (
        duels.c.task_id == lot.task_id,
        duels.c.challenger_id.not_in(select(hidings.c.artifact_id)),
    )
    running = (
        OpenDuel(tally_of(tx, duel).votes, duel.votes_needed, duel.earliest, duel.deadline)
        for duel in find_duels(tx, duels.c.id == lot.duel_id)
    )
    return LotState(
        id=lot.id,
        title=lot.title,
        prompt=get_task(tx, lot.task_id).prompt,
        status=lot.status,
        holder=tx.scalar(select(LABEL).join(artifacts).where(artifacts.c.id == lot.holder_id)),
        queued=tx.scalar(select(func.count()).where(IS_QUEUED, *waiting)) or 0,
        duel=next(running, None),
    )


def lot_history(tx: Connection, lot: Lot, page: int = 1) -> list[Event]:
    """Newest first."""
    closed = select(duels.c.id).where(duels.c.task_id == lot.task_id, ~IS_PENDING)
    closed = closed.order_by(duels.c.closed_at.desc(), duels.c.id.desc())
    ids = tx.scalars(closed.limit(HISTORY_PAGE).offset((page - 1) * HISTORY_PAGE)).all()
    found = {duel.id: duel for duel in find_duels(tx, duels.c.id.in_(ids))}
    counts = tallies(tx, duels.c.id.in_(ids))
    made = select(artifacts.c.id, LABEL.label("system"), artifacts.c.public_id, artifacts.c.listed)
    sides = {side for duel in found.values() for side in duel.sides}
    builds = {
        row.id: row for row in tx.execute(made.join(systems).where(artifacts.c.id.in_(sides)))
    }
    events = []
    for duel in map(found.__getitem__, ids):
        build, resolved = builds[duel.challenger_id], duel.status == "resolved"
        event = Event(
            status=duel.status,
            time=duel.closed_at,
            challenger=build.system,
            holder=builds[duel.holder_id].system if duel.holder_id else None,
            outcome=duel.outcome,
            tally=counts[duel.id] if resolved else None,
            rated=resolved and duel.has_enough(counts[duel.id]),
            build=build.public_id if build.listed else None,
        )
        events.append(event)
    return events
