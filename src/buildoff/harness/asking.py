"""Getting the model's next reply: reserve, ask, settle, and try again if that may help."""

import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from decimal import Decimal

from pydantic_ai.messages import ModelResponse

from buildoff.harness.caps import Purse
from buildoff.harness.conversation import Conversation, cost_of
from buildoff.harness.speaker import LONGEST_WAIT_SECONDS, ContextFull, ProviderFailure, Speaker

MARGIN_SECONDS = 3
"""Time to record a provider's failure before the arena calls the run overdue."""

log = logging.getLogger(__name__)


@dataclass
class Asker:
    speaker: Speaker
    purse: Purse
    conversation: Conversation
    seed: int
    deadline: float
    report: Callable[[], Awaitable[None]]
    """Sends the run's usage to the arena."""
    unconfirmed: float = 0
    """The most that requests without a priced reply may have cost."""
    failures: int = 0
    """Since the last reply."""

    async def next_reply(self) -> ModelResponse:
        spec, timeout = self.speaker.spec, self.speaker.spec.timeout
        while True:
            try:
                reply = await self._attempt(timeout)
            except ProviderFailure as failure:
                if not failure.may_pass or self.failures >= spec.retries:
                    raise
                wait = self.speaker.back_off(failure, self.failures)
                self.failures += 1
                # An outage must end the run as the provider's, before its time runs out.
                left = self.deadline - time.monotonic() - 1.25 * wait - MARGIN_SECONDS
                if wait > LONGEST_WAIT_SECONDS or left <= 0:
                    raise
                timeout = min(spec.timeout, left)
                log.warning("%s: trying again in %.0f s. %s", spec.model, wait, failure.message)
            else:
                self.failures = 0
                return reply

    async def _attempt(self, timeout: float) -> ModelResponse:
        await self.speaker.wait_until_welcome()
        worst = self._worst_case()
        await self.purse.reserve(worst)
        cost, doubt, reply = 0.0, 0.0, None
        before = self.unconfirmed
        try:
            if worst:
                # Written ahead, so that the cap still knows of this request after a crash.
                self.unconfirmed += worst
                await self.report()
            doubt = worst
            reply = await self.speaker.ask(self.conversation.messages, self.seed, timeout)
            if (priced := cost_of(reply, self.speaker.tariff)) is not None:
                cost, doubt, reply.usage.cost = priced, 0, Decimal(str(priced))
            return reply
        except (ProviderFailure, ContextFull) as failure:
            doubt = worst if isinstance(failure, ProviderFailure) and failure.may_be_billed else 0
            raise
        finally:
            self.unconfirmed = before + doubt
            self.purse.settle(worst, cost + doubt, answered=reply is not None)

    def _worst_case(self) -> float:
        speaker = self.speaker
        if speaker.tariff is None:
            return 0
        most = self.conversation.most_input_tokens(speaker.tool_bytes)
        return speaker.tariff.worst(most, speaker.spec.max_tokens)
