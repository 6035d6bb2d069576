"""A board's active entries, held in memory by whoever holds the board's lock."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, bindparam, select

from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.tasks import Task, find_tasks
from buildoff.store.tables import artifacts, board_tasks, entries, systems, tasks

MAX_STEPS = 200
"""A copy that is more changes behind than this is quicker to read anew."""

_ENTRIES = select(
    entries.c.artifact_id,
    entries.c.system_id,
    entries.c.lock,
    artifacts.c.task_id,
    systems.c.owner_id,
    entries.c.active,
    entries.c.stamp_after,
).select_from(entries.join(artifacts).join(systems, systems.c.id == entries.c.system_id))
_NEXT_CHANGE = _ENTRIES.where(entries.c.stamp_before == bindparam("stamp"))


@dataclass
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
    briefs: dict[int, tuple[Task, float]] = field(default_factory=dict)
    """The tasks that have been read, with their weights, by id."""


def roster_of(arena: Arena, tx: Connection, board: Board) -> Roster:
    roster = arena.rosters.get(board.id)
    if roster is None or not _catch_up(roster, tx, board):
        roster = Roster(board.roster_stamp)
        active = _ENTRIES.where(entries.c.board_id == board.id, entries.c.active)
        _add(roster, tx, board, tx.execute(active.order_by(entries.c.artifact_id)).all())
        arena.rosters[board.id] = roster
    return roster


def _catch_up(roster: Roster, tx: Connection, board: Board) -> bool:
    """Follows the stamps from one changed entry to the next. False where the trail breaks."""
    for _ in range(MAX_STEPS):
        if roster.stamp == board.roster_stamp:
            return True
        entry = tx.execute(_NEXT_CHANGE, {"stamp": roster.stamp}).first()
        if entry is None:
            break
        _remove(roster, entry)
        if entry.active:
            _add(roster, tx, board, [entry])
        roster.stamp = entry.stamp_after
    return False


def _add(roster: Roster, tx: Connection, board: Board, added: Sequence[Any]) -> None:
    if unread := {entry.task_id for entry in added} - roster.briefs.keys():
        _read_briefs(roster, tx, board, sorted(unread))
    for artifact, system, lock, task, owner, *_ in added:
        roster.holdings[system].setdefault(lock, []).append(artifact)
        roster.tasks[artifact], roster.weights[lock] = roster.briefs[task]
        if owner is not None:
            roster.owned[owner].add(artifact)


def _remove(roster: Roster, entry: Any) -> None:
    if roster.tasks.pop(entry.artifact_id, None) is None:
        return
    held = roster.holdings[entry.system_id]
    held[entry.lock].remove(entry.artifact_id)
    if not held[entry.lock]:
        del held[entry.lock]
    roster.owned.get(entry.owner_id, set()).discard(entry.artifact_id)


def _read_briefs(roster: Roster, tx: Connection, board: Board, ids: list[int]) -> None:
    # In parts, since a statement takes only so many parameters.
    for part in (ids[start : start + 5_000] for start in range(0, len(ids), 5_000)):
        offers = select(board_tasks.c.task_id, board_tasks.c.weight).where(
            board_tasks.c.board_id == board.id, board_tasks.c.task_id.in_(part)
        )
        weights = dict(tx.execute(offers).all())
        for task in find_tasks(tx, tasks.c.id.in_(part)):
            roster.briefs[task.id] = task, weights.get(task.id, 1.0)
