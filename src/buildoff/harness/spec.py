"""A system as the harness runs it. Its declaration, and so its version, follows from this."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from buildoff.errors import BadInput
from buildoff.harness import wording
from buildoff.harness.craft import FINISH, Craft
from buildoff.harness.endpoints import PROVIDERS, Endpoint, endpoint_for
from buildoff.rules.contract import Track
from buildoff.rules.harness import BUILT_IN_HARNESS
from buildoff.tools import Schema
from buildoff.validation import Line, Prose, Strict, read_toml

HARNESS_VERSION = "1"
"""Raise it when the loop, or the wording of a brief, changes what a model is told."""
MAX_SYSTEMS = 200
Effort = Literal["minimal", "low", "medium", "high", "xhigh", "max"]
Rate = Annotated[float, Field(ge=0, le=1e6)]


class Price(Strict):
    """US dollars for a million tokens. Cached ones cost as much as other input unless given."""

    input: Rate
    output: Rate
    cached: Rate | None = None
    cache_write: Rate | None = None

    @classmethod
    def fields_of(cls, text: str) -> dict[str, str]:
        """From `INPUT,OUTPUT[,CACHED[,CACHE_WRITE]]`."""
        rates = [rate.strip().removeprefix("$") for rate in text.split(",")]
        if not 2 <= len(rates) <= len(cls.model_fields):
            raise BadInput("--price takes INPUT,OUTPUT or INPUT,OUTPUT,CACHED, such as 3,15,0.3.")
        return dict(zip(cls.model_fields, rates, strict=False))


class SystemSpec(Strict):
    model: Line
    name: Line | None = None
    prompt: Prose | None = None
    """The system prompt, in place of the craft's own."""
    tools: list[Line] | None = Field(None, max_length=100)
    """The only tools to offer, besides `finish`."""
    max_tokens: int = Field(16_000, ge=1, le=1_000_000)
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, gt=0, le=1)
    thinking: bool | Effort | None = None
    turns_per_run: int = Field(200, ge=1, le=20_000)

    # These say how the model is reached and paid for, and leave the version alone.
    base_url: Line | None = None
    api_key_env: str | None = Field(None, pattern=r"^[A-Z_][A-Z0-9_]{0,79}$")
    price: Price | None = None
    timeout: float = Field(600, gt=0, le=86_400)
    retries: int = Field(6, ge=0, le=100)

    @field_validator("model")
    @classmethod
    def _with_provider(cls, model: str) -> str:
        provider, _, name = (part.strip() for part in model.partition(":"))
        if provider.lower() not in PROVIDERS or not name:
            raise ValueError(f"write PROVIDER:NAME, with one of {', '.join(PROVIDERS)}")
        return f"{provider.lower()}:{name}"

    @field_validator("thinking", mode="before")
    @classmethod
    def _known_effort(cls, given: object) -> object:
        word, words = str(given).strip().lower(), ("off", "on", *get_args(Effort))
        if isinstance(given, str) and word not in words:
            raise ValueError(f"use one of {', '.join(words)}")
        return word if isinstance(given, str) else given

    @field_validator("base_url")
    @classmethod
    def _plain_url(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("give a URL such as http://127.0.0.1:8080/v1")
            if "@" in parts.netloc or parts.query:
                raise ValueError("leave credentials and queries out, and name a key's variable")
        return url

    @property
    def system_name(self) -> str:
        return self.name or self.model.partition(":")[2].replace("@", "-")

    @property
    def endpoint(self) -> Endpoint:
        return endpoint_for(self.model, self.base_url, self.api_key_env)

    @property
    def sampling(self) -> dict[str, Any]:
        chosen = {"max_tokens", "temperature", "top_p", "thinking"}
        return self.model_dump(include=chosen, exclude_none=True)

    def named(self, name: str) -> Self:
        return self.model_copy(update={"name": name})

    def offered(self, craft: Craft) -> list[Schema]:
        names = [tool["name"] for tool in craft.tools]
        for unknown in set(self.tools or ()) - set(names):
            raise BadInput(
                f'{self.system_name}: this board has no tool "{unknown}". '
                f"Choose from: {', '.join(names)}."
            )
        wanted = names if self.tools is None else [*self.tools, FINISH]
        return [tool for tool in craft.tools if tool["name"] in wanted]

    def declaration(self, track: Track, craft: Craft) -> dict[str, Any]:
        return {
            "name": self.system_name,
            "track": track,
            "model": self.model,
            "harness": BUILT_IN_HARNESS,
            "harness_version": HARNESS_VERSION,
            "prompts": self.prompt or craft.instructions,
            "memory": "The whole conversation of one run.",
            "retries": wording.RETRY_POLICY,
            "tool_policy": ", ".join(tool["name"] for tool in self.offered(craft)),
            "settings": {
                **self.sampling,
                "turns_per_run": self.turns_per_run,
                "api": self.endpoint.api,
                # The address itself may be private, and a declaration is public.
                "custom_endpoint": self.endpoint.is_custom,
            },
        }


class _SystemsFile(Strict):
    systems: list[SystemSpec] = Field(min_length=1, max_length=MAX_SYSTEMS)


def read_specs(path: Path) -> list[SystemSpec]:
    return read_toml(_SystemsFile, path).systems
