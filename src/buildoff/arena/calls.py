"""Tool calls. Each one is logged, accepted or not, and the log is the truth about a run.

A call is worked out before the write transaction opens, so that a slow one holds up nobody else.
It is then logged only if the run has not moved on; otherwise it is worked out again.
"""

import base64
import time
from dataclasses import dataclass, replace
from typing import Any

from pydantic import Field, JsonValue
from sqlalchemy import Row, bindparam, insert, select, update

from buildoff.arena.boards import Board, get_board
from buildoff.arena.core import Arena
from buildoff.arena.endings import conclude, end_if_overdue, ended, record_ending
from buildoff.arena.progress import advance, until_current
from buildoff.arena.runs import Run, budgets_of, get_run, key_reused, tools_of
from buildoff.arena.systems import System
from buildoff.errors import BadInput
from buildoff.hashing import canonical_json, sha256
from buildoff.rules.contract import Budgets
from buildoff.rules.termination import Termination
from buildoff.store.tables import calls, runs
from buildoff.validation import Strict
from buildoff.voxel.site import Limits, Outcome, Site

GRACE_CALLS = 50
"""Refused calls past the action budget, after which the run is ended to bound its log."""


class Call(Strict):
    tool: str = Field(max_length=200, pattern=r"^[^\x00]*$")
    arguments: JsonValue = Field({}, description="As the tool's `input_schema` describes.")
    turn: int | None = Field(
        None, ge=0, lt=2**31, description="Never goes down. Without it, each call is a turn."
    )


@dataclass(frozen=True)
class _Request:
    call: Call
    key: str | None
    size: int
    sha256: str
    received: float


_KEYED = calls.c.run_id == bindparam("run"), calls.c.idempotency_key == bindparam("key")
_EARLIER = select(calls.c.request_sha256, calls.c.answer, calls.c.images).where(*_KEYED)
_RETRIED = update(calls).where(*_KEYED).values(retries=calls.c.retries + 1)
_LOG = insert(calls)


def call_tool(
    arena: Arena, system: System, run_id: str, call: Call, key: str | None = None
) -> dict[str, Any]:
    """`{"ok": true, "result"}` or `{"ok": false, "error", "code"}`, with what remains.

    A call that repeats a `key` is not applied again, and gets the first answer.
    """
    try:
        encoded = canonical_json([call.tool, call.arguments])
    except ValueError:
        raise BadInput("The arguments hold NaN or an infinite number.") from None
    request = _Request(call, key, len(encoded), sha256(encoded), time.perf_counter())
    return until_current(arena, run_id, lambda: _attempt(arena, system, run_id, request))


def _attempt(arena: Arena, system: System, run_id: str, request: _Request) -> dict[str, Any]:
    with arena.db.read() as tx:
        run = get_run(tx, run_id, system)
        board = get_board(tx, run.board_id)
        keyed = {"run": run.id, "key": request.key}
        earlier = tx.execute(_EARLIER, keyed).first() if request.key else None
    if earlier:
        return _repeat(arena, run, request, earlier)
    run = end_if_overdue(arena, board, run)
    if run.termination:
        raise ended(run)
    tools_of(board)
    site = arena.sites.take(arena, run, board)
    turn = _turn_of(run, request.call)
    try:
        outcome = _apply(board, run, site, request, turn)
        answer: dict[str, Any] = {"ok": True, "result": outcome.result}
    except BadInput as refusal:
        outcome = Outcome({})
        answer = {"ok": False, "error": str(refusal), "code": refusal.code}
    if _leaps_past(run, budgets_of(board), turn):
        turn = run.turns
    after = _counted(run, site, outcome, answer["ok"], turn)
    termination = _termination(after, outcome, budgets_of(board))
    answer["remaining"] = after.remaining(budgets_of(board), arena.clock())
    answer["termination"] = termination
    entry = _log_entry(arena, board, run, after, request, outcome, answer)
    ending = conclude(arena, board, run, site, termination) if termination else None
    # `advance` guards the run's own row. An ending touches much else, so it waits its turn.
    with arena.db.write(concurrent=not ending) as tx:
        heard = {"heard_at": arena.clock()} if run.heard_at else {}
        advance(tx, run, {name: getattr(after, name) for name in _COUNTERS} | heard)
        tx.execute(_LOG, entry)
        if ending:
            record_ending(arena, tx, after, ending)
    if not ending:
        arena.sites.keep(after, site)
    return _with_images(answer, outcome.images)


