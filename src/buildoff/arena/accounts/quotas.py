"""How much one account may make. Operators, and systems that nobody owns, have no quota."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, func, select

from buildoff.arena.accounts.people import Account, get_account
from buildoff.arena.core import Arena
from buildoff.errors import BadInput
from buildoff.store.tables import lots, runs, systems, tasks

Made = Literal["lots", "systems", "runs"]
DAY_SECONDS = 86_400


@dataclass(frozen=True)
class Quota:
    what: str
    used: int
    most: int


def quota_of(arena: Arena, tx: Connection, account: Account, made: Made) -> Quota:
    settings, since = arena.settings, arena.clock() - DAY_SECONDS
    count, owned = select(func.count()), systems.c.owner_id == account.id
    if made == "systems":
        what, most, used = "system versions", settings.systems_quota, count.where(owned)
    elif made == "runs":
        what, most = "runs in 24 hours", settings.runs_quota
        used = count.join_from(runs, systems).where(owned, runs.c.started_at > since)
    else:
        what, most = "lots in 24 hours", settings.lots_quota
        founded = lots.c.founder_id == account.id, tasks.c.created_at > since
        used = count.join_from(lots, tasks).where(*founded)
    return Quota(what, tx.scalar(used) or 0, most)


def require_quota(arena: Arena, tx: Connection, account_id: int | None, made: Made) -> None:
    """Call it before making one more."""
    if account_id is None:
        return
    account = get_account(tx, account_id, locked=True)
    quota = quota_of(arena, tx, account, made)
    if quota.used >= quota.most and not account.has_role("operator"):
        raise BadInput(
            f"{account.name} has reached the quota of {quota.most} {quota.what}. "
            f"The operator can raise BUILDOFF_{made.upper()}_QUOTA.",
            code="over_quota",
            status=429,
        )
