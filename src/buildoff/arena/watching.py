"""The live view of a run. Nothing that an agent's token can reach leads to it."""

import hmac

from sqlalchemy import Connection

from buildoff.arena.accounts.people import Account
from buildoff.arena.boards import get_board
from buildoff.arena.core import Arena
from buildoff.arena.runs import get_run
from buildoff.arena.systems import get_system
from buildoff.errors import BadInput
from buildoff.voxel.build import Build

USUAL_ORIGIN = "http://127.0.0.1:8000"
"""Where `buildoff serve` listens by default."""


def watch_link(arena: Arena, run_id: str, origin: str | None = None) -> str:
    """Signed, so that the run's id is not enough."""
    origin = (origin or arena.settings.public_url or USUAL_ORIGIN).rstrip("/")
    return f"{origin}/watch/{run_id}?key={arena.keyed_hash('watch', run_id)}"


def require_watcher(
    arena: Arena, tx: Connection, run_id: str, key: str, account: Account | None
) -> None:
    """Whoever has the link, the system's owner, or an operator."""
    if hmac.compare_digest(key.encode(), arena.keyed_hash("watch", run_id).encode()):
        return
    if account:
        owner_id = get_system(tx, get_run(tx, run_id).system_id).owner_id
        if account.id == owner_id or account.has_role("operator"):
            return
    raise BadInput(
        "A run is shown live only to its owner. Sign in as the owner, or use the link from "
        "`buildoff runs watch`. An agent's token does not open it.",
        code="forbidden",
        status=403,
    )


def build_so_far(arena: Arena, run_id: str) -> Build:
    """From the grid that the run's calls use, so that watching does not replay the log."""
    with arena.sites.turn(run_id):
        with arena.db.read() as tx:
            run = get_run(tx, run_id)
            board = get_board(tx, run.board_id)
        site = arena.sites.take(arena, run, board)
        build = site.snapshot()
        if run.termination is None:
            arena.sites.keep(run, site)
    return build
