"""The live view of a run. Nothing that an agent's token can reach leads to it."""

import hmac

from buildoff.arena.core import Arena

USUAL_ORIGIN = "http://127.0.0.1:8000"
"""Where `buildoff serve` listens by default."""


def watch_path(arena: Arena, run_id: str) -> str:
    """Signed, so that the run's id is not enough."""
    return f"/watch/{run_id}?key={arena.keyed_hash('watch', run_id)}"


def watch_link(arena: Arena, run_id: str) -> str:
    return (arena.settings.public_url or USUAL_ORIGIN) + watch_path(arena, run_id)


def opens_watch(arena: Arena, run_id: str, key: str) -> bool:
    return hmac.compare_digest(key.encode(), arena.keyed_hash("watch", run_id).encode())
