"""Tasks, the boards that deal them, and which one a new run gets."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import Field, NonNegativeInt
from sqlalchemy import ColumnElement, Connection, func, insert, select

from buildoff.arena.boards import Board, mark_changed
from buildoff.arena.core import Arena
from buildoff.errors import not_found
from buildoff.store.database import upsert
from buildoff.store.tables import artifacts, board_tasks, entries, runs, tasks
from buildoff.validation import Line, Prose, Slug, Strict

Corner = tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt]


class Brief(Strict):
    """A task as its author writes it."""

    id: Slug
    prompt: Prose
    title: Line | None = None
    family: Line = "general"
    challenge: bool = False
    keep_empty: dict[Line, tuple[Corner, Corner]] = Field({}, max_length=20)

    def titled(self) -> "Brief":
        return self.model_copy(update={"title": self.title or self.id})


@dataclass(frozen=True)
class Task:
    id: int
    name: str
    title: str
    family: str
    prompt: str
    keep_empty: dict[str, tuple[Corner, Corner]]
    public: bool
    pack: str | None
    pack_version: int | None
    current: bool
    created_at: float
    hidden: bool = False
    first_id: int | None = None

    @property
    def label(self) -> str:
        """What public pages and exports call it: a challenge's own id could give its brief away."""
        return self.name if self.public else f"challenge-{self.first_id or self.id}"

    def as_json(self) -> dict[str, str]:
        return {"id": self.name, "title": self.title, "family": self.family, "prompt": self.prompt}

    def fits(self, size: Corner) -> bool:
        corners = (corner for region in self.keep_empty.values() for corner in region)
        return all(at < side for corner in corners for at, side in zip(corner, size, strict=True))


def create_task(
    arena: Arena,
    tx: Connection,
    brief: Brief,
    pack: tuple[str, int] | None = None,
    first_id: int | None = None,
) -> Task:
    row = {
        "name": brief.id,
        "title": brief.titled().title,
        "family": brief.family,
        "prompt": brief.prompt,
        "keep_empty": brief.model_dump(mode="json")["keep_empty"],
        "public": not brief.challenge,
        "pack": pack and pack[0],
        "pack_version": pack and pack[1],
        "current": False,
        "first_id": first_id,
        "created_at": arena.clock(),
    }
    return Task(**tx.execute(insert(tasks).returning(tasks), row).one()._mapping)


def find_tasks(tx: Connection, *conditions: ColumnElement[bool]) -> list[Task]:
    return [Task(*row) for row in tx.execute(select(tasks).where(*conditions).order_by(tasks.c.id))]


def get_task(tx: Connection, task_id: int) -> Task:
    return find_tasks(tx, tasks.c.id == task_id)[0]


def tasks_of(tx: Connection, board: Board) -> list[Task]:
    """The tasks that the board deals to new runs."""
    dealt = select(board_tasks.c.task_id).where(board_tasks.c.board_id == board.id)
    return find_tasks(tx, tasks.c.id.in_(dealt))


def dealable_tasks(tx: Connection, board: Board) -> list[Task]:
    return [task for task in tasks_of(tx, board) if not task.hidden]


def offer_tasks(tx: Connection, board: Board, weights: Mapping[int, float]) -> None:
    """Makes the board deal these tasks too. A weight is a task's share of the ballots."""
    if weights:
        rows = [{"board_id": board.id, "task_id": id_, "weight": w} for id_, w in weights.items()]
        tx.execute(upsert(tx, board_tasks).on_conflict_do_nothing(), rows)
        mark_changed(tx, board.id, roster=True)


def named_task(tx: Connection, board: Board, name: str, *, challenges: bool = False) -> Task:
    """A challenge that is asked for by name is refused like an unknown task, so none leaks."""
    offered = {task.name: task for task in dealable_tasks(tx, board) if task.public or challenges}
    if name not in offered:
        known = ", ".join(list(offered)[:20]) or "none"
        raise not_found(f'"{board.name}" has no task "{name}". The ones to choose from: {known}.')
    return offered[name]


def next_task(tx: Connection, board: Board, system_id: int) -> Task:
    """The task that the system has done least. Among those, one that it gave up comes first, so
    that giving up is no way to choose; then one with rivals, so that the run reaches a ballot."""
    offered = dealable_tasks(tx, board)
    if not offered:
        raise not_found(f'"{board.name}" has no tasks. Add some with `buildoff tasks add`.')
    done: Counter[int] = Counter()
    given_up: Counter[int] = Counter()
    own = select(runs.c.task_id, runs.c.termination).where(
        runs.c.board_id == board.id, runs.c.system_id == system_id
    )
    for task_id, termination in tx.execute(own.order_by(runs.c.id)):
        if termination in (None, "finished"):
            done[task_id] += 1
            given_up[task_id] = 0
        else:
            given_up[task_id] = 1
    others = (
        select(artifacts.c.task_id, func.count(entries.c.system_id.distinct()))
        .join(entries)
        .where(entries.c.board_id == board.id, entries.c.system_id != system_id, entries.c.active)
        .group_by(artifacts.c.task_id)
    )
    rivals = Counter(dict(tx.execute(others).all()))
    return min(offered, key=lambda task: (done[task.id], -given_up[task.id], -rivals[task.id]))