def _turn_of(run: Run, call: Call) -> int:
    """Turns count from 1; an agent that counts from 0 shares its first two."""
    return run.turns + 1 if call.turn is None else max(call.turn, 1)


def _apply(board: Board, run: Run, site: Site, request: _Request, turn: int) -> Outcome:
    budgets, call = budgets_of(board), request.call
    if request.size > budgets.output_bytes:
        raise BadInput(
            f"This call takes {request.size} bytes, and the budget is {budgets.output_bytes}. "
            "Split it. Nothing was changed.",
            code="output_bytes",
        )
    if call.tool != "finish":
        _require_budget(run, budgets, turn)
    limits = Limits(
        blocks_per_call=budgets.blocks_per_call,
        total_blocks=budgets.total_blocks,
        actions=budgets.actions - run.actions,
        output_bytes=budgets.output_bytes,
    )
    return site.call(tools_of(board), call.tool, call.arguments, limits)


def _leaps_past(run: Run, budgets: Budgets, turn: int) -> bool:
    """Such as a time sent for a turn. One slip must not spend the turns that remain."""
    return run.turns < budgets.turns < turn


def _require_budget(run: Run, budgets: Budgets, turn: int) -> None:
    if _leaps_past(run, budgets, turn):
        raise BadInput(
            f"Turn {turn} is past the budget of {budgets.turns} turns, and the run is at turn "
            f"{run.turns}. Correct the number, or call finish. Nothing was changed.",
            code="turns",
        )
    spent = {
        "turns": max(turn, run.turns) > budgets.turns,
        "actions": run.actions >= budgets.actions,
        "tokens": run.tokens > budgets.tokens,
    }
    for name in filter(spent.get, spent):
        raise BadInput(
            f"The budget of {getattr(budgets, name)} {name} is spent. Only finish is accepted now.",
            code=name,
        )
    if turn < run.turns:
        raise BadInput(
            f"Turn {turn} comes after turn {run.turns}, and a turn number never goes down. "
            "Nothing was changed.",
            code="turn_order",
        )


_COUNTERS = ("calls", "turns", "actions", "blocks", "rejected", "recovered", "last_rejected")


def _counted(run: Run, site: Site, outcome: Outcome, ok: bool, turn: int) -> Run:
    return replace(
        run,
        calls=run.calls + 1,
        turns=run.turns if outcome.finished else max(run.turns, turn),
        actions=run.actions + outcome.actions,
        blocks=site.blocks,
        rejected=run.rejected + (not ok),
        recovered=run.recovered + (ok and run.last_rejected),
        last_rejected=not ok,
    )


def _termination(run: Run, outcome: Outcome, budgets: Budgets) -> Termination | None:
    if outcome.finished:
        return "finished"
    return "over_budget" if run.actions >= budgets.actions + GRACE_CALLS else None


def _log_entry(
    arena: Arena,
    board: Board,
    before: Run,
    after: Run,
    request: _Request,
    outcome: Outcome,
    answer: dict[str, Any],
) -> dict[str, Any]:
    oversized = request.size > budgets_of(board).output_bytes
    return {
        "run_id": before.id,
        "position": before.calls,
        "idempotency_key": request.key or None,
        "request_sha256": request.sha256,
        "turn": min(after.turns, 2**31 - 1),
        "tool": request.call.tool,
        "arguments": {"bytes_not_kept": request.size} if oversized else request.call.arguments,
        "answer": answer,
        "operations": outcome.operations,
        "images": [arena.blobs.put(image) for image in outcome.images],
        "recovered": after.recovered > before.recovered,
        "latency_ms": (time.perf_counter() - request.received) * 1000,
        "created_at": arena.clock(),
    }


def _repeat(
    arena: Arena, run: Run, request: _Request, earlier: Row[Any, Any, Any]
) -> dict[str, Any]:
    if earlier.request_sha256 != request.sha256:
        raise key_reused("call")
    with arena.db.write() as tx:
        tx.execute(update(runs).where(runs.c.id == run.id).values(retried=runs.c.retried + 1))
        tx.execute(_RETRIED, {"run": run.id, "key": request.key})
    return _with_images(earlier.answer, tuple(map(arena.blobs.get, earlier.images)))


def _with_images(answer: dict[str, Any], images: tuple[bytes, ...]) -> dict[str, Any]:
    if not images:
        return answer
    encoded = [{"media_type": "image/png", "base64": base64.b64encode(i).decode()} for i in images]
    return {**answer, "images": encoded}
