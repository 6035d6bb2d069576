"""What a board offers to a run, and the runs that have been made."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from buildoff.arena.audit import timestamp
from buildoff.arena.boards import Board
from buildoff.arena.runs import budgets_of, tools_of
from buildoff.arena.systems import LABEL
from buildoff.arena.tasks import dealable_tasks
from buildoff.store.tables import boards, runs, systems, tasks

RUNS_A_PAGE = 1_000


def offer_of(tx: Connection, board: Board, *, operator: bool = False) -> dict[str, Any]:
    """Challenges are only counted, except for the `operator`."""
    budgets_of(board)
    dealt = dealable_tasks(tx, board)
    shown = [task for task in dealt if task.public or operator]
    return {
        "board": board.name,
        "serial": board.id,
        "track": board.track,
        "contract": board.contract.as_json(),
        "tools": tools_of(board).schemas if board.contract.kind == "voxel" else [],
        "tasks": [task.as_json() for task in shown],
        "challenges": len(dealt) - len(shown),
    }


def list_runs(
    tx: Connection, *conditions: ColumnElement[bool], start: int = 0, limit: int | None = None
) -> list[dict[str, Any]]:
    """Oldest first. The rows name systems and challenges, so the caller decides who sees them."""
    query = (
        select(
            runs.c.public_id.label("id"),
            LABEL.label("system"),
            boards.c.name.label("board"),
            tasks.c.name.label("task"),
            runs.c.idempotency_key.label("key"),
            *runs.c["started_at", "termination", "note", "calls", "usage"],
        )
        .join_from(runs, systems, runs.c.system_id == systems.c.id)
        .join(boards, runs.c.board_id == boards.c.id)
        .join(tasks, runs.c.task_id == tasks.c.id)
        .where(*conditions)
    )
    rows = tx.execute(query.order_by(runs.c.id).offset(start).limit(limit)).mappings()
    return [{**row, "started_at": timestamp(row["started_at"])} for row in rows]
