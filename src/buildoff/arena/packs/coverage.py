"""How a board's runs and votes are spread over its systems, tasks and families."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, func, select

from buildoff.arena.boards import Board
from buildoff.arena.systems import LABEL
from buildoff.arena.tasks import find_tasks, tasks_of
from buildoff.store.tables import artifacts, runs, systems, tasks, votes

COUNTS = ("runs", "artifacts", "votes")
GROUPINGS = {
    "system": ("system",),
    "task": ("task", "family"),
    "family": ("family",),
    "cell": ("system", "task", "family"),
}

Row = dict[str, Any]


def coverage(tx: Connection, board: Board, expected: Sequence[str] = ()) -> dict[str, list[Row]]:
    """Rows for each of `GROUPINGS`, with the empty cells. `expected` systems always have theirs.

    `votes` are those cast with a preference, so the report shows nothing of who is ahead.
    """
    cells = _count(tx, board)
    used = find_tasks(tx, tasks.c.id.in_({task_id for _, task_id in cells}))
    briefs = {task.id: task for task in (*tasks_of(tx, board), *used)}
    rows = [
        {"system": system, "task": task.label, "family": task.family, **cells[system, task.id]}
        for system in sorted({*expected, *(system for system, _ in cells)})
        for task in briefs.values()
    ]
    return {name: _grouped(rows, keys) for name, keys in GROUPINGS.items()}


def _count(tx: Connection, board: Board) -> dict[tuple[str, int], Counter[str]]:
    cells: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    stated = votes.c.share.is_not(None)
    sources = [
        ("runs", runs, runs),
        ("artifacts", artifacts, artifacts),
        ("votes", artifacts, artifacts.join(votes, (votes.c.left_id == artifacts.c.id) & stated)),
        ("votes", artifacts, artifacts.join(votes, (votes.c.right_id == artifacts.c.id) & stated)),
    ]
    for name, made, source in sources:
        query = (
            select(LABEL, made.c.task_id, func.count())
            .select_from(source.join(systems, systems.c.id == made.c.system_id))
            .where(made.c.board_id == board.id)
            .group_by(systems.c.id, made.c.task_id)
        )
        for system, task_id, count in tx.execute(query):
            cells[system, task_id][name] += count
    return cells


def _grouped(rows: list[Row], keys: tuple[str, ...]) -> list[Row]:
    sums: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for row in rows:
        sums[tuple(row[key] for key in keys)].update({name: row.get(name, 0) for name in COUNTS})
    # A vote belongs to two systems, but to one task.
    sides = 1 if "system" in keys else 2
    return [
        {**dict(zip(keys, group, strict=True)), **counts, "votes": counts["votes"] // sides}
        for group, counts in sums.items()
    ]
