"""Makes the demo arena once, and opens it."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import insert

from buildoff.arena.core import Arena
from buildoff.assembly import open_arena
from buildoff.demo.league import fill_league
from buildoff.demo.rounds import fill_round
from buildoff.demo.tracks import fill_tracks
from buildoff.errors import BadInput
from buildoff.settings import Settings
from buildoff.store.tables import facts


def open_demo(settings: Settings, tell: Callable[[str], None]) -> Arena:
    """It has a folder of its own, so that simulated votes never meet a real arena's."""
    folder = settings.data / "demo"
    if not folder.exists():
        tell("Scripts are building the demo through the real tools. This takes a few seconds.")
        settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Filled to one side, so that an interruption leaves no half-made demo.
        with tempfile.TemporaryDirectory(prefix=".filling-", dir=settings.data) as scratch:
            _fill(settings.alone_in(Path(scratch, "demo")))
            Path(scratch, "demo").rename(folder)
    arena = open_arena(settings.alone_in(folder))
    if not arena.is_demo:
        raise BadInput(f"{folder} holds a real arena. Give the demo another --data.")
    return arena


def _fill(settings: Settings) -> None:
    with open_arena(settings) as arena:
        arena.db.stop_syncing()
        with arena.db.write() as tx:
            tx.execute(insert(facts).values(name="demo", value="true"))
        fill_tracks(arena)
        fill_league(arena)
        fill_round(arena)
