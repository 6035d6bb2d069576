"""Running builds' grids: a bounded cache in each process, which catches up from the call log."""

import threading
from collections import OrderedDict
from dataclasses import dataclass
from weakref import WeakValueDictionary

from sqlalchemy import select

from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.runs import Run
from buildoff.errors import BadInput
from buildoff.store.tables import calls
from buildoff.voxel.operations import Logged
from buildoff.voxel.site import Site
from buildoff.voxel.space import Space

MAX_CACHED_BYTES = 2**30
MAX_CACHED_SITES = 256


@dataclass(frozen=True)
class _Cached:
    site: Site
    position: int
    nbytes: int


class SiteCache:
    def __init__(self) -> None:
        self._cached: OrderedDict[int, _Cached] = OrderedDict()
        self._nbytes = 0
        self._guard = threading.Lock()
        self._turns: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    def turn(self, run_id: str) -> threading.Lock:
        """Held while a run is worked on, so that its calls in this process queue for one grid."""
        with self._guard:
            return self._turns.setdefault(run_id, threading.Lock())

    def take(self, arena: Arena, run: Run, board: Board) -> Site:
        """The run's grid as of its log. It leaves the cache, so a failure cannot leave it ahead."""
        with self._guard:
            cached = self._cached.pop(run.id, None)
            self._nbytes -= cached.nbytes if cached else 0
        site, position = (cached.site, cached.position) if cached else (Site(space_of(board)), 0)
        if position < run.calls:
            for operations in logged_operations(arena, run, start=position):
                site.apply(operations)
        return site

    def keep(self, run: Run, site: Site) -> None:
        with self._guard:
            self._cached[run.id] = cached = _Cached(site, run.calls, site.nbytes)
            self._nbytes += cached.nbytes
            while len(self._cached) > 1 and (
                self._nbytes > MAX_CACHED_BYTES or len(self._cached) > MAX_CACHED_SITES
            ):
                self._nbytes -= self._cached.popitem(last=False)[1].nbytes


def space_of(board: Board) -> Space:
    if board.contract.space is None:
        raise BadInput(f'"{board.name}" has no voxel arena.')
    return board.contract.space


def logged_operations(arena: Arena, run: Run, start: int = 0) -> list[list[Logged]]:
    span = calls.c.run_id == run.id, calls.c.position >= start, calls.c.position < run.calls
    with arena.db.read() as tx:
        return list(tx.scalars(select(calls.c.operations).where(*span).order_by(calls.c.position)))
