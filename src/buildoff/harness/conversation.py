"""A run's messages. They are all of its state, so a resumed run needs nothing else."""

from dataclasses import dataclass, field
from typing import Any

from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_core import to_json

from buildoff.client import Totals
from buildoff.harness.prices import Tariff

IMAGE_TOKENS = 40_000
"""Above the dearest known rate for a picture of ours: 36,835 for six tiles on gpt-4o-mini."""
FRAMING_TOKENS = 1_000
"""For what a provider adds around the messages, such as its own prompt about tools."""
MAX_SERVED_MODELS = 20


def as_entry(message: ModelMessage) -> dict[str, Any]:
    entry: dict[str, Any] = ModelMessagesTypeAdapter.dump_python([message], mode="json")[0]
    return entry


def from_entries(entries: list[dict[str, Any]]) -> list[ModelMessage]:
    return ModelMessagesTypeAdapter.validate_json(to_json(entries))


def is_measured(reply: ModelResponse) -> bool:
    """Some servers leave usage out, or give counts that do not add up."""
    usage = reply.usage
    cached = usage.cache_read_tokens + usage.cache_write_tokens
    consistent = (
        cached <= usage.input_tokens and usage.output_reasoning_tokens <= usage.output_tokens
    )
    return usage.input_tokens > 0 and consistent


def cost_of(reply: ModelResponse, tariff: Tariff | None) -> float | None:
    """What was noted or billed when the reply came, or else its tokens at the tariff."""
    if reply.usage.cost is not None:
        return float(reply.usage.cost)
    return tariff.cost(reply.usage) if tariff and is_measured(reply) else None


@dataclass
class Conversation:
    tariff: Tariff | None
    messages: list[ModelMessage] = field(default_factory=list)
    replies: list[ModelResponse] = field(default_factory=list)
    fruitless_turns: int = 0
    """The latest turns in which no call was accepted."""
    totals: Totals = field(default_factory=lambda: Totals())

    def add(self, message: ModelMessage) -> None:
        self.messages.append(message)
        if isinstance(message, ModelResponse):
            self.replies.append(message)
            self.fruitless_turns += 1
            self._count(message)
        elif any(isinstance(p, ToolReturnPart) and p.outcome == "success" for p in message.parts):
            self.fruitless_turns = 0

    @property
    def turns(self) -> int:
        return len(self.replies)

    @property
    def tokens(self) -> int:
        return self.totals.get("input_tokens", 0) + self.totals.get("output_tokens", 0)

    def most_input_tokens(self, tool_bytes: int) -> int:
        """A bound for the next request: the provider's last count, and a token a byte since."""
        most = FRAMING_TOKENS
        for message in reversed(self.messages):
            if isinstance(message, ModelRequest):
                most += sum(map(_most_tokens, message.parts)) + len(str(message.instructions))
            elif is_measured(message):
                return most + message.usage.input_tokens + message.usage.output_tokens
            else:
                most += len(to_json(as_entry(message)))
        return most + tool_bytes

    def _count(self, reply: ModelResponse) -> None:
        totals, usage = self.totals, reply.usage
        totals["replies"] = self.turns
        if is_measured(reply):
            totals["input_tokens"] = totals.get("input_tokens", 0) + usage.input_tokens
            totals["cached_tokens"] = totals.get("cached_tokens", 0) + usage.cache_read_tokens
            totals["output_tokens"] = totals.get("output_tokens", 0) + usage.output_tokens
        if (cost := cost_of(reply, self.tariff)) is not None:
            totals["cost_usd"] = round(totals.get("cost_usd", 0) + cost, 10)
        served = "".join(filter(str.isprintable, reply.model_name or "")).strip()[:200]
        known = totals.get("served_models", [])
        if served and served not in known and len(known) < MAX_SERVED_MODELS:
            totals["served_models"] = [*known, served]


def _most_tokens(part: object) -> int:
    if isinstance(part, ToolReturnPart):
        # Each result is wrapped, and repeats its call's id.
        return len(part.model_response_str().encode()) + IMAGE_TOKENS * len(part.files) + 100
    return len(to_json(part.content if isinstance(part, UserPromptPart) else part))
