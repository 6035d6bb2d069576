"""What only an operator does to an account. Both go in the audit log."""

from sqlalchemy import Connection, update

from buildoff.arena.accounts.invitations import invite
from buildoff.arena.accounts.people import Account, Role
from buildoff.arena.core import Arena
from buildoff.arena.moderation.log import log_action
from buildoff.arena.moderation.subjects import Subject
from buildoff.errors import BadInput
from buildoff.store.tables import accounts


def set_role(
    arena: Arena, tx: Connection, actor: Account | None, account: Account, role: Role
) -> None:
    if actor and actor.id == account.id:
        raise BadInput("You cannot change your own role. Use `buildoff accounts role`.")
    tx.execute(update(accounts).where(accounts.c.id == account.id).values(role=role))
    change = f"From {account.role} to {role}."
    log_action(arena, tx, actor, "role", Subject("account", str(account.id)), change)


def sign_in_link(arena: Arena, tx: Connection, actor: Account | None, account: Account) -> str:
    """The path of a link that gives the account to whoever opens it within a day."""
    subject = Subject("account", str(account.id))
    log_action(arena, tx, actor, "link", subject, "Made a sign-in link.")
    return invite(arena, tx, account, days=1)
