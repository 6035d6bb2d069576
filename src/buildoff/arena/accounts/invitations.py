"""Links that work once: to make an account, or to get back into one."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, insert, select, update

from buildoff.arena.accounts.people import Account, Role, create_account, get_account
from buildoff.arena.accounts.sign_ins import digest_of, new_secret
from buildoff.arena.core import Arena
from buildoff.errors import BadInput, not_found
from buildoff.store.tables import accounts, invitations

DEFAULT_DAYS = 7
MAX_DAYS = 365


@dataclass(frozen=True)
class Invitation:
    id: int
    role: Role
    expires_at: float
    account: str | None
    """The name of the account that it signs in to, if it makes no new one."""


_INVITATIONS = select(
    invitations.c.id, invitations.c.role, invitations.c.expires_at, accounts.c.name
).outerjoin_from(invitations, accounts)


def invite(arena: Arena, tx: Connection, whom: Role | Account, days: int = DEFAULT_DAYS) -> str:
    """The link's path, for a newcomer with this role or for somebody who is locked out."""
    if not 1 <= days <= MAX_DAYS:
        raise BadInput(f"A link cannot last {days} days. Use 1 to {MAX_DAYS}.")
    secret, digest = new_secret("link")
    role, account_id = (whom.role, whom.id) if isinstance(whom, Account) else (whom, None)
    if account_id:
        # The earlier link may be the very thing that went astray.
        earlier = update(invitations).where(invitations.c.account_id == account_id, _is_open(arena))
        tx.execute(earlier.values(closed_at=arena.clock()))
    row = {"role": role, "account_id": account_id, "expires_at": arena.clock() + days * 86_400}
    tx.execute(insert(invitations).values(**row, sha256=digest))
    return f"/join/{secret}"


def _is_open(arena: Arena) -> ColumnElement[bool]:
    return invitations.c.closed_at.is_(None) & (invitations.c.expires_at > arena.clock())


def open_invitations(arena: Arena, tx: Connection, limit: int | None = None) -> list[Invitation]:
    newest = _INVITATIONS.where(_is_open(arena)).order_by(invitations.c.id.desc())
    return [Invitation(*row) for row in tx.execute(newest.limit(limit))]


def get_invitation(arena: Arena, tx: Connection, secret: str) -> Invitation:
    """Looking spends nothing, since chat programs fetch every link to preview it."""
    query = _INVITATIONS.where(invitations.c.sha256 == digest_of(secret), _is_open(arena))
    if row := tx.execute(query).first():
        return Invitation(*row)
    raise _spent()


def close_invitation(arena: Arena, tx: Connection, invitation_id: int) -> None:
    """Of several people who use one link at the same moment, exactly one gets past this."""
    still_open = update(invitations).where(invitations.c.id == invitation_id, _is_open(arena))
    if not tx.execute(still_open.values(closed_at=arena.clock())).rowcount:
        raise _spent()


def accept(arena: Arena, tx: Connection, secret: str, name: str) -> Account:
    invitation = get_invitation(arena, tx, secret)
    close_invitation(arena, tx, invitation.id)
    if invitation.account:
        return get_account(tx, invitation.account)
    return create_account(arena, tx, name, invitation.role)


def _spent() -> BadInput:
    return not_found("This link is unknown, used or expired. Ask the operator for another.")
