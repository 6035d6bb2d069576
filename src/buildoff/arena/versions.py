"""The built-in harness on another machine, stating the prompts and settings that it runs with.

Whoever issued a token chose the name, track, model and harness. The token may fill in the rest,
which makes a new version, and only if it was issued for the built-in harness without settings.
"""

from sqlalchemy import Connection, func, select

from buildoff.arena.core import Arena
from buildoff.arena.systems import Declaration, System, declare_system, find_declared
from buildoff.errors import BadInput
from buildoff.hashing import sha256
from buildoff.rules.harness import BUILT_IN_HARNESS
from buildoff.store.database import upsert
from buildoff.store.tables import tokens
from buildoff.validation import Strict

MAX_VERSIONS_A_TOKEN = 20
FIXED_FIELDS = ("name", "track", "model", "harness")


class VersionRequest(Strict):
    declaration: Declaration
    create: bool = True


def token_for(arena: Arena, system: System, token: str, request: VersionRequest) -> str | None:
    """The same request gets the same token. Revoking the first token revokes this one too."""
    wanted = request.declaration
    if wanted.sha256 == system.declaration_sha256:
        return token
    _require_open(system, wanted)
    # With its origin in it, it cannot be a version that somebody else declared.
    settings = {**(wanted.settings or {}), "completes": system.label}
    wanted = wanted.model_copy(update={"settings": settings})
    derived = f"bo_{arena.keyed_hash('token', f'{token} {wanted.sha256}')}"
    with arena.db.write() as tx:
        if not (request.create or find_declared(tx, wanted)):
            return None
        version = declare_system(arena, tx, wanted, system.owner_id)
        parent = select(tokens.c.id).where(tokens.c.sha256 == sha256(token.encode()))
        parent_id = tx.execute(parent.with_for_update()).scalar_one()
        row = {"system_id": version.id, "sha256": sha256(derived.encode()), "parent_id": parent_id}
        new = upsert(tx, tokens).values(**row, created_at=arena.clock())
        tx.execute(new.on_conflict_do_nothing())
        _require_few(tx, parent_id)
    return derived


def _require_open(system: System, wanted: Declaration) -> None:
    declared, asked = system.declaration, wanted.model_dump(mode="json")
    is_open = declared["harness"] == BUILT_IN_HARNESS and "settings" not in declared
    compared = FIXED_FIELDS if is_open else asked
    if differing := [field for field in compared if declared.get(field) != asked[field]]:
        raise BadInput(
            f"{system.label} was declared with other {', '.join(differing)}. Run it as declared, "
            f"or get a token from `buildoff systems add` with --harness {BUILT_IN_HARNESS}.",
            code="declaration_differs",
            status=409,
        )


def _require_few(tx: Connection, parent_id: int) -> None:
    made = tx.execute(select(func.count()).where(tokens.c.parent_id == parent_id)).scalar_one()
    if made > MAX_VERSIONS_A_TOKEN:
        raise BadInput(
            f"This token has made {MAX_VERSIONS_A_TOKEN} versions, the most allowed. Get another.",
            code="over_quota",
            status=429,
        )
