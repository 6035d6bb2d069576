"""An open arena: its store, its secret and this process's caches."""

import hmac
import random
import secrets
import time
from collections.abc import Callable, Mapping
from functools import cached_property
from types import TracebackType
from typing import TYPE_CHECKING, Self

from sqlalchemy import select

from buildoff.arena.identity import identify
from buildoff.settings import Settings
from buildoff.store.migrations import migrate
from buildoff.store.opening import open_blobs, open_database
from buildoff.store.tables import facts

if TYPE_CHECKING:
    from buildoff.arena.boards import Board
    from buildoff.arena.kinds import BoardKind
    from buildoff.arena.roster import Roster
    from buildoff.arena.sites import SiteCache


class Arena:
    """Open one with `buildoff.assembly.open_arena`, which supplies the kinds of board."""

    def __init__(self, settings: Settings, kinds: Mapping[str, "BoardKind"]) -> None:
        self.settings = settings
        self.clock: Callable[[], float] = time.time
        self.rng = random.Random()
        self.rosters: dict[int, Roster] = {}
        self._kinds = kinds
        self.blobs = open_blobs(settings)
        self.db = open_database(settings)
        migrate(self.db)
        self.secret = identify(settings, self.db, self.blobs)

    def kind(self, board: "Board") -> "BoardKind":
        return self._kinds[board.kind]

    def keyed_hash(self, purpose: str, value: str = "") -> str:
        """Salted with the arena's secret, so that nobody else can test a guess against it."""
        return hmac.digest(self.secret.encode(), f"{purpose}:{value}".encode(), "sha256")[:16].hex()

    @cached_property
    def sites(self) -> "SiteCache":
        from buildoff.arena.sites import SiteCache

        return SiteCache()

    @cached_property
    def is_demo(self) -> bool:
        with self.db.read() as tx:
            return tx.scalar(select(facts.c.value).where(facts.c.name == "demo")) is not None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.db.close()


def new_id(prefix: str) -> str:
    """Unguessable, and unrelated to whatever it names."""
    return f"{prefix}_{secrets.token_hex(12)}"
