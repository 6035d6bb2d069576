"""The audit log. Rows are only added."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Connection, insert, select

from buildoff.arena.accounts.people import Account, Role
from buildoff.arena.core import Arena
from buildoff.arena.moderation.reports import Reasoned
from buildoff.arena.moderation.subjects import Subject
from buildoff.store.tables import accounts, actions
from buildoff.validation import validate

Verb = Literal["hide", "dismiss", "suspend", "exclude", "undo", "role", "link"]
UNDOABLE: tuple[Verb, ...] = ("hide", "dismiss", "suspend", "exclude")


@dataclass(frozen=True)
class Action:
    id: int
    verb: Verb
    subject: str
    reason: str
    undoes: int | None
    created_at: float
    actor: str | None
    """None for a command."""
    actor_role: Role | None
    undone_by: int | None

    @property
    def can_be_undone(self) -> bool:
        return self.verb in UNDOABLE and self.undone_by is None


_undoing = actions.alias()
IS_STANDING = _undoing.c.id.is_(None)
_ACTIONS = select(
    *(column for column in actions.c if column.name != "actor_id"),
    accounts.c.name.label("actor"),
    accounts.c.role.label("actor_role"),
    _undoing.c.id.label("undone_by"),
).select_from(actions.outerjoin(accounts).outerjoin(_undoing, _undoing.c.undoes == actions.c.id))


def log_action(
    arena: Arena,
    tx: Connection,
    actor: Account | None,
    verb: Verb,
    subject: Subject,
    reason: str,
    undoes: int | None = None,
) -> Action:
    row = {
        "verb": verb,
        "subject": str(subject),
        "reason": validate(Reasoned, {"reason": reason}, verb).reason,
        "actor_id": actor and actor.id,
        "undoes": undoes,
        "created_at": arena.clock(),
    }
    action_id = tx.scalar(insert(actions).returning(actions.c.id), row)
    return find_actions(tx, actions.c.id == action_id)[0]


def find_actions(
    tx: Connection, *conditions: ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Action]:
    """Newest first."""
    query = _ACTIONS.where(*conditions).order_by(actions.c.id.desc()).limit(limit).offset(offset)
    return [Action(**row._mapping) for row in tx.execute(query)]


def action_in_force(tx: Connection, verb: Verb, *subjects: Subject) -> Action | None:
    """The latest on any of the subjects that has not been undone."""
    same = actions.c.subject.in_([*map(str, subjects)]), actions.c.verb == verb
    return next(iter(find_actions(tx, *same, IS_STANDING, limit=1)), None)
