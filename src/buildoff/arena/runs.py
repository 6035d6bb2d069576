"""Runs: one system's attempt at one task. This module starts them and finds them."""

from dataclasses import dataclass
from typing import Any, cast

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, bindparam, func, insert, select, update

from buildoff.arena.accounts.quotas import require_quota
from buildoff.arena.boards import Board, get_board, mark_changed
from buildoff.arena.core import Arena, new_id
from buildoff.arena.systems import System, get_system
from buildoff.arena.tasks import get_task
from buildoff.errors import BadInput, not_found
from buildoff.rules.contract import Budgets
from buildoff.rules.harness import BUILT_IN_HARNESS, SILENCE_SECONDS
from buildoff.rules.termination import NOT_THE_SYSTEMS_FAULT, Termination
from buildoff.store.tables import runs
from buildoff.tools import ToolSet
from buildoff.validation import Line, Strict
from buildoff.voxel.replay import ENGINE_VERSION
from buildoff.voxel.toolsets import tool_set

MAX_OPEN_RUNS = 64
UPLOAD_BUDGETS = Budgets(seconds=86_400, output_bytes=1_000_000, tokens=2_000_000_000)
"""Where games are made elsewhere under no terms, these only keep a run from staying open."""
NO_FREE_RESTART = ("track", "round")
"""The kinds of board with no limit of their own on a system's attempts at a task."""


class RunRequest(Strict):
    task: Line | None = Field(None, description="A public task. Leave it out to be dealt one.")
    lot: Line | None = Field(None, description="A Buildscape lot to build on.")
    board: Line | None = Field(None, description="By default, the board of the system's track.")
    seed: int | None = Field(None, ge=0, lt=2**31, description="Recorded with the run.")


@dataclass(frozen=True)
class Run:
    id: int
    public_id: str
    board_id: int
    system_id: int
    task_id: int
    idempotency_key: str | None
    seed: int
    engine_version: int
    started_at: float
    deadline: float
    ended_at: float | None
    termination: Termination | None
    note: str | None
    calls: int
    turns: int
    actions: int
    blocks: int
    rejected: int
    retried: int
    recovered: int
    resumed: int
    last_rejected: bool
    usage: dict[str, Any]
    heard_at: float | None
    """The last heartbeat or call, for an agent that sends heartbeats."""
    state_sha256: str | None
    replay_sha256: str | None
    geometry: dict[str, Any] | None

    @property
    def tokens(self) -> int:
        return int(self.usage.get("input_tokens", 0) + self.usage.get("output_tokens", 0))

    def is_overdue(self, now: float) -> bool:
        return self.termination is None and now > self.deadline

    def crashed_before(self, moment: float) -> float | None:
        """The last heartbeat of a running run, if it was long enough before `moment`."""
        silent = self.heard_at is not None and moment - self.heard_at > SILENCE_SECONDS
        return self.heard_at if silent and self.termination is None else None

    def seconds_run(self, budgets: Budgets) -> float | None:
        """Once it has ended. Resuming moves the deadline by the time that the run stood still."""
        return self.ended_at and self.ended_at - (self.deadline - budgets.seconds)

    def remaining(self, budgets: Budgets, now: float) -> dict[str, int]:
        left = {
            "turns": budgets.turns - self.turns,
            "actions": budgets.actions - self.actions,
            "total_blocks": budgets.total_blocks - self.blocks,
            "seconds": int(self.deadline - now),
            "tokens": budgets.tokens - self.tokens,
        }
        return {name: max(0, amount) for name, amount in left.items()}


IS_RUNNING = runs.c.termination.is_(None)
IS_STOPPED = runs.c.termination.in_(NOT_THE_SYSTEMS_FAULT)
_BY_PUBLIC_ID = select(runs).where(runs.c.public_id == bindparam("public_id"))


def find_runs(tx: Connection, *conditions: ColumnElement[bool]) -> list[Run]:
    # Sorted here, since for an ORDER BY SQLite would read every run instead of using an index.
    found = (Run(*row) for row in tx.execute(select(runs).where(*conditions)))
    return sorted(found, key=lambda run: run.id)


def get_run(tx: Connection, run_id: str, system: System | None = None) -> Run:
    """With `system`, another system's run is refused as if it did not exist."""
    row = tx.execute(_BY_PUBLIC_ID, {"public_id": run_id}).first()
    if row is None or (system and row.system_id != system.id):
        raise not_found("There is no such run" + (" of this system." if system else "."))
    return Run(*row)


def budgets_of(board: Board) -> Budgets:
    if board.contract.budgets is None and board.contract.kind == "game":
        return UPLOAD_BUDGETS
    if board.contract.budgets is None:
        raise BadInput(f'"{board.name}" holds imported artifacts, and takes no runs.')
    return board.contract.budgets


def tools_of(board: Board) -> ToolSet:
    contract = board.contract
    if contract.kind != "voxel" or contract.tool_set is None:
        raise BadInput(f'"{board.name}" has no voxel tools to call.')
    tools = tool_set(cast(Any, contract.tool_set))
    if tools.sha256 != contract.tool_schema_sha256:
        raise BadInput(
            f'"{board.name}" was started with other tools than this version has. '
            f"Its operator can start a new board with `buildoff boards set {board.name}`.",
            code="contract_outdated",
            status=409,
        )
    return tools


