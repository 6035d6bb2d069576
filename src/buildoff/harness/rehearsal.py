"""Checks that a spec's settings would reach its provider, before they are declared.

pydantic-ai drops a setting that a model does not take, often in silence. So requests are built
with and without each one, caught before they leave the process, and compared.
"""

import asyncio
import json
import warnings
from contextlib import suppress
from typing import Any

import httpx2
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelAPIError, UserError
from pydantic_ai.messages import ModelRequest

from buildoff.errors import BadInput
from buildoff.harness.providers import connect, request_settings
from buildoff.harness.spec import SystemSpec

OUTPUT_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")


def require_settings_sent(spec: SystemSpec) -> None:
    with warnings.catch_warnings(action="ignore"):
        asyncio.run(_compare(spec))


async def _compare(spec: SystemSpec) -> None:
    whole = await _request_body(spec, spec.sampling)
    limits = {**whole, **whole.get("generationConfig", {})}
    if spec.max_tokens not in map(limits.get, OUTPUT_LIMITS):
        raise BadInput(f"{spec.model} needs a higher max_tokens for these settings. Raise it.")
    for name in sorted(spec.sampling.keys() - {"max_tokens"}):
        others = {other: value for other, value in spec.sampling.items() if other != name}
        if await _request_body(spec, others) == whole:
            raise BadInput(
                f"{spec.model} would not be sent {name} with these settings, so the system's "
                "declaration would be untrue. Leave it out."
            )


async def _request_body(spec: SystemSpec, sampling: dict[str, Any]) -> dict[str, Any]:
    body: dict[str, Any] = {}

    def catch(request: httpx2.Request) -> httpx2.Response:
        body.update(json.loads(request.content))
        return httpx2.Response(400, json={"error": {"message": "Only a rehearsal."}})

    settings = request_settings(spec.endpoint, sampling, 0, spec.timeout)
    async with httpx2.AsyncClient(transport=httpx2.MockTransport(catch)) as http:
        try:
            model = connect(spec.endpoint, None, http)
            with suppress(ModelAPIError):
                greeting = [ModelRequest.user_text_prompt("Hello.")]
                await model_request(model, greeting, model_settings=settings, instrument=False)
        except UserError as error:
            raise BadInput(f"{spec.model}: {error}") from None
    return body
