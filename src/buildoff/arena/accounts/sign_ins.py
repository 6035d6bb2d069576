"""Being signed in, and the key that gets a person back in."""

import secrets

from sqlalchemy import ColumnElement, Connection, delete, insert, update

from buildoff.arena.accounts.people import ACCOUNTS, Account, find_accounts, require_active
from buildoff.arena.core import Arena
from buildoff.errors import BadInput
from buildoff.hashing import sha256
from buildoff.store.tables import accounts, sign_ins

LIFETIME_SECONDS = 90 * 24 * 3600


def new_secret(prefix: str) -> tuple[str, str]:
    """A secret to show once, and the hash to keep."""
    secret = f"{prefix}_{secrets.token_hex(24)}"
    return secret, digest_of(secret)


def digest_of(secret: str) -> str:
    return sha256(secret.strip().encode(errors="replace"))


def start_sign_in(arena: Arena, tx: Connection, account: Account) -> str:
    """The secret for one browser's cookie."""
    require_active(account)
    (secret, digest), now = new_secret("in"), arena.clock()
    end_sign_ins(tx, sign_ins.c.account_id == account.id, sign_ins.c.expires_at < now)
    row = {"sha256": digest, "account_id": account.id, "expires_at": now + LIFETIME_SECONDS}
    tx.execute(insert(sign_ins), row)
    return secret


def signed_in_account(arena: Arena, secret: str) -> Account | None:
    """Read on every request, so that signing out, a suspension or a new role applies at once."""
    live = sign_ins.c.sha256 == digest_of(secret), sign_ins.c.expires_at > arena.clock()
    with arena.db.read() as tx:
        row = tx.execute(ACCOUNTS.join(sign_ins).where(*live, ~accounts.c.suspended)).first()
    return Account(*row) if row else None


def end_sign_ins(tx: Connection, *conditions: ColumnElement[bool]) -> None:
    tx.execute(delete(sign_ins).where(*conditions))


def replace_key(tx: Connection, account: Account) -> str:
    """A new sign-in key. Whoever had the old one, or was signed in, is out."""
    key, digest = new_secret("key")
    tx.execute(update(accounts).where(accounts.c.id == account.id).values(key_sha256=digest))
    end_sign_ins(tx, sign_ins.c.account_id == account.id)
    return key


def account_with_key(tx: Connection, key: str) -> Account:
    if found := find_accounts(tx, accounts.c.key_sha256 == digest_of(key)):
        return found[0]
    raise BadInput(
        "No account has this key. If you have lost yours, ask the operator for a sign-in link.",
        code="unknown_key",
        status=403,
    )
