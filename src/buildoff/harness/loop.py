"""One run: ask the model, make its calls, and keep every message before acting on it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import ParamSpec, TypeVar

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    UserPromptPart,
)

from buildoff.client import Briefing, Totals, Unreachable
from buildoff.errors import BadInput
from buildoff.harness import wording
from buildoff.harness.acting import Hands, tool_return
from buildoff.harness.asking import Asker
from buildoff.harness.caps import CapReached, Purse
from buildoff.harness.conversation import Conversation, as_entry, from_entries
from buildoff.harness.craft import Craft
from buildoff.harness.host import Host
from buildoff.harness.speaker import ContextFull, ProviderFailure, Speaker, is_malformed
from buildoff.rules.contract import Budgets
from buildoff.rules.harness import HEARTBEAT_SECONDS
from buildoff.rules.termination import Reason, Termination

P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class Stop(Exception):
    reason: Reason = "abandoned"
    """Ignored by the arena if the run is already over."""
    note: str | None = None


@dataclass(frozen=True)
class Ended:
    termination: Termination | None = None
    """None if the arena could not be told, or another process has taken the run over."""
    note: str | None = None
    provider_down: bool = False


async def blocking(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """In a thread, and to its end even if the run is cancelled, so that nothing overtakes it."""
    work = asyncio.ensure_future(asyncio.to_thread(function, *args, **kwargs))
    try:
        return await asyncio.shield(work)
    except asyncio.CancelledError:
        await asyncio.gather(work, return_exceptions=True)
        raise


class Loop:
    def __init__(
        self, host: Host, craft: Craft, speaker: Speaker, purse: Purse, run: Briefing
    ) -> None:
        self.host, self.craft, self.run, self.spec = host, craft, run, speaker.spec
        self.budgets = run.contract.budgets or Budgets()
        self.turn_limit = min(self.spec.turns_per_run, self.budgets.turns)
        self.conversation = Conversation(speaker.tariff)
        self.ended = Ended()
        self.hands = Hands(host, craft, run, speaker.tools)
        deadline = time.monotonic() + run.remaining["seconds"]
        self.asker = Asker(speaker, purse, self.conversation, run.seed, deadline, self._report)
        self.asker.unconfirmed = run.usage.get("unconfirmed_usd", 0)

    @property
    def totals(self) -> Totals:
        totals = self.conversation.totals.copy()
        if "cost_usd" in totals:
            # Turns that had no price at first may since have been reported at a higher one.
            totals["cost_usd"] = max(totals["cost_usd"], self.run.usage.get("cost_usd", 0))
        if self.conversation.tariff:
            totals["unconfirmed_usd"] = round(self.asker.unconfirmed, 10)
        return totals

    async def drive(self) -> None:
        """Cancelling this records the run as interrupted, so that it can be resumed."""
        pulse = asyncio.create_task(self._beat())
        try:
            self.ended = await self._drive()
        except asyncio.CancelledError:
            with suppress(BadInput, Unreachable):
                self.ended = await self._end("interrupted", "The harness was stopped.")
            raise
        except BadInput as refusal:
            if refusal.code != "transcript_conflict":
                raise
            self.ended = Ended(None, "Another process is working on this run.")
        finally:
            pulse.cancel()

    async def _drive(self) -> Ended:
        try:
            await self._load()
            while True:
                await self._step()
        except Stop as stop:
            return await self._end(stop.reason, stop.note)
        except CapReached as cap:
            return await self._end("interrupted", str(cap))
        except ContextFull:
            return await self._end("over_budget", "The model's context window is full.")
        except ProviderFailure as failure:
            ended = await self._end("provider_error", failure.message)
            return Ended(ended.termination, ended.note, failure.hits_every_run)
        except BadInput as refusal:
            if refusal.code not in ("run_ended", "too_large"):
                raise
            return await self._end("over_budget", str(refusal))

    async def _load(self) -> None:
        for message in from_entries(await blocking(self.host.transcript, self.run.id)):
            self.conversation.add(message)
        if not self.conversation.messages:
            brief = f"{self.craft.brief(self.run)}\n{wording.TURNS.format(turns=self.turn_limit)}"
            system = SystemPromptPart(self.spec.prompt or self.craft.instructions)
            await self._keep(ModelRequest([system, UserPromptPart(brief), *self._warning()]))

    async def _step(self) -> None:
        last = self.conversation.messages[-1]
        if isinstance(last, ModelResponse):
            await self._report()
            await self._answer(last)
            return
        self._require_progress()
        try:
            # Just past the deadline, so that the arena itself finds the run overdue.
            async with asyncio.timeout(self.asker.deadline + 1.1 - time.monotonic()):
                reply = await self.asker.next_reply()
        except TimeoutError:
            raise Stop("over_budget", "The time budget is spent.") from None
        await self._keep(reply)

    def _require_progress(self) -> None:
        talk = self.conversation
        if talk.fruitless_turns >= wording.MAX_FRUITLESS_TURNS:
            raise Stop("stalled", f"No call was accepted in {talk.fruitless_turns} turns.")
        if talk.turns and self._was_warned():
            raise Stop("over_budget", "The model did not call finish in its last turn.")

    def _was_warned(self) -> bool:
        before_last_reply = self.conversation.messages[-3]
        return getattr(before_last_reply.parts[-1], "content", None) == wording.LAST_TURN

    async def _answer(self, reply: ModelResponse) -> None:
        parts: list[ModelRequestPart] = []
        turn, calls, spent = self.conversation.turns, reply.tool_calls, False
        for index, part in enumerate(calls):
            cut_off = reply.finish_reason == "length" and part is reply.parts[-1]
            answer = await blocking(self.hands.make, part, turn, index, cut_off=cut_off)
            parts.append(tool_return(part, answer))
            spent = answer.remaining.get("actions") == 0
            if answer.termination:
                await self._keep(ModelRequest(parts))
                raise Stop
        if not calls:
            parts.append(UserPromptPart(self._nudge(reply)))
        await self._keep(ModelRequest([*parts, *self._warning(spent)]))

    def _warning(self, actions_spent: bool = False) -> list[UserPromptPart]:
        talk = self.conversation
        spent = actions_spent or talk.tokens > self.budgets.tokens
        return [UserPromptPart(wording.LAST_TURN)] * (spent or talk.turns + 1 >= self.turn_limit)

    def _nudge(self, reply: ModelResponse) -> str:
        if is_malformed(reply):
            return wording.MALFORMED_CALL
        if any(not (r.tool_calls or is_malformed(r)) for r in self.conversation.replies[-2:-1]):
            raise Stop("stalled", "The model called no tool, even after a nudge.")
        return wording.CUT_OFF_REPLY if reply.finish_reason == "length" else wording.NUDGE

    async def _keep(self, message: ModelMessage) -> None:
        position = len(self.conversation.messages)
        self.conversation.add(message)
        await blocking(self.host.add_to_transcript, self.run.id, position, as_entry(message))

    async def _report(self) -> None:
        await blocking(self.host.report_usage, self.run.id, **self.totals)

    async def _end(self, reason: Reason, note: str | None) -> Ended:
        if self.conversation.messages:
            await self._report()
        termination = await blocking(self.host.end, self.run.id, reason, note)
        return Ended(termination, note if termination == reason else None)

    async def _beat(self) -> None:
        while True:
            # Silent during an outage, so that the arena gives that time back on resuming.
            if not self.asker.failures:
                with suppress(BadInput, Unreachable):  # The run's next step will meet it too.
                    await asyncio.to_thread(self.host.heartbeat, self.run.id)
            await asyncio.sleep(HEARTBEAT_SECONDS)
