"""A board's standings and evidence, computed once for each change and kept in the database."""

import threading
import time
from collections import defaultdict
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, select

from buildoff.arena.boards import Board, get_board, list_boards
from buildoff.arena.core import Arena
from buildoff.errors import Unavailable
from buildoff.store.database import upsert
from buildoff.store.tables import standings

ViewName = Literal["standings", "evidence"]
VIEWS: tuple[ViewName, ...] = ("standings", "evidence")
INSTANT_VOTES = 2_000
"""Up to here a fit takes milliseconds, so a reader who is ahead of the background job does it."""
REST_FACTOR = 9
"""A view rests this many times as long as it took, so it uses a tenth of a core at most."""
LEAST_REST_SECONDS = {"standings": 0.0, "evidence": 5.0}

_fitting: defaultdict[tuple[int, ViewName], threading.Lock] = defaultdict(threading.Lock)


@dataclass(frozen=True)
class View:
    content: str
    computed_at: float
    current: bool


def read_view(arena: Arena, board: Board, name: ViewName) -> View:
    """The cached view. The evidence is empty until the background job has made it."""
    view = _cached(arena, board, name)
    if name == "standings" and (not view or (not view.current and board.votes <= INSTANT_VOTES)):
        # On a full disk, the last standings are better than none.
        with suppress(Unavailable) if view else nullcontext():
            refresh_view(arena, board.id, name)
        view = _cached(arena, board, name)
    return view or View("", 0.0, current=False)


def _cached(arena: Arena, board: Board, name: ViewName) -> View | None:
    query = select(standings).where(standings.c.board_id == board.id, standings.c.view == name)
    with arena.db.read() as tx:
        row = tx.execute(query).first()
    return View(row.content, row.computed_at, row.revision >= board.revision) if row else None


def refresh_view(arena: Arena, board_id: int, name: ViewName) -> None:
    with _fitting[board_id, name]:
        with arena.db.read() as tx:
            board = get_board(tx, board_id)
        if (view := _cached(arena, board, name)) and view.current:
            return
        kind, started = arena.kind(board), time.perf_counter()
        if name == "standings":
            content = kind.standings(arena, board).model_dump_json()
        else:
            content = kind.evidence(arena, board)
        values = {
            "revision": board.revision,
            "content": content,
            "milliseconds": int((time.perf_counter() - started) * 1000),
            "computed_at": arena.clock(),
        }
        with arena.db.write() as tx:
            insert = upsert(tx, standings).values(board_id=board_id, view=name, **values)
            older = standings.c.revision < board.revision
            tx.execute(
                insert.on_conflict_do_update(
                    index_elements=["board_id", "view"], set_=values, where=older
                )
            )


def due_views(tx: Connection, now: float) -> list[tuple[int, ViewName]]:
    """The views that are stale and have had their rest."""
    times = select(*(column for column in standings.c if column.name != "content"))
    cached = {(row.board_id, row.view): row for row in tx.execute(times)}

    def is_due(board: Board, name: ViewName) -> bool:
        if (row := cached.get((board.id, name))) is None:
            return board.votes > 0
        rest = max(LEAST_REST_SECONDS[name], REST_FACTOR * row.milliseconds / 1000)
        return bool(row.revision < board.revision and now >= row.computed_at + rest)

    return [(board.id, name) for name in VIEWS for board in list_boards(tx) if is_due(board, name)]
