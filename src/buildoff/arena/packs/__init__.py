"""Task packs: versioned TOML files of briefs, which the controlled boards deal."""

from collections import Counter
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator
from sqlalchemy import Connection, delete, select, update

from buildoff.arena.boards import Board, list_boards
from buildoff.arena.core import Arena
from buildoff.arena.tasks import Brief, Task, create_task, find_tasks, offer_tasks
from buildoff.errors import BadInput, not_found
from buildoff.store.tables import board_tasks, boards, tasks
from buildoff.validation import Slug, Strict, read_toml

STARTER = Path(__file__).with_name("starter.toml")
MAX_TASKS = 5_000


class Pack(Strict):
    name: Slug
    version: int = Field(1, ge=1, le=1_000_000)
    tasks: list[Brief] = Field(min_length=1, max_length=MAX_TASKS)

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        name, count = Counter(brief.id for brief in self.tasks).most_common(1)[0]
        if count > 1:
            raise ValueError(f'{count} tasks have the id "{name}"')
        return self


def read_pack(path: Path) -> Pack:
    return read_toml(Pack, path)


def add_pack(arena: Arena, tx: Connection, pack: Pack) -> list[Task]:
    """Makes this version of the pack the one that is dealt. Adding it again changes nothing."""
    ids = [brief.id for brief in pack.tasks]
    for other in find_tasks(tx, tasks.c.current, tasks.c.pack != pack.name, tasks.c.name.in_(ids)):
        raise BadInput(f'The pack "{other.pack}" already has a task "{other.name}". Rename yours.')
    added = store_pack(arena, tx, pack)
    _stop_dealing(tx, pack.name)
    tx.execute(update(tasks).where(tasks.c.id.in_([t.id for t in added])).values(current=True))
    for board in list_boards(tx):
        if board.kind == "track" and board.status == "open":
            offer_current_tasks(tx, board)
    return added


def store_pack(arena: Arena, tx: Connection, pack: Pack) -> list[Task]:
    stored = find_tasks(tx, tasks.c.pack == pack.name, tasks.c.pack_version == pack.version)
    if not stored:
        return [create_task(arena, tx, brief, (pack.name, pack.version)) for brief in pack.tasks]
    if {task.name: task.as_brief() for task in stored} != {b.id: b.titled() for b in pack.tasks}:
        raise BadInput(
            f'Version {pack.version} of "{pack.name}" is already here with other tasks. '
            "Raise `version` in the file."
        )
    return stored


def retire_pack(tx: Connection, name: str) -> int:
    """New runs no longer get its tasks. Builds that were made for them stay on their boards."""
    retired = _stop_dealing(tx, name)
    if not retired:
        raise not_found(f'No pack "{name}" is being dealt. `buildoff tasks list` shows them.')
    return retired


def _stop_dealing(tx: Connection, name: str) -> int:
    of_pack = select(tasks.c.id).where(tasks.c.pack == name)
    controlled = select(boards.c.id).where(boards.c.kind == "track", boards.c.status == "open")
    offers = board_tasks.c.task_id.in_(of_pack), board_tasks.c.board_id.in_(controlled)
    tx.execute(delete(board_tasks).where(*offers))
    current = update(tasks).where(tasks.c.pack == name, tasks.c.current)
    return tx.execute(current.values(current=False)).rowcount


def offer_current_tasks(tx: Connection, board: Board) -> None:
    space = board.contract.space
    fitting = (t for t in find_tasks(tx, tasks.c.current) if space and t.fits(space.size))
    offer_tasks(tx, board, {task.id: 1.0 for task in fitting})
