"""Systems, which never change once declared, and the tokens that act for them."""

import secrets
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, Field, JsonValue
from sqlalchemy import ColumnElement, Connection, Text, bindparam, cast, insert, select, update

from buildoff.arena.accounts.people import get_account, require_active
from buildoff.arena.accounts.quotas import require_quota
from buildoff.arena.core import Arena
from buildoff.errors import BadInput, not_found
from buildoff.hashing import json_sha256, sha256
from buildoff.rules.contract import Track
from buildoff.store.tables import systems, tokens
from buildoff.validation import Line, Prose, Strict


def _system_name(name: str) -> str:
    if "@" in name:
        raise ValueError("leave out '@', which comes before the version")
    return name


class Declaration(Strict):
    """Everything that the submitter attests. Any difference makes a new version."""

    name: Annotated[Line, AfterValidator(_system_name)]
    track: Track
    model: Line
    harness: Line
    harness_version: Line | None = None
    prompts: Prose | None = None
    planner: Prose | None = None
    memory: Prose | None = None
    retries: Prose | None = None
    tool_policy: Prose | None = None
    observation: Prose | None = None
    source_revision: Line | None = None
    settings: dict[Line, JsonValue] | None = Field(None, max_length=100)

    def as_json(self) -> dict[str, Any]:
        """Fields left unset stay out, so that adding a field splits no system."""
        return self.model_dump(mode="json", exclude_none=True)

    @property
    def sha256(self) -> str:
        return json_sha256(self.as_json())


@dataclass(frozen=True)
class System:
    id: int
    name: str
    version: int
    track: Track
    declaration: dict[str, Any]
    declaration_sha256: str
    owner_id: int | None
    created_at: float

    @property
    def label(self) -> str:
        return f"{self.name}@{self.version}"


LABEL: ColumnElement[str] = systems.c.name + "@" + cast(systems.c.version, Text)
_BY_TOKEN = (
    select(systems)
    .join(tokens)
    .where(tokens.c.sha256 == bindparam("sha256"), tokens.c.revoked_at.is_(None))
)


def declare_system(
    arena: Arena, tx: Connection, declaration: Declaration, owner_id: int | None = None
) -> System:
    """The version that has this declaration, which is made if it is new."""
    versions = list_systems(tx, systems.c.name == declaration.name)
    if any(system.owner_id != owner_id for system in versions):
        raise BadInput(
            f'The name "{declaration.name}" belongs to somebody else. Choose another.',
            code="taken",
            status=409,
        )
    if system := find_declared(tx, declaration):
        return system
    require_quota(arena, tx, owner_id, "systems")
    row = tx.execute(
        insert(systems).returning(systems),
        {
            "name": declaration.name,
            "version": len(versions) + 1,
            "track": declaration.track,
            "declaration": declaration.as_json(),
            "declaration_sha256": declaration.sha256,
            "owner_id": owner_id,
            "created_at": arena.clock(),
        },
    ).one()
    return System(**row._mapping)


def find_declared(tx: Connection, declaration: Declaration) -> System | None:
    same = systems.c.name == declaration.name, systems.c.declaration_sha256 == declaration.sha256
    return next(iter(list_systems(tx, *same)), None)


def get_system(tx: Connection, key: str | int) -> System:
    """By `NAME@VERSION` or by id."""
    found = list_systems(tx, systems.c.id == key if isinstance(key, int) else LABEL.in_([key]))
    if not found:
        raise not_found(f'There is no system "{key}". A system is written NAME@VERSION.')
    return found[0]


def list_systems(tx: Connection, *conditions: ColumnElement[bool]) -> list[System]:
    query = select(systems).where(*conditions).order_by(systems.c.name, systems.c.version)
    return [System(*row) for row in tx.execute(query)]


def issue_token(arena: Arena, tx: Connection, system: System) -> str:
    """Only its hash is kept, so this is the one time that it can be shown."""
    token = f"bo_{secrets.token_hex(24)}"
    row = {"system_id": system.id, "sha256": sha256(token.encode()), "created_at": arena.clock()}
    tx.execute(insert(tokens), row)
    return token


def revoke_tokens(arena: Arena, tx: Connection, *conditions: ColumnElement[bool]) -> int:
    """With the tokens that were got through them."""
    chosen = tx.scalars(select(tokens.c.id).where(*conditions)).all()
    family = tokens.c.id.in_(chosen) | tokens.c.parent_id.in_(chosen)
    live = update(tokens).where(tokens.c.revoked_at.is_(None), family)
    return tx.execute(live.values(revoked_at=arena.clock())).rowcount


def authenticate(arena: Arena, token: str | None) -> System:
    with arena.db.read() as tx:
        row = tx.execute(_BY_TOKEN, {"sha256": sha256((token or "").encode())}).first()
        if row and row.owner_id:
            require_active(get_account(tx, row.owner_id))
    if row is None:
        problem = "This token is unknown or revoked" if token else "No token was sent"
        raise BadInput(
            f"{problem}. Send `Authorization: Bearer TOKEN`, with a token from "
            "`buildoff systems add` on this arena.",
            code="unauthorized",
            status=401,
        )
    return System(*row)
