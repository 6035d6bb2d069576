"""Caps on money, turns and time that all parallel runs share."""

import asyncio
import math
from dataclasses import dataclass

from pydantic import Field

from buildoff.validation import Strict


class Caps(Strict):
    max_cost: float | None = Field(None, gt=0)
    """US dollars for the whole matrix, with what its runs cost in earlier commands."""
    max_turns: int | None = Field(None, ge=1)
    max_minutes: float | None = Field(None, gt=0)

    @property
    def any(self) -> bool:
        return bool(self.max_cost or self.max_turns or self.max_minutes)


class CapReached(Exception):
    pass


@dataclass
class Purse:
    """A request's worst case is set aside before it is sent, and settled afterwards."""

    caps: Caps
    spent: float = 0
    turns: int = 0
    reached: str | None = None
    """Once one run is refused all are, so that cheap systems do not run ahead of dear ones."""

    def __post_init__(self) -> None:
        self._held: list[float] = []
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()

    def is_empty(self) -> bool:
        """Whether even a free request would be refused, so that no run need be started."""
        if not self._held:
            self.reached = self.reached or self._in_the_way(0)
        return self.reached is not None

    async def reserve(self, worst: float) -> None:
        """First come, first served. Waits while requests under way may still leave room."""
        async with self._queue:
            while not self.reached and (cap := self._in_the_way(worst)):
                if self._held:
                    self._settled.clear()
                    await self._settled.wait()
                else:
                    self.reached = cap
            if self.reached:
                raise CapReached(self.reached)
            self._held.append(worst)

    def settle(self, worst: float, cost: float, *, answered: bool) -> None:
        self._held.remove(worst)
        self.spent += cost
        self.turns += answered
        self._settled.set()

    def _in_the_way(self, worst: float) -> str | None:
        money, turns = self.caps.max_cost, self.caps.max_turns
        if money and math.fsum([self.spent, *self._held, worst]) > money:
            return f"The next request could pass the cap of ${money:g}."
        if turns and self.turns + len(self._held) >= turns:
            return f"The cap of {turns} turns is reached."
        return None
