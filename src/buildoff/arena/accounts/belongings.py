"""An account's systems, tokens and runs. Another's are refused as if they did not exist."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from buildoff.arena.accounts.people import Account
from buildoff.arena.core import Arena
from buildoff.arena.runs import Run, get_run
from buildoff.arena.systems import LABEL, System, issue_token, list_systems, revoke_tokens
from buildoff.errors import BadInput, not_found
from buildoff.store.tables import boards, runs, systems, tasks, tokens

MAX_LIVE_TOKENS = 10


@dataclass(frozen=True)
class Token:
    id: int
    fingerprint: str
    """The start of its SHA-256."""
    created_at: float


@dataclass(frozen=True)
class OwnRun:
    id: str
    system: str
    board: str
    task: str
    started_at: float
    termination: str | None


def own_system(tx: Connection, account: Account, system_id: int) -> System:
    found = list_systems(tx, systems.c.id == system_id, systems.c.owner_id == account.id)
    if not found:
        raise not_found("You have no such system.")
    return found[0]


def live_tokens(tx: Connection, system: System) -> list[Token]:
    live = select(tokens).where(tokens.c.system_id == system.id, tokens.c.revoked_at.is_(None))
    found = tx.execute(live.order_by(tokens.c.id))
    return [Token(row.id, row.sha256[:8], row.created_at) for row in found]


def make_token(arena: Arena, tx: Connection, system: System) -> str:
    if len(live_tokens(tx, system)) >= MAX_LIVE_TOKENS:
        raise BadInput(
            f"{system.label} has {MAX_LIVE_TOKENS} tokens, the most allowed. Revoke one first.",
            code="too_many_tokens",
            status=409,
        )
    return issue_token(arena, tx, system)


def revoke_own_token(arena: Arena, tx: Connection, account: Account, token_id: int) -> None:
    owned = tokens.c.system_id.in_(select(systems.c.id).where(systems.c.owner_id == account.id))
    if not revoke_tokens(arena, tx, tokens.c.id == token_id, owned):
        raise not_found("You have no such token.")


def own_runs(tx: Connection, account: Account, *, limit: int, offset: int) -> list[OwnRun]:
    """Newest first."""
    query = (
        select(runs.c.public_id, LABEL, boards.c.title, tasks.c.title)
        .add_columns(runs.c.started_at, runs.c.termination)
        .select_from(runs.join(systems).join(boards).join(tasks))
        .where(systems.c.owner_id == account.id)
        .order_by(runs.c.id.desc())
    )
    return [OwnRun(*row) for row in tx.execute(query.limit(limit).offset(offset))]


def own_run(tx: Connection, account: Account, run_id: str) -> Run:
    owner = select(systems.c.owner_id).join(runs).where(runs.c.public_id == run_id)
    if tx.scalar(owner) != account.id:
        raise not_found("You have no such run.")
    return get_run(tx, run_id)
