"""Task packs: versioned TOML files of briefs.

The controlled boards deal a pack unless it is held out, which keeps it for a study.
"""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator
from sqlalchemy import Connection, delete, func, insert, select, update

from buildoff.arena.boards import Board, list_boards
from buildoff.arena.core import Arena
from buildoff.arena.packs.templates import Template
from buildoff.arena.tasks import Brief, Task, create_task, find_tasks, offer_tasks, tasks_of
from buildoff.errors import BadInput, not_found
from buildoff.store.tables import board_tasks, boards, packs, tasks
from buildoff.validation import Slug, Strict, read_toml

STARTER = Path(__file__).with_name("starter.toml")
MAX_TASKS = 5_000


class Pack(Strict):
    name: Slug
    version: int = Field(1, ge=1, le=1_000_000)
    held_out: bool = False
    seed: int = Field(0, ge=0, lt=2**63)
    rotation: int = Field(0, ge=0, le=1_000_000)
    tasks: list[Template] = Field(min_length=1, max_length=MAX_TASKS)

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        if sum(task.variations or 1 for task in self.tasks) > MAX_TASKS:
            raise ValueError(f"a pack may have {MAX_TASKS:,} tasks, with its variations")
        name, count = Counter(brief.id for brief in self.briefs()).most_common(1)[0]
        if count > 1:
            raise ValueError(f'{count} tasks have the id "{name}"')
        return self

    def briefs(self) -> list[Brief]:
        return [brief for task in self.tasks for brief in task.briefs(self.seed, self.rotation)]


@dataclass(frozen=True)
class StoredPack:
    name: str
    version: int
    held_out: bool
    document: dict[str, Any]
    retired_at: float | None

    @property
    def pack(self) -> Pack:
        return Pack.model_validate(self.document)

    @property
    def is_secret(self) -> bool:
        return self.held_out and self.retired_at is None


def read_pack(path: Path) -> Pack:
    return read_toml(Pack, path)


def list_packs(tx: Connection, name: str | None = None) -> list[StoredPack]:
    named = [] if name is None else [packs.c.name == name]
    query = select(packs).where(*named).order_by(packs.c.name, packs.c.version)
    return [StoredPack(*row) for row in tx.execute(query)]


def get_pack(tx: Connection, name: str, version: int | None = None) -> StoredPack:
    """Its latest version, unless one is named."""
    found = [one for one in list_packs(tx, name) if version in (None, one.version)]
    if not found:
        which = f' version {version} of the pack "{name}"' if version else f' pack "{name}"'
        raise not_found(f"There is no{which}. `buildoff tasks list` shows the packs.")
    return found[-1]


def add_pack(arena: Arena, tx: Connection, pack: Pack) -> list[Task]:
    """Makes this version of the pack the one that is dealt. Adding it again changes nothing."""
    if pack.held_out:
        return store_pack(arena, tx, pack)
    ids = [brief.id for brief in pack.briefs()]
    for other in find_tasks(tx, tasks.c.current, tasks.c.pack != pack.name, tasks.c.name.in_(ids)):
        raise BadInput(f'The pack "{other.pack}" already has a task "{other.name}". Rename yours.')
    added = store_pack(arena, tx, pack)
    _stop_dealing(tx, pack.name)
    tx.execute(update(tasks).where(tasks.c.id.in_([t.id for t in added])).values(current=True))
    for board in _dealing_boards(tx):
        offer_current_tasks(tx, board)
    return added


def _dealing_boards(tx: Connection) -> list[Board]:
    return [board for board in list_boards(tx) if board.kind == "track" and board.status == "open"]


def left_out(tx: Connection, added: list[Task]) -> dict[str, list[str]]:
    """By board, the tasks that it does not deal because they do not fit its arena."""
    current = find_tasks(tx, tasks.c.current, tasks.c.id.in_([task.id for task in added]))
    dealt = {board.name: {t.id for t in tasks_of(tx, board)} for board in _dealing_boards(tx)}
    missing = {name: [t.name for t in current if t.id not in ids] for name, ids in dealt.items()}
    return {name: names for name, names in missing.items() if names}


def store_pack(arena: Arena, tx: Connection, pack: Pack) -> list[Task]:
    for stored in list_packs(tx, pack.name):
        if stored.version == pack.version:
            if _content(stored.pack) != _content(pack):
                raise BadInput(
                    f'Version {pack.version} of "{pack.name}" is already here with other tasks. '
                    "Raise `version` in the file."
                )
            return find_tasks(tx, tasks.c.pack == pack.name, tasks.c.pack_version == pack.version)
    row = pack.model_dump(include={"name", "version", "held_out"})
    tx.execute(insert(packs).values(**row, document=pack.model_dump(mode="json")))
    private = {"challenge": True} if pack.held_out else {}
    briefs = (brief.model_copy(update=private) for brief in pack.briefs())
    first, edition = _first_challenges(tx), (pack.name, pack.version)
    return [create_task(arena, tx, brief, edition, first.get(brief.id)) for brief in briefs]


def _first_challenges(tx: Connection) -> dict[str, int]:
    """A challenge keeps its label, or ratings would take each version for a task of its own."""
    first = select(tasks.c.name, func.min(tasks.c.id)).group_by(tasks.c.name)
    return dict(tx.execute(first.where(tasks.c.pack.is_not(None), ~tasks.c.public)).all())


def _content(pack: Pack) -> tuple[bool, dict[str, Brief]]:
    return pack.held_out, {brief.id: brief.titled() for brief in pack.briefs()}


def next_rotation(tx: Connection, name: str) -> Pack:
    """The pack's next version, with variations that no earlier one had.

    A held-out pack keeps only its templates, since retiring the old version publishes the rest.
    """
    old = get_pack(tx, name).pack
    templates = [task for task in old.tasks if task.variations]
    if not templates:
        raise BadInput(
            f'"{name}" has no template to draw from. Write its next version, and add that.'
        )
    changes = {"version": old.version + 1, "rotation": old.rotation + 1}
    return old.model_copy(update={**changes, "tasks": templates if old.held_out else old.tasks})


def retire_pack(arena: Arena, tx: Connection, name: str, version: int | None = None) -> int:
    """New runs no longer get its tasks, and a held-out version's briefs become public.

    Builds that were made for it stay on their boards.
    """
    stored = get_pack(tx, name, version)
    retired = _publish(arena, tx, stored) if stored.held_out else _stop_dealing(tx, name)
    if not retired:
        raise not_found(f'The pack "{name}" is retired already. `buildoff tasks list` shows them.')
    return retired


def _publish(arena: Arena, tx: Connection, stored: StoredPack) -> int:
    this = packs.c.name == stored.name, packs.c.version == stored.version
    tx.execute(update(packs).where(*this).values(retired_at=arena.clock()))
    own = tasks.c.pack == stored.name, tasks.c.pack_version == stored.version
    return tx.execute(update(tasks).where(*own, ~tasks.c.public).values(public=True)).rowcount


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
