"""Each provider's own library, through pydantic-ai. Only the one in use is imported."""

from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from buildoff.errors import needs_extra
from buildoff.harness.endpoints import Endpoint

NO_KEY = "none"
"""Without a key of ours, the libraries would look for the vendor's in the environment."""


def connect(endpoint: Endpoint, key: str | None) -> Model:
    with needs_extra("providers", f"Running {endpoint.model}"):
        return _model(endpoint, key or NO_KEY)


def _model(endpoint: Endpoint, key: str) -> Model:
    name, url = endpoint.model, endpoint.url
    match endpoint.api:
        case "anthropic":
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            return AnthropicModel(name, provider=AnthropicProvider(api_key=key, base_url=url))
        case "google":
            from pydantic_ai.models.google import GoogleModel
            from pydantic_ai.providers.google import GoogleProvider

            return GoogleModel(name, provider=GoogleProvider(api_key=key, base_url=url))
        case "openrouter":
            from pydantic_ai.models.openrouter import OpenRouterModel
            from pydantic_ai.providers.openrouter import OpenRouterProvider

            return OpenRouterModel(name, provider=OpenRouterProvider(api_key=key, base_url=url))
        case "ollama":
            from pydantic_ai.models.ollama import OllamaModel
            from pydantic_ai.providers.ollama import OllamaProvider

            return OllamaModel(name, provider=OllamaProvider(api_key=key, base_url=url))
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(api_key=key, base_url=url)
    if endpoint.api == "openai-chat":
        return OpenAIChatModel(name, provider=provider)
    return OpenAIResponsesModel(name, provider=provider)


def request_settings(endpoint: Endpoint, seed: int, timeout: float) -> ModelSettings:
    # The libraries' own retries would send requests that no money was reserved for.
    settings = ModelSettings(max_retries=0, timeout=timeout, request_timeout=timeout)
    if endpoint.api not in ("anthropic", "openai-responses"):
        settings["seed"] = seed
    if endpoint.api in ("anthropic", "openrouter"):
        settings["cache"] = True
    return settings
