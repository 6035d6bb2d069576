"""A study's tasks, and keeping the held-out ones secret until its release."""

from collections.abc import Iterable, Iterator

from sqlalchemy import Connection, select, update

from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.packs import get_pack, list_packs, retire_pack
from buildoff.arena.tasks import Brief, create_task, find_tasks, offer_tasks
from buildoff.errors import BadInput
from buildoff.rules.protocol import Protocol, StudyTask
from buildoff.store.tables import board_tasks, tasks
from buildoff.studies.file import PackChoice, StudyFile
from buildoff.studies.records import latest_studies


def tasks_in(tx: Connection, file: StudyFile) -> list[StudyTask]:
    found = [task for choice in file.packs for task in _from_pack(tx, choice)]
    for own in file.tasks:
        found += [_task(brief, own.weight, own.held_out) for brief in own.briefs(file.seed)]
    return found


def _from_pack(tx: Connection, choice: PackChoice) -> Iterator[StudyTask]:
    """An ordinary pack's challenges are left out: open boards deal them, and keep them private."""
    stored = get_pack(tx, choice.name, choice.version)
    briefs = [brief for brief in stored.pack.briefs() if stored.held_out or not brief.challenge]
    for name in sorted(choice.weights.keys() - {brief.id for brief in briefs}):
        raise BadInput(f'packs: "{choice.name}" gives the study no task "{name}" to weigh.')
    if stored.held_out and not stored.is_secret:
        raise BadInput(
            f'packs: version {stored.version} of "{stored.name}" is retired, so its briefs are '
            f"public. `buildoff tasks rotate {stored.name}` draws new ones."
        )
    for brief in briefs:
        weight = choice.weights.get(brief.id, 1.0)
        yield _task(brief, weight, stored.held_out, stored.name, stored.version)


def _task(
    brief: Brief, weight: float, held_out: bool, pack: str | None = None, version: int | None = None
) -> StudyTask:
    written = brief.titled().model_dump(mode="json", exclude={"challenge"})
    return StudyTask(**written, weight=weight, held_out=held_out, pack=pack, pack_version=version)


def require_secrecy(tx: Connection, protocol: Protocol) -> None:
    """No brief is held out that is known already, or that another study's release would publish."""
    known = {task.prompt for task in find_tasks(tx, tasks.c.public | tasks.c.current)}
    for task in protocol.tasks:
        if task.held_out and task.prompt in known:
            raise BadInput(
                f'The brief of "{task.id}" is already public in this arena, so it cannot be held '
                "out. Change the brief or the seed."
            )
    require_unreserved(tx, (task.prompt for task in protocol.tasks), besides=protocol.name)


def require_unreserved(tx: Connection, prompts: Iterable[str], besides: str | None = None) -> None:
    wanted = set(prompts)
    for study in latest_studies(tx):
        if study.released_at is None and study.name != besides:
            for task in study.protocol.tasks:
                if task.held_out and task.prompt in wanted:
                    raise BadInput(
                        f'The study "{study.name}" holds the brief "{task.id}" out until its '
                        "release. Release it first, or use other briefs or another seed."
                    )


def offer_study_tasks(arena: Arena, tx: Connection, board: Board, protocol: Protocol) -> None:
    """The study has copies of its own, so that nothing done to a pack can change it."""
    weights = {}
    for task in protocol.tasks:
        written = task.model_dump(include=set(Brief.model_fields))
        made = create_task(arena, tx, Brief(**written, challenge=task.held_out))
        if protocol.contract.space and not made.fits(protocol.contract.space.size):
            raise BadInput(f'The task "{task.id}" has a region outside the contract\'s arena.')
        weights[made.id] = task.weight
    offer_tasks(tx, board, weights)


def publish_study_tasks(arena: Arena, tx: Connection, board: Board, protocol: Protocol) -> None:
    own = select(board_tasks.c.task_id).where(board_tasks.c.board_id == board.id)
    tx.execute(update(tasks).where(tasks.c.id.in_(own)).values(public=True))
    used = {(task.pack, task.pack_version) for task in protocol.tasks}
    for pack in list_packs(tx):
        if pack.is_secret and (pack.name, pack.version) in used:
            retire_pack(arena, tx, pack.name, pack.version)
