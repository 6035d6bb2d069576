"""Accounts and their roles."""

import unicodedata
from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, select

from buildoff.arena.core import Arena
from buildoff.errors import BadInput, not_found
from buildoff.store.database import upsert
from buildoff.store.tables import accounts
from buildoff.validation import Line, Strict, validate

Role = Literal["member", "moderator", "operator"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each may do all that the ones before it may."""
MAX_NAME_LENGTH = 40


@dataclass(frozen=True)
class Account:
    id: int
    name: str
    role: Role
    suspended: bool
    created_at: float

    def has_role(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


class _Naming(Strict):
    name: Annotated[Line, Field(max_length=MAX_NAME_LENGTH)]


ACCOUNTS = select(*(accounts.c[name] for name in Account.__dataclass_fields__))


def read_role(name: str) -> Role:
    for role in ROLES:
        if role == name.lower():
            return role
    raise BadInput(f'The role "{name}" is unknown. Use one of: {", ".join(ROLES)}.')


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def create_account(arena: Arena, tx: Connection, name: str, role: Role = "member") -> Account:
    name = validate(_Naming, {"name": name}, "account").name
    row = {"name": name, "folded_name": _folded(name), "role": role, "suspended": False}
    added = upsert(tx, accounts).values(**row, created_at=arena.clock()).on_conflict_do_nothing()
    account_id = tx.scalar(added.returning(accounts.c.id))
    if account_id is None:
        raise BadInput(f'The name "{name}" is taken. Choose another.', code="taken", status=409)
    return get_account(tx, account_id)


def find_accounts(
    tx: Connection, *conditions: ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Account]:
    query = ACCOUNTS.where(*conditions).order_by(accounts.c.id).limit(limit).offset(offset)
    return [Account(*row) for row in tx.execute(query)]


def is_named(name: str) -> ColumnElement[bool]:
    return accounts.c.folded_name == _folded(name)


def get_account(tx: Connection, key: str | int, *, locked: bool = False) -> Account:
    """By name or id. Whatever spends an account's quota locks the account first."""
    query = ACCOUNTS.where(accounts.c.id == key if isinstance(key, int) else is_named(key))
    row = tx.execute(query.with_for_update(key_share=True) if locked else query).first()
    if row is None:
        raise not_found(f'There is no account "{key}". `buildoff accounts list` shows them.')
    return Account(*row)


def require_active(account: Account) -> Account:
    if account.suspended:
        raise BadInput(
            "This account is suspended. Ask the arena's operator why.", code="suspended", status=403
        )
    return account
