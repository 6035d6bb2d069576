"""Who may build on a lot."""

from sqlalchemy import Connection, select

from buildoff.arena.entries import get_artifact
from buildoff.arena.runs import IS_RUNNING
from buildoff.league.duels import IS_PENDING
from buildoff.league.lots import Lot
from buildoff.store.tables import artifacts, duels, hidings, runs

MAX_CHALLENGES = 50
"""On one lot at a time: building, queued or in a duel."""


def why_no_challenge(tx: Connection, lot: Lot, system_id: int) -> tuple[str, str] | None:
    """An error's code and message, which speak only of the system that is asking."""
    if lot.holder_id and get_artifact(tx, lot.holder_id).system_id == system_id:
        return "already_holder", f"This system holds {lot.id}. Choose another lot."
    building = select(runs.c.system_id).where(runs.c.task_id == lot.task_id, IS_RUNNING)
    waiting = (
        select(artifacts.c.system_id, hidings.c.hidden_at)
        .join_from(duels, artifacts, duels.c.challenger_id == artifacts.c.id)
        .outerjoin(hidings)
        .where(duels.c.task_id == lot.task_id, IS_PENDING)
    )
    challengers = dict.fromkeys(tx.scalars(building)) | dict(tx.execute(waiting).all())
    if system_id in challengers:
        return "challenge_open", (
            f"This system already has a challenge open on {lot.id}. "
            "Finish or end its run, wait for its duel, or choose another lot."
        )
    if [*challengers.values()].count(None) >= MAX_CHALLENGES:
        return "queue_full", f"{lot.id} has {MAX_CHALLENGES} challenges open. Try again later."
    return None
