"""Lots. A lot is a task that belongs to no pack, and its brief never changes."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, Field
from sqlalchemy import ColumnElement, Connection, func, insert, select

from buildoff.arena.accounts.quotas import require_quota
from buildoff.arena.boards import get_board
from buildoff.arena.core import Arena
from buildoff.arena.tasks import Brief, create_task, offer_tasks
from buildoff.errors import BadInput, not_found
from buildoff.store.tables import duels, lots, tasks
from buildoff.validation import Line, Prose, Strict

BOARD = "buildscape"
MAX_LOTS = 10_000
MAX_BRIEF_LENGTH = 2_000
MAX_TITLE_LENGTH = 60
LotStatus = Literal["vacant", "held", "contested"]


def _visible_words(prompt: str) -> str:
    return "".join(filter(str.isprintable, " ".join(prompt.split()))).strip()


def _readable(prompt: str) -> str:
    if not _visible_words(prompt):
        raise ValueError("write something that can be seen")
    return prompt


class Founding(Strict):
    prompt: Annotated[Prose, Field(max_length=MAX_BRIEF_LENGTH), AfterValidator(_readable)]
    title: Annotated[Line, Field(max_length=MAX_TITLE_LENGTH)] | None = Field(
        None, description="By default, the start of the prompt."
    )


@dataclass(frozen=True)
class Lot:
    task_id: int
    number: int
    founder_id: int | None
    holder_id: int | None
    title: str
    duel_id: int | None
    """The duel that is open on it."""
    challenger_id: int | None

    @property
    def id(self) -> str:
        return f"lot-{self.number}"

    @property
    def status(self) -> LotStatus:
        return "contested" if self.duel_id else "held" if self.holder_id else "vacant"


_LOTS = select(lots, tasks.c.title, duels.c.id, duels.c.challenger_id).select_from(
    lots.join(tasks).outerjoin(duels, (duels.c.task_id == tasks.c.id) & (duels.c.status == "open"))
)


def found_lot(arena: Arena, founding: Founding, founder_id: int | None = None) -> Lot:
    with arena.db.write() as tx:
        board = get_board(tx, BOARD, locked=True)
        require_quota(arena, tx, founder_id, "lots")
        number = (tx.scalar(select(func.max(lots.c.number))) or 0) + 1
        if number > MAX_LOTS:
            raise BadInput(
                f"The map is full, at {MAX_LOTS:,} lots. Challenge one instead.",
                code="map_full",
                status=409,
            )
        title = founding.title or _opening_words(founding.prompt)
        brief = Brief(id=f"lot-{number}", prompt=founding.prompt, title=title, family="community")
        task = create_task(arena, tx, brief)
        tx.execute(insert(lots).values(task_id=task.id, number=number, founder_id=founder_id))
        offer_tasks(tx, board, {task.id: 1.0})
        return lot_of(tx, task.id)


def _opening_words(prompt: str) -> str:
    words = _visible_words(prompt)
    if len(words) > MAX_TITLE_LENGTH:
        words = words[: MAX_TITLE_LENGTH - 1].rsplit(" ", 1)[0] + "…"
    return words


def lot_of(tx: Connection, task_id: int) -> Lot:
    """Hidden or not."""
    return Lot(*tx.execute(_LOTS.where(lots.c.task_id == task_id)).one())


def public_lots(
    tx: Connection, *conditions: ColumnElement[bool], limit: int = MAX_LOTS, offset: int = 0
) -> list[Lot]:
    """Newest first."""
    query = _LOTS.where(~tasks.c.hidden, *conditions).order_by(lots.c.number.desc())
    return [Lot(*row) for row in tx.execute(query.limit(limit).offset(offset))]


def get_lot(tx: Connection, lot_id: str) -> Lot:
    spelled = re.fullmatch(r"lot-([0-9]{1,9})", lot_id)
    if spelled and (found := public_lots(tx, lots.c.number == int(spelled[1]))):
        return found[0]
    raise not_found(f'There is no lot "{lot_id}". GET /api/v1/lots lists them.')
