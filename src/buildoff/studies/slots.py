"""Run slots. Every run takes one for good, however it ends, so nobody can keep only their best."""

from collections import Counter

from sqlalchemy import Connection, func, select

from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.runs import IS_RUNNING, Run, RunRequest, find_runs
from buildoff.arena.systems import System
from buildoff.arena.tasks import Task, dealable_tasks, named_task
from buildoff.errors import BadInput
from buildoff.rules.assignment import is_assigned
from buildoff.rules.termination import NOT_THE_SYSTEMS_FAULT
from buildoff.store.tables import runs, tasks
from buildoff.studies.records import Study, update_study


def _refusal(message: str, code: str, status: int = 409) -> BadInput:
    return BadInput(message, code=code, status=status)


def take_slot(
    tx: Connection, study: Study, board: Board, system: System, request: RunRequest, operator: bool
) -> Task:
    _require_entrant(study, system, request, operator)
    own = runs.c.board_id == board.id, runs.c.system_id == system.id
    taken = tx.execute(select(runs.c.task_id, runs.c.seed).where(*own)).all()
    used = Counter(task_id for task_id, _ in taken)
    offered = dealable_tasks(tx, board)
    if request.task:
        offered = [named_task(tx, board, request.task, challenges=operator)]
    free = [task for task in offered if used[task.id] < study.protocol.runs]
    if not free:
        raise _refusal(
            f"{system.label} has used its slots {'for this task ' if request.task else ''}in "
            f'"{board.name}". A run that an outage stopped goes on if you send its '
            "Idempotency-Key again, or no key.",
            "no_slot",
        )
    seeded_alike = {task_id for task_id, seed in taken if seed == request.seed}
    if not (fresh := [task for task in free if task.id not in seeded_alike]):
        raise _refusal("A task's runs need different seeds. Give another, or none.", "seed_used")
    # Held-out tasks first: they cannot be asked for by name, and the public ones can.
    return min(fresh, key=lambda task: (task.public, used[task.id]))


def _require_entrant(study: Study, system: System, request: RunRequest, operator: bool) -> None:
    if request.lot or system.label not in study.protocol.systems:
        message = f'"{study.name}" takes runs of its frozen systems and tasks only.'
        raise _refusal(f"{message} This token is for {system.label}.", "not_in_study", 403)
    if study.protocol.factors and not (
        operator and is_assigned(study.frozen, system.label, request.task, request.seed)
    ):
        raise _refusal(
            f'The built-in harness assigns the components of "{study.name}" at random, so no '
            "other run counts. Its operator uses `buildoff studies run`.",
            "not_randomized",
            403,
        )


def stopped_runs(tx: Connection, study: Study, system: System | None = None) -> list[Run]:
    """Those that an outage stopped, and that may still go on."""
    own = [runs.c.system_id == system.id] if system else []
    stopped = runs.c.termination.in_(NOT_THE_SYSTEMS_FAULT), runs.c.resumed < study.protocol.resumes
    return find_runs(tx, runs.c.board_id == study.board_id, *stopped, *own)


def stopped_run_for(
    tx: Connection, study: Study, system: System, request: RunRequest
) -> Run | None:
    """An agent that kept no key gets its stopped run back once it has no other slot to go to."""
    own = runs.c.board_id == study.board_id, runs.c.system_id == system.id
    asked = [tasks.c.name == request.task, tasks.c.public] if request.task else []
    taken = set(tx.scalars(select(runs.c.id).join(tasks).where(*own, *asked)))
    if len(taken) < study.protocol.runs * (1 if request.task else len(study.protocol.tasks)):
        return None
    return next((run for run in stopped_runs(tx, study, system) if run.id in taken), None)


def _count(tx: Connection, study: Study, *, running: bool = False) -> int:
    conditions = [runs.c.board_id == study.board_id, *([IS_RUNNING] if running else [])]
    return tx.scalar(select(func.count()).where(*conditions)) or 0


def close_runs_if_done(arena: Arena, tx: Connection, study: Study) -> None:
    """Voting waits for the last run, so that every voter meets the same field."""
    spent = study.runs_closed_at is None and _count(tx, study) == study.protocol.slots
    if spent and not _count(tx, study, running=True) and not stopped_runs(tx, study):
        update_study(tx, study, runs_closed_at=arena.clock())


def require_no_running(tx: Connection, study: Study) -> None:
    if running := _count(tx, study, running=True):
        raise _refusal(
            f'Runs of "{study.name}" still under way: {running}. Wait until they end.', "running"
        )
