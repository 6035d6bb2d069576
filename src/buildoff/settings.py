"""What an operator can set, through `BUILDOFF_*` variables or a command's options."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from buildoff.errors import BadInput


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BUILDOFF_", env_ignore_empty=True, frozen=True)

    data: Path = Path("buildoff-data")
    public_url: str | None = None
    rate_limit: str = "600/minute"
    trusted_proxies: str = ""

    def alone_in(self, folder: Path) -> "Settings":
        """The same settings for a separate arena, which keeps everything in `folder`."""
        return self.model_copy(update={"data": folder})

    @field_validator("public_url")
    @classmethod
    def _origin_only(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
            raise ValueError("give a scheme and a host with no path, such as https://arena.example")
        return f"{parts.scheme}://{parts.netloc.lower()}"

    @field_validator("rate_limit")
    @classmethod
    def _readable_rate(cls, rate: str) -> str:
        from limits import parse

        try:
            parse(rate)
        except ValueError:
            raise ValueError("give a count and a period, such as 60/minute") from None
        return rate


def load_settings(**options: Any) -> Settings:
    """An option that is None leaves the environment's value in place."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        setting = f"BUILDOFF_{problem['loc'][0]}".upper()
        raise BadInput(f"{setting}: {problem['msg'].removeprefix('Value error, ')}.") from None
