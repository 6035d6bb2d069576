"""What a moderator can do, each with a reason and each undoable. A command has no actor."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import ColumnElement, Connection, update

from buildoff.arena.accounts.people import Account, get_account
from buildoff.arena.boards import get_board, list_boards
from buildoff.arena.core import Arena
from buildoff.arena.moderation.excluding import apply_exclusion
from buildoff.arena.moderation.hiding import apply_hiding
from buildoff.arena.moderation.log import Action, Verb, action_in_force, find_actions, log_action
from buildoff.arena.moderation.reports import IS_WAITING
from buildoff.arena.moderation.subjects import (
    Subject,
    describe,
    find_account,
    find_content,
    find_voter,
)
from buildoff.errors import BadInput, not_found
from buildoff.store.tables import accounts, actions, reports


@contextmanager
def _moderating(arena: Arena) -> Iterator[Connection]:
    """An action can touch any board. They are rare, so each simply locks them all."""
    with arena.db.write() as tx:
        for board in list_boards(tx, drafts=True):
            get_board(tx, board.id, locked=True)
        yield tx


def act(arena: Arena, actor: Account | None, verb: Verb, target: str, reason: str) -> Action:
    """Hides content or dismisses its reports, suspends an account, or excludes a voter."""
    with _moderating(arena) as tx:
        subject = _find(arena, tx, verb, target)
        if verb != "dismiss" and action_in_force(tx, verb, subject):
            raise BadInput(
                f"That is already in force for {describe(tx, subject)}.",
                code="no_change",
                status=409,
            )
        action = log_action(arena, tx, actor, verb, subject, reason)
        if verb in ("hide", "dismiss"):
            closing = update(reports).where(IS_WAITING, _are_about(subject))
            if not tx.execute(closing.values(closed_by=action.id)).rowcount and verb == "dismiss":
                raise not_found(f"No report is waiting on {describe(tx, subject)}.")
        _apply(arena, tx, actor, action, in_force=True)
        return action


def undo(arena: Arena, actor: Account | None, action_id: int, reason: str) -> Action:
    with _moderating(arena) as tx:
        found = find_actions(tx, actions.c.id == action_id) if 0 < action_id < 2**31 else []
        if not found or not found[0].can_be_undone:
            raise not_found(f"The log has no action {action_id} that can be undone.")
        action = found[0]
        if actor and not actor.has_role(action.actor_role or "operator"):
            raise _forbidden("An operator did that, and only an operator can undo it.")
        undoing = log_action(
            arena, tx, actor, "undo", Subject.parse(action.subject), reason, undoes=action.id
        )
        tx.execute(update(reports).where(reports.c.closed_by == action.id).values(closed_by=None))
        _apply(arena, tx, actor, action, in_force=False)
        return undoing


def _find(arena: Arena, tx: Connection, verb: Verb, target: str) -> Subject:
    if verb == "exclude":
        return find_voter(arena, tx, target)
    return find_account(tx, target) if verb == "suspend" else find_content(tx, target)


def _are_about(subject: Subject) -> ColumnElement[bool]:
    if subject.kind == "artifact":
        return reports.c.artifact_id == subject.id
    return (reports.c.task_id == subject.id) & reports.c.artifact_id.is_(None)


def _apply(
    arena: Arena, tx: Connection, actor: Account | None, action: Action, *, in_force: bool
) -> None:
    subject = Subject.parse(action.subject)
    if action.verb == "hide":
        apply_hiding(arena, tx, subject)
    elif action.verb == "suspend":
        if actor and get_account(tx, subject.id).has_role(actor.role):
            raise _forbidden("You can suspend or restore only an account with a lower role.")
        tx.execute(update(accounts).where(accounts.c.id == subject.id).values(suspended=in_force))
    elif action.verb == "exclude":
        apply_exclusion(arena, tx, subject)


def _forbidden(message: str) -> BadInput:
    return BadInput(message, code="forbidden", status=403)
