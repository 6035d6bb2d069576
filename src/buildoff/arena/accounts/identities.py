"""Accounts that an outside provider vouches for."""

from dataclasses import dataclass
from itertools import chain, count

from sqlalchemy import Connection, delete, select

from buildoff.arena.accounts.people import (
    MAX_NAME_LENGTH,
    Account,
    create_account,
    find_accounts,
    get_account,
    is_named,
)
from buildoff.arena.core import Arena
from buildoff.errors import BadInput
from buildoff.store.database import upsert
from buildoff.store.tables import accounts, identities


@dataclass(frozen=True)
class Identity:
    issuer: str
    subject: str
    name: str
    """Only a suggestion. People can change theirs, so it never finds an account."""


def _owner_of(tx: Connection, identity: Identity) -> int | None:
    this = identities.c.issuer == identity.issuer, identities.c.subject == identity.subject
    return tx.execute(select(identities.c.account_id).where(*this)).scalar_one_or_none()


def account_for(arena: Arena, tx: Connection, identity: Identity) -> Account:
    """A newcomer becomes a member."""
    if account_id := _owner_of(tx, identity):
        return get_account(tx, account_id)
    account = create_account(arena, tx, _free_name(tx, identity.name))
    attach(tx, account, identity)
    return account


def attach(tx: Connection, account: Account, identity: Identity) -> None:
    row = {"issuer": identity.issuer, "subject": identity.subject, "account_id": account.id}
    tx.execute(upsert(tx, identities).values(row).on_conflict_do_nothing())
    if _owner_of(tx, identity) != account.id:
        raise BadInput(
            "That sign-in belongs to another account here. Sign out to use it.",
            code="taken",
            status=409,
        )


def detach(tx: Connection, account: Account, issuer: str) -> None:
    if tx.scalar(select(accounts.c.key_sha256).where(accounts.c.id == account.id)) is None:
        raise BadInput(
            "Make a sign-in key first, so that you still have a way in.", code="no_key", status=409
        )
    this = identities.c.account_id == account.id, identities.c.issuer == issuer
    tx.execute(delete(identities).where(*this))


def issuers_of(tx: Connection, account: Account) -> set[str]:
    return set(tx.scalars(select(identities.c.issuer).where(identities.c.account_id == account.id)))


def _free_name(tx: Connection, wanted: str) -> str:
    stem = "".join(filter(str.isprintable, wanted))[: MAX_NAME_LENGTH - 8].strip() or "member"
    names = chain([stem], (f"{stem} {number}" for number in count(2)))
    return next(name for name in names if not find_accounts(tx, is_named(name)))
