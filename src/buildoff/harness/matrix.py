"""Working through a plan's slots in parallel, one replicate at a time, under shared caps."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from itertools import groupby

from buildoff.client import Totals
from buildoff.errors import BadInput
from buildoff.harness.caps import Caps, Purse
from buildoff.harness.loop import Loop, blocking
from buildoff.harness.planning import Entrant, Slot, Stage
from buildoff.harness.prices import Tariff
from buildoff.harness.speaker import Speaker
from buildoff.rules.termination import Termination, is_settled

ABOUT_ONE_SLOT = (403, 409, 429)
"""Statuses of refusals to start a run, such as a quota, that leave the other slots possible."""


@dataclass(eq=False)
class Progress:
    """Where one slot stands. The matrix keeps it up to date."""

    slot: Slot
    run: str | None = None
    task: str | None = None
    termination: Termination | None = None
    note: str | None = None
    loop: Loop | None = None
    """Set while the run is under way."""
    _totals: Totals | None = None

    def __post_init__(self) -> None:
        self.task = self.slot.task
        if earlier := self.slot.earlier:
            self.run, self.task, self.note = earlier.id, earlier.task, earlier.note
            self.termination, self._totals = earlier.termination, earlier.usage

    @property
    def turns(self) -> int:
        return self.totals.get("replies", 0)

    @property
    def totals(self) -> Totals:
        return {**(self._totals or {}), **(self.loop.totals if self.loop else {})}

    def leave_loop(self) -> None:
        """Lets go of the conversation, which can be large."""
        self._totals, self.loop = self.totals, None


class Matrix:
    def __init__(
        self,
        stage: Stage,
        slots: Sequence[Slot],
        caps: Caps | None = None,
        parallel: int = 4,
        on_change: Callable[[Progress], None] = lambda _: None,
    ) -> None:
        """Refuses now whatever would fail later: a missing key, library or price."""
        self.stage, self.parallel, self.on_change = stage, parallel, on_change
        self.rows = [Progress(slot) for slot in slots]
        self.speakers = {
            entrant: Speaker(entrant.spec, entrant.spec.offered(stage.craft))
            for entrant in dict.fromkeys(slot.entrant for slot in slots)
        }
        self.purse = Purse(caps or Caps())
        self.stopped: str | None = None
        """Why slots were left for a later command."""
        self._down: set[Entrant] = set()
        self._starting = asyncio.Lock()
        for row in self.rows:
            if not row.slot.is_done and {"cost_usd", "unconfirmed_usd"} <= row.totals.keys():
                self._tariff(row, "a run that began with one cannot be priced to its end")
        if self.purse.caps.max_cost:
            self.purse.spent = sum(_most_spent(row.totals, self._tariff(row)) for row in self.rows)

    @property
    def is_complete(self) -> bool:
        return all(is_settled(row.termination) for row in self.rows)

    async def run(self) -> None:
        minutes = self.purse.caps.max_minutes
        # A thread for each run's slow tool, and one for its heartbeat.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2 * self.parallel))
        async with AsyncExitStack() as stack:
            for speaker in self.speakers.values():
                await stack.enter_async_context(speaker.model)
            with suppress(TimeoutError):
                async with asyncio.timeout(minutes and minutes * 60):
                    await self._replicates()
                return
        self.stopped = f"The cap of {minutes:g} minutes is reached."

    async def _replicates(self) -> None:
        by_replicate = sorted(self.rows, key=lambda row: row.slot.replicate)
        for _, group in groupby(by_replicate, lambda row: row.slot.replicate):
            rows = [row for row in group if not is_settled(row.termination)]
            waiting = iter(rows)
            try:
                async with asyncio.TaskGroup() as workers:
                    for _ in range(self.parallel):
                        workers.create_task(self._work(waiting))
            except ExceptionGroup as failures:
                raise failures.exceptions[0] from None
            self.stopped = self.purse.reached
            if self.purse.caps.any and not all(is_settled(row.termination) for row in rows):
                self.stopped = self.stopped or (
                    "A replicate is incomplete, and the cap is kept for it rather than the next."
                )
                return

    async def _work(self, waiting: Iterator[Progress]) -> None:
        for row in waiting:
            if not self.purse.is_empty() and row.slot.entrant not in self._down:
                await self._run_slot(row)

    async def _run_slot(self, row: Progress) -> None:
        slot, host, board = row.slot, row.slot.entrant.host, self.stage.offer.board
        assert host, "a dry run's stage cannot be run"
        try:
            # In the plan's order, since the task that the arena deals depends on earlier runs.
            async with self._starting:
                run = await blocking(
                    host.start, slot.task, board=board, seed=slot.seed, key=slot.key
                )
        except BadInput as refusal:
            if refusal.status not in ABOUT_ONE_SLOT:
                raise
            row.note = str(refusal)
        else:
            row.run, row.task, row.termination = run.id, run.task.id, run.termination
            if run.termination is None:
                speaker = self.speakers[slot.entrant]
                await self._drive(row, Loop(host, self.stage.craft, speaker, self.purse, run))
            elif not is_settled(run.termination):
                row.note = "The board does not let this run go on."
        self.on_change(row)

    async def _drive(self, row: Progress, loop: Loop) -> None:
        row.loop, row.note = loop, None
        self.on_change(row)
        try:
            await loop.drive()
        finally:
            row.termination, row.note = loop.ended.termination, loop.ended.note
            row.leave_loop()
        if loop.ended.provider_down:
            self._down.add(row.slot.entrant)

    def _tariff(self, row: Progress, or_else: str = "a money cap cannot hold") -> Tariff:
        spec = row.slot.entrant.spec
        if tariff := self.speakers[row.slot.entrant].tariff:
            return tariff
        raise BadInput(
            f"The price of {spec.model} is unknown, so {or_else}. Give --price "
            "INPUT,OUTPUT in dollars for a million tokens, or `price` in the systems file."
        )


def _most_spent(totals: Totals, tariff: Tariff) -> float:
    """A run made before its price was known is priced now."""
    return totals.get("cost_usd", tariff.cost_of(totals)) + totals.get("unconfirmed_usd", 0)
