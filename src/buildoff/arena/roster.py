"""A board's active entries, held in memory until they change."""

from collections import defaultdict
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.tasks import Task, find_tasks
from buildoff.store.tables import artifacts, board_tasks, entries, systems, tasks


@dataclass(frozen=True)
class Roster:
    stamp: str
    holdings: dict[int, dict[str, list[int]]] = field(default_factory=lambda: defaultdict(dict))
    """Artifacts by system, then by lock."""
    weights: dict[str, float] = field(default_factory=dict)
    """Each lock's share of the ballots."""
    tasks: dict[int, Task] = field(default_factory=dict)
    """By artifact."""
    owned: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    """Artifacts by the account that owns their system."""


def roster_of(arena: Arena, tx: Connection, board: Board) -> Roster:
    roster = arena.rosters.get(board.id)
    if roster is None or roster.stamp != board.roster_stamp:
        roster = arena.rosters[board.id] = _read_roster(tx, board)
    return roster


def _read_roster(tx: Connection, board: Board) -> Roster:
    entered = select(artifacts.c.task_id).where(artifacts.c.board_id == board.id)
    task_by_id = {task.id: task for task in find_tasks(tx, tasks.c.id.in_(entered))}
    offers = select(board_tasks).where(board_tasks.c.board_id == board.id)
    weights = {offer.task_id: offer.weight for offer in tx.execute(offers)}
    active = (
        select(
            artifacts.c.id, systems.c.id, entries.c.lock, artifacts.c.task_id, systems.c.owner_id
        )
        .select_from(entries.join(artifacts).join(systems, systems.c.id == entries.c.system_id))
        .where(entries.c.board_id == board.id, entries.c.active)
        .order_by(artifacts.c.id)
    )
    roster = Roster(board.roster_stamp)
    for artifact, system, lock, task, owner in tx.execute(active):
        roster.holdings[system].setdefault(lock, []).append(artifact)
        roster.weights[lock] = weights.get(task, 1.0)
        roster.tasks[artifact] = task_by_id[task]
        if owner is not None:
            roster.owned[owner].add(artifact)
    return roster
