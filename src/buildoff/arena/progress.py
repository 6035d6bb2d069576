"""Changing a run that another process may be changing too."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from sqlalchemy import Connection, bindparam, update

from buildoff.arena.core import Arena
from buildoff.arena.runs import IS_RUNNING, Run
from buildoff.store.tables import runs

T = TypeVar("T")
_ADVANCE = update(runs).where(
    runs.c.id == bindparam("run_id"), runs.c.calls == bindparam("seen_calls"), IS_RUNNING
)


class Overtaken(Exception):
    """The run took another call, or ended, after it was read."""


def advance(tx: Connection, run: Run, changes: dict[str, Any]) -> None:
    if not tx.execute(_ADVANCE, {"run_id": run.id, "seen_calls": run.calls, **changes}).rowcount:
        raise Overtaken


def until_current(arena: Arena, run_id: str, attempt: Callable[[], T]) -> T:
    """Repeats an attempt that was overtaken. Somebody got through each time, so this ends."""
    with arena.sites.turn(run_id):
        while True:
            with suppress(Overtaken):
                return attempt()
