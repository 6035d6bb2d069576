"""A run's audit record: everything needed to check and replay it."""

from datetime import UTC, datetime
from itertools import accumulate
from typing import Any

from sqlalchemy import Connection, Row, Text, cast, func, select

from buildoff.arena.boards import get_board
from buildoff.arena.runs import Run
from buildoff.arena.systems import get_system
from buildoff.arena.tasks import get_task
from buildoff.hashing import sha256
from buildoff.rules.contract import lock
from buildoff.store.tables import calls

MAX_CALLS_SHOWN = 20_000
MAX_PAGE_BYTES = 32 * 2**20


def timestamp(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def audit_record(
    tx: Connection, run: Run, start: int = 0, limit: int = MAX_CALLS_SHOWN
) -> dict[str, Any]:
    """It names the system and holds the exact prompt, so the caller decides who may see it."""
    board, task = get_board(tx, run.board_id), get_task(tx, run.task_id)
    system, contract = get_system(tx, run.system_id), board.contract
    page = select(calls).where(calls.c.run_id == run.id, calls.c.position >= start)
    logged = [_logged(row) for row in tx.execute(page.order_by(calls.c.position).limit(limit))]
    return {
        "id": run.public_id,
        "board": board.name,
        "track": board.track,
        "system": system.label,
        "attested": system.declaration,
        "task": {"id": task.name, "family": task.family, "prompt": task.prompt},
        "prompt_sha256": sha256(task.prompt.encode()),
        "contract": contract.as_json(),
        "contract_sha256": contract.sha256,
        "lock": lock(task.name, task.prompt, board.track, contract),
        "engine_version": run.engine_version,
        "seed": run.seed,
        "started_at": timestamp(run.started_at),
        "ended_at": timestamp(run.ended_at),
        "termination": run.termination,
        "note": run.note,
        "counts": {
            "calls": run.calls,
            "accepted": run.calls - run.rejected,
            "rejected": run.rejected,
            "retried": run.retried,
            "recovered": run.recovered,
            "resumed": run.resumed,
            "turns": run.turns,
        },
        "usage": run.usage,
        "diagnostics": _diagnostics(tx, run),
        "state_sha256": run.state_sha256,
        "replay_sha256": run.replay_sha256,
        "calls": logged,
        "next_start": start + limit if start + limit < run.calls else None,
    }


def audit_page(
    tx: Connection, run: Run, start: int = 0, limit: int = MAX_CALLS_SHOWN
) -> dict[str, Any]:
    """The record with as many calls as fit in one answer, and at least one."""
    large = (calls.c.arguments, calls.c.answer, calls.c.operations)
    sizes = select(*(func.length(cast(column, Text)) for column in large))
    page = sizes.where(calls.c.run_id == run.id, calls.c.position >= start)
    totals = accumulate(map(sum, tx.execute(page.order_by(calls.c.position).limit(limit))))
    fitting = sum(total <= MAX_PAGE_BYTES for total in totals)
    return audit_record(tx, run, start, min(limit, max(fitting, 1)))


def _diagnostics(tx: Connection, run: Run) -> dict[str, Any]:
    latency = tx.scalar(select(func.avg(calls.c.latency_ms)).where(calls.c.run_id == run.id))
    return {
        **(run.geometry or {"blocks": run.blocks}),
        "actions": run.actions,
        "seconds": run.ended_at and round(run.ended_at - run.started_at, 3),
        "mean_call_ms": latency and round(latency, 3),
        "validity": 1 - run.rejected / run.calls if run.calls else None,
        "completed": run.termination == "finished",
    }


def _logged(call: Row[Any]) -> dict[str, Any]:
    return {
        "position": call.position,
        "turn": call.turn,
        "time": timestamp(call.created_at),
        "tool": call.tool,
        "arguments": call.arguments,
        **{
            key: call.answer[key] for key in ("ok", "result", "error", "code") if key in call.answer
        },
        "operations": call.operations,
        "image_sha256": call.images,
        "retries": call.retries,
        "recovered": call.recovered,
        "latency_ms": round(call.latency_ms, 3),
    }
