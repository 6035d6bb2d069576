"""Each provider's own library, through pydantic-ai. Only the one in use is imported."""

from typing import Any, cast

from httpx2 import AsyncClient
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from buildoff.errors import needs_extra
from buildoff.harness.endpoints import Endpoint

NO_KEY = "none"
"""Without a key of ours, the libraries would look for the vendor's in the environment."""


def connect(endpoint: Endpoint, key: str | None, http: AsyncClient | None = None) -> Model:
    access = {"api_key": key or NO_KEY, "base_url": endpoint.url, "http_client": http}
    with needs_extra("providers", f"Running {endpoint.model}"):
        return _model(endpoint, access)


def _model(endpoint: Endpoint, access: dict[str, Any]) -> Model:
    name = endpoint.model
    match endpoint.api:
        case "anthropic":
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            return AnthropicModel(name, provider=AnthropicProvider(**access))
        case "google":
            from pydantic_ai.models.google import GoogleModel
            from pydantic_ai.providers.google import GoogleProvider

            return GoogleModel(name, provider=GoogleProvider(**access))
        case "openrouter":
            from pydantic_ai.models.openrouter import OpenRouterModel
            from pydantic_ai.providers.openrouter import OpenRouterProvider

            return OpenRouterModel(name, provider=OpenRouterProvider(**access))
        case "ollama":
            from pydantic_ai.models.ollama import OllamaModel
            from pydantic_ai.providers.ollama import OllamaProvider

            return OllamaModel(name, provider=OllamaProvider(**access))
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(**access)
    if endpoint.api == "openai-chat":
        return OpenAIChatModel(name, provider=provider)
    return OpenAIResponsesModel(name, provider=provider)


def request_settings(
    endpoint: Endpoint, sampling: dict[str, Any], seed: int, timeout: float
) -> ModelSettings:
    # The libraries' own retries would send requests that no money was reserved for.
    settings = {**sampling, "max_retries": 0, "timeout": timeout, "request_timeout": timeout}
    if endpoint.api not in ("anthropic", "openai-responses"):
        settings["seed"] = seed
    if endpoint.api in ("anthropic", "openrouter"):
        settings["cache"] = True
    if endpoint.api in ("openai-chat", "ollama") and isinstance(sampling.get("thinking"), str):
        # Left as it is, it would be dropped for a model that pydantic-ai does not know.
        settings["openai_reasoning_effort"] = settings.pop("thinking")
    return cast(ModelSettings, settings)
