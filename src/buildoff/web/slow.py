"""Work that anybody can ask for and that takes seconds, such as an animation."""

from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from buildoff.errors import BadInput

T = TypeVar("T")
MAX_WAITING = 16
_one_at_a_time = CapacityLimiter(1)


async def run_slow(work: Callable[[], T]) -> T:
    """Those who wait hold no thread, so a crowd of them cannot hold up voting."""
    if _one_at_a_time.statistics().tasks_waiting >= MAX_WAITING:
        raise BadInput("The arena is busy making files. Try again soon.", code="busy", status=429)
    return await to_thread.run_sync(work, limiter=_one_at_a_time)
