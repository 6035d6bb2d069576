"""Where a model is reached, in which wire format, and with whose key."""

import os
from dataclasses import dataclass
from typing import Literal

from buildoff.errors import BadInput, needs_extra

Api = Literal["openai-chat", "openai-responses", "anthropic", "google", "openrouter", "ollama"]


@dataclass(frozen=True)
class Provider:
    api: Api
    vendor: str
    """As the price list names it."""
    url_variable: str
    key_variables: tuple[str, ...]


PROVIDERS = {
    "openai": Provider("openai-responses", "openai", "OPENAI_BASE_URL", ("OPENAI_API_KEY",)),
    "openai-responses": Provider(
        "openai-responses", "openai", "OPENAI_BASE_URL", ("OPENAI_API_KEY",)
    ),
    "anthropic": Provider("anthropic", "anthropic", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",)),
    "google": Provider(
        "google", "google", "GOOGLE_GEMINI_BASE_URL", ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    ),
    "openrouter": Provider(
        "openrouter", "openrouter", "OPENROUTER_BASE_URL", ("OPENROUTER_API_KEY",)
    ),
    "ollama": Provider("ollama", "ollama", "OLLAMA_BASE_URL", ()),
}
OLLAMA_URL = "http://127.0.0.1:11434/v1"


@dataclass(frozen=True)
class Endpoint:
    api: Api
    model: str
    url: str | None
    vendor: str | None
    """Whose price list applies, if that is known without the URL."""
    key_variables: tuple[str, ...]
    needs_key: bool

    @property
    def is_custom(self) -> bool:
        return self.url is not None

    def key(self) -> str | None:
        for variable in self.key_variables:
            if key := os.environ.get(variable, "").strip():
                if not (key.isascii() and key.isprintable()):
                    raise BadInput(f"{variable} holds characters that no key has. Set it again.")
                return key
        if self.needs_key:
            raise BadInput(f"{self.model} needs a key. Set {' or '.join(self.key_variables)}.")
        return None


def endpoint_for(model: str, base_url: str | None, key_variable: str | None) -> Endpoint:
    """A vendor's key goes to the vendor, or to the gateway in its own variable. It is never sent
    to a `base_url` unless asked for."""
    prefix, _, name = model.partition(":")
    provider = PROVIDERS[prefix]
    url = base_url or os.environ.get(provider.url_variable) or None
    if prefix == "ollama":
        url = url or OLLAMA_URL
    usual_keys = () if base_url else provider.key_variables
    return Endpoint(
        # Other servers in OpenAI's style speak Chat Completions.
        api="openai-chat" if prefix == "openai" and url and _can_chat(name) else provider.api,
        model=name,
        url=url,
        vendor=None if base_url else provider.vendor,
        key_variables=(key_variable,) if key_variable else usual_keys,
        needs_key=bool(key_variable or not url),
    )


def _can_chat(model: str) -> bool:
    """Some of OpenAI's models call tools while reasoning only over Responses, gateway or not."""
    with needs_extra("providers", f"Running {model}"):
        from pydantic_ai.providers.openai import OpenAIProvider

    profile = OpenAIProvider.model_profile(model) or {}
    return not profile.get("openai_chat_function_tools_require_reasoning_off")
