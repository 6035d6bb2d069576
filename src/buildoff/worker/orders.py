"""Model runs as a queued job. It holds no key: a worker reads those from its own environment."""

import asyncio
import logging
from typing import Self

from buildoff.arena.core import Arena
from buildoff.errors import needs_extra
from buildoff.harness.caps import Caps
from buildoff.harness.spec import SystemSpec
from buildoff.validation import Strict

log = logging.getLogger(__name__)


class Order(Strict):
    """What one `buildoff run` command asked for."""

    board: str
    specs: list[SystemSpec]
    tasks: list[str]
    runs: int
    seed: int
    parallel: int
    caps: Caps

    def parts(self) -> list[Self]:
        """One for each system, so that workers can share them, unless they must share a cap."""
        if self.caps.any:
            return [self]
        return [self.model_copy(update={"specs": [spec]}) for spec in self.specs]

    def __str__(self) -> str:
        return f"{', '.join(spec.system_name for spec in self.specs)} on {self.board}"


class RunsLeft(Exception):
    """Such as after a provider's outage. The next attempt goes on from where these stopped."""


async def carry_out(arena: Arena, order: Order) -> None:
    """Safe to repeat, since the harness finds its earlier runs and resumes them."""
    with needs_extra("providers", "A worker that makes model runs"):
        from buildoff.harness.matrix import Matrix
    from buildoff.harness.planning import plan
    from buildoff.harness.staging import local_stage

    def prepare() -> Matrix:
        stage = local_stage(arena, order.board, order.specs)
        slots = plan(stage, order.tasks, order.runs, order.seed)
        return Matrix(stage, slots, order.caps, order.parallel)

    matrix = await asyncio.to_thread(prepare)
    await matrix.run()
    if matrix.is_complete:
        log.info("The runs of %s are done.", order)
    elif order.caps.any:
        # Trying again would start the caps on turns and minutes afresh.
        log.warning("Runs of %s are left. %s", order, matrix.stopped)
    else:
        raise RunsLeft(f"Runs of {order} are left. `buildoff runs list` shows how they ended.")
