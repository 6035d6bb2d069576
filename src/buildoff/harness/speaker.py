"""One system's line to its provider: a request, and what its failure means."""

import asyncio
import json
import random
import re
import time
from dataclasses import dataclass
from typing import cast

from pydantic_ai import exceptions as errors
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from buildoff.harness.conversation import as_entry, from_entries
from buildoff.harness.prices import tariff_for
from buildoff.harness.providers import connect, request_settings
from buildoff.harness.spec import SystemSpec
from buildoff.tools import Schema

FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 120
SHORTEST_SECRET = 8
MAX_NOTE_CHARACTERS = 600
MALFORMED = "MALFORMED_FUNCTION_CALL"
"""Google's reason for stopping, when it drops a call that it cannot parse."""
UNREADABLE_CALL = re.compile("Failed to parse input at pos|error parsing tool call|tool_use_failed")
"""llama.cpp, Ollama and Groq answer a model's malformed call with an error of their own."""


@dataclass
class ProviderFailure(Exception):
    message: str
    may_pass: bool = False
    may_be_billed: bool = False
    hits_every_run: bool = True
    retry_after: float | None = None


class ContextFull(Exception):
    """The system's own doing, not the provider's."""


class Speaker:
    def __init__(self, spec: SystemSpec, tools: list[Schema]) -> None:
        self.spec, self.endpoint = spec, spec.endpoint
        self.tariff = tariff_for(spec)
        self.tools, self.tool_bytes = tools, len(json.dumps(tools))
        self._key = self.endpoint.key()
        self.model = connect(self.endpoint, self._key)
        self._parameters = ModelRequestParameters(function_tools=list(map(_definition, tools)))
        self._not_before = 0.0

    def back_off(self, failure: ProviderFailure, attempt: int) -> float:
        """Holds back all of the system's runs, since they share the provider's limit."""
        doubled = min(FIRST_WAIT_SECONDS * 2**attempt, LONGEST_WAIT_SECONDS)
        wait = doubled if failure.retry_after is None else failure.retry_after
        if wait <= LONGEST_WAIT_SECONDS:
            self._not_before = max(self._not_before, time.monotonic() + wait)
        return wait

    async def wait_until_welcome(self) -> None:
        while (wait := self._not_before - time.monotonic()) > 0:
            await asyncio.sleep(wait * random.uniform(1, 1.25))

    async def ask(self, messages: list[ModelMessage], seed: int, timeout: float) -> ModelResponse:
        settings = request_settings(self.endpoint, self.spec.sampling, seed, timeout)
        try:
            reply = await self._request(messages, settings)
            text = json.dumps(as_entry(reply), ensure_ascii=False)
            # A lone surrogate could be neither kept nor sent back.
            entry = json.loads(self._without_key(text).encode(errors="replace"))
        except errors.ModelContextWindowExceededError:
            raise ContextFull from None
        except Exception as error:  # Four libraries read replies, each with errors of its own.
            raise self._failure(error) from None
        if reply.finish_reason == "error" and not (reply.tool_calls or is_malformed(reply)):
            raise ProviderFailure("The provider broke off its reply.", True, may_be_billed=True)
        return cast(ModelResponse, from_entries([entry])[0])

    async def _request(
        self, messages: list[ModelMessage], settings: ModelSettings
    ) -> ModelResponse:
        try:
            return await model_request(
                self.model,
                messages,
                model_settings=settings,
                model_request_parameters=self._parameters,
                instrument=False,
            )
        except errors.ModelHTTPError as error:
            if not UNREADABLE_CALL.search(str(error.body)):
                raise
            return _unreadable_reply(error.body)

    def _failure(self, error: Exception) -> ProviderFailure:
        said = " ".join(self._without_key(str(error) or type(error).__name__).split())
        said = "".join(filter(str.isprintable, said))[:MAX_NOTE_CHARACTERS]
        match error:
            case errors.ModelAuthenticationError():
                # Its own words often quote a part of the key.
                check = " or ".join(self.endpoint.key_variables) or "--api-key-env"
                return ProviderFailure(f"The provider refused the key. Check {check}.")
            case (
                errors.ModelQuotaExceededError() | errors.ModelNotFoundError() | errors.UserError()
            ):
                return ProviderFailure(said)
            case errors.ModelHTTPError(status_code=status):
                passing = status in (408, 409, 429) or status >= 500
                return ProviderFailure(
                    said,
                    may_pass=passing,
                    may_be_billed=status in (408, 502, 504, 524) or error.in_stream,
                    hits_every_run=passing,
                    retry_after=error.retry_after,
                )
            case errors.ModelConnectionError(phase="pool" | "connect"):
                return ProviderFailure(said, may_pass=True)
            case errors.ModelRequestRejectedError():  # By the library, before it was sent.
                return ProviderFailure(said)
        return ProviderFailure(said, may_pass=True, may_be_billed=True)

    def _without_key(self, text: str) -> str:
        key = self._key or ""
        return text.replace(key, "[key]") if len(key) >= SHORTEST_SECRET else text


def _unreadable_reply(error: object) -> ModelResponse:
    """The model's own words where the server quotes them, since a model copies its history."""
    message = str(error.get("message")) if isinstance(error, dict) else ""
    quoted = re.search(r"input at pos \d+: (.+)", message, re.DOTALL)
    details = {"finish_reason": MALFORMED, "error": str(error)}
    return ModelResponse([TextPart(quoted[1] if quoted else "...")], provider_details=details)


def is_malformed(reply: ModelResponse) -> bool:
    details = reply.provider_details or {}
    return MALFORMED in map(details.get, ("finish_reason", "native_finish_reason"))


def _definition(tool: Schema) -> ToolDefinition:
    # Strict mode would rewrite the schemas, and differently for each provider.
    return ToolDefinition(
        name=tool["name"],
        description=tool["description"],
        parameters_json_schema=tool["input_schema"],
        strict=False,
    )