def start_run(
    arena: Arena,
    system: System,
    request: RunRequest,
    *,
    key: str | None = None,
    operator: bool = False,
) -> dict[str, Any]:
    """The same `key` gives the same run again, and resumes it after an outage or an interruption.

    Only the `operator`, who can read every brief anyway, may ask for a challenge by name.
    """
    if request.task and request.lot:
        raise BadInput("Give a task or a lot, not both.")
    with arena.db.write() as tx:
        name = request.board or ("buildscape" if request.lot else system.track)
        board = get_board(tx, name, locked=True)
        keyed = runs.c.system_id == system.id, runs.c.idempotency_key == key
        if key and (earlier := find_runs(tx, *keyed)):
            run = _resume(arena, tx, board, earlier[0], request)
        elif not key and (stopped := arena.kind(board).run_to_resume(tx, board, system, request)):
            run = _resume(arena, tx, board, stopped, request)
        else:
            run = _new_run(arena, tx, board, system, request, key, operator)
        return _briefing(arena, tx, board, run)


def _new_run(
    arena: Arena,
    tx: Connection,
    board: Board,
    system: System,
    request: RunRequest,
    key: str | None,
    operator: bool,
) -> Run:
    _require_room(tx, board, system)
    require_quota(arena, tx, system.owner_id, "runs")
    kind, now = arena.kind(board), arena.clock()
    task_id = kind.assign(arena, tx, board, system, request, operator).id
    if not operator and board.kind in NO_FREE_RESTART:
        _require_none_stopped(tx, board, system, task_id)
    row = {
        "public_id": new_id("run"),
        "board_id": board.id,
        "system_id": system.id,
        "task_id": task_id,
        "idempotency_key": key or None,
        "seed": arena.rng.randrange(2**31) if request.seed is None else request.seed,
        "engine_version": ENGINE_VERSION,
        "started_at": now,
        "heard_at": now if system.declaration["harness"] == BUILT_IN_HARNESS else None,
        "deadline": now + budgets_of(board).seconds,
    }
    run = Run(**tx.execute(insert(runs).returning(runs), row).one()._mapping)
    kind.run_started(arena, tx, board, run)
    return run


def _require_none_stopped(tx: Connection, board: Board, system: System, task_id: int) -> None:
    """An outage is only the agent's word, and must not be a free way to discard a bad start."""
    own = runs.c.board_id == board.id, runs.c.system_id == system.id, runs.c.task_id == task_id
    for run in find_runs(tx, IS_STOPPED, *own):
        resume = f'Resume it by starting with the key "{run.idempotency_key}", or end'
        raise BadInput(
            f"This task's run {run.public_id} is stopped ({run.termination}). "
            f"{resume if run.idempotency_key else 'End'} it as abandoned "
            f"(POST /api/v1/runs/{run.public_id}/end), which counts as a failure.",
            code="run_stopped",
            status=409,
        )


def _require_room(tx: Connection, board: Board, system: System) -> None:
    if board.status == "closed":
        raise BadInput(f'"{board.name}" is closed to new runs.', code="board_closed", status=409)
    running = select(func.count()).where(runs.c.system_id == system.id, IS_RUNNING)
    if (tx.scalar(running) or 0) >= MAX_OPEN_RUNS:
        raise BadInput(
            f"{system.label} has {MAX_OPEN_RUNS} runs open, the most allowed. Finish or end one.",
            code="too_many_runs",
            status=429,
        )


def _resume(arena: Arena, tx: Connection, board: Board, run: Run, request: RunRequest) -> Run:
    asked_for = request.task or request.lot
    if run.board_id != board.id or asked_for not in (None, get_task(tx, run.task_id).name):
        raise key_reused("run")
    now = arena.clock()
    stopped_at = run.ended_at if run.termination in NOT_THE_SYSTEMS_FAULT else None
    stopped_at = stopped_at or run.crashed_before(min(now, run.deadline))
    if stopped_at is None:
        return run
    if board.status == "closed" or not arena.kind(board).may_resume(tx, board, run):
        return run
    _require_room(tx, board, get_system(tx, run.system_id))
    resumed = update(runs).where(runs.c.id == run.id).returning(runs)
    cleared = dict.fromkeys(["termination", "ended_at", "note", "state_sha256", "replay_sha256"])
    # The clock stood still while the run was stopped.
    deadline = run.deadline + now - stopped_at
    mark_changed(tx, board.id)
    values = resumed.values(**cleared, geometry=None, deadline=deadline, resumed=run.resumed + 1)
    return Run(**tx.execute(values.values(heard_at=run.heard_at and now)).one()._mapping)


def hear_from(arena: Arena, system: System, run_id: str) -> None:
    """A heartbeat. When they stop, a crash can be told from a system that ran out of time."""
    with arena.db.write(concurrent=True) as tx:
        this = update(runs).where(runs.c.id == get_run(tx, run_id, system).id, IS_RUNNING)
        tx.execute(this.values(heard_at=arena.clock()))


def key_reused(what: str) -> BadInput:
    return BadInput(
        f"This Idempotency-Key was used for another {what}. Use a new key for each {what}.",
        code="key_reused",
        status=409,
    )


def _briefing(arena: Arena, tx: Connection, board: Board, run: Run) -> dict[str, Any]:
    task, contract = get_task(tx, run.task_id), board.contract
    return {
        "id": run.public_id,
        "board": board.name,
        "track": board.track,
        "task": {**task.as_json(), "keep_empty": task.keep_empty},
        "seed": run.seed,
        "contract": contract.as_json(),
        "tools": tools_of(board).schemas if contract.kind == "voxel" else [],
        "calls": run.calls,
        "termination": run.termination,
        "usage": run.usage,
        "remaining": run.remaining(budgets_of(board), arena.clock()),
    }
