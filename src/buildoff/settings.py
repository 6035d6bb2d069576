"""What an operator can set, through `BUILDOFF_*` variables or a command's options."""

from contextlib import suppress
from ipaddress import ip_network
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import (
    Field,
    NonNegativeInt,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from buildoff.errors import BadInput

_SCHEMES = {
    "database_url": ("postgresql://user:password@host/buildoff", "postgres://"),
    "blob_url": ("s3://bucket/prefix",),
    "redis_url": ("redis://host:6379/0", "rediss://"),
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BUILDOFF_", env_ignore_empty=True, frozen=True)

    data: Path = Path("buildoff-data")
    public_url: str | None = None
    rate_limit: str = "600/minute"
    trusted_proxies: str = ""
    voting_needs_account: bool = False
    lots_quota: NonNegativeInt = 10
    systems_quota: NonNegativeInt = 20
    runs_quota: NonNegativeInt = 200
    oidc_label: str = "OpenID Connect"
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    github_url: str = "https://github.com"
    github_client_id: str | None = None
    github_client_secret: SecretStr | None = None
    database_url: SecretStr | None = None
    blob_url: str | None = None
    redis_url: SecretStr | None = None
    secret: SecretStr | None = Field(None, min_length=32)
    queue: bool = False
    chromium: str | None = None
    metrics_token: SecretStr | None = Field(None, min_length=16)
    log_level: Literal["debug", "info", "warning", "error"] = "warning"

    def alone_in(self, folder: Path) -> "Settings":
        """The same settings for a separate arena, which keeps everything in `folder`."""
        shared = dict.fromkeys(["database_url", "blob_url", "redis_url", "secret"])
        return self.model_copy(update={**shared, "queue": False, "data": folder})

    @field_validator(*_SCHEMES)
    @classmethod
    def _known_scheme(cls, url: SecretStr | str | None, field: ValidationInfo) -> Any:
        text = url.get_secret_value() if isinstance(url, SecretStr) else url
        example, *others = _SCHEMES[str(field.field_name)]
        # The parser's own message could quote a password.
        with suppress(ValueError):
            if text is None or (
                text.startswith((example.partition("//")[0] + "//", *others))
                and urlsplit(text).port != 0
                and (field.field_name != "blob_url" or urlsplit(text).hostname)
            ):
                return url
        raise ValueError(f"give a URL such as {example}")

    @field_validator("queue")
    @classmethod
    def _queue_has_a_home(cls, queue: bool, field: ValidationInfo) -> bool:
        if queue and not field.data.get("database_url"):
            raise ValueError("the queue is kept in PostgreSQL, so set BUILDOFF_DATABASE_URL too")
        return queue

    @field_validator("oidc_issuer", "github_url")
    @classmethod
    def _over_tls(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "")
        is_local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "::1", "localhost")
        if url is not None and not (is_local or (parts.scheme == "https" and parts.hostname)):
            raise ValueError("give an https URL, since the client's secret is sent there")
        return url and url.rstrip("/")

    @field_validator("oidc_client_secret", "github_client_secret")
    @classmethod
    def _whole_provider(cls, secret: SecretStr | None, field: ValidationInfo) -> SecretStr | None:
        is_oidc = field.field_name == "oidc_client_secret"
        others = ["oidc_issuer", "oidc_client_id"] if is_oidc else ["github_client_id"]
        if any(bool(field.data.get(name)) != bool(secret) for name in others):
            names = " and ".join(f"BUILDOFF_{name}".upper() for name in others)
            raise ValueError(f"set it together with {names}, or set none of them")
        return secret

    @field_validator("trusted_proxies")
    @classmethod
    def _networks_only(cls, proxies: str) -> str:
        """uvicorn would take a misspelt address for a name, and trust nobody without a word."""
        for proxy in filter(None, map(str.strip, proxies.split(","))):
            ip_network(proxy)
        return proxies

    @field_validator("public_url")
    @classmethod
    def _origin_only(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url.strip())
        more = parts.path.strip("/") or parts.query or "@" in parts.netloc or parts.port == 0
        if parts.scheme not in ("http", "https") or not parts.hostname or more:
            raise ValueError("give a scheme and a host with no path, such as https://arena.example")
        return f"{parts.scheme}://{parts.netloc.lower()}"

    @field_validator("rate_limit")
    @classmethod
    def _readable_rate(cls, rate: str) -> str:
        from limits import parse_many

        # The library would keep the first of several without a word.
        with suppress(ValueError):
            (only,) = parse_many(rate)
            if only.amount:
                return rate
        raise ValueError("give one count above 0 and a period, such as 60/minute")


def load_settings(**options: Any) -> Settings:
    """An option that is None leaves the environment's value in place."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        setting = f"BUILDOFF_{problem['loc'][0]}".upper()
        raise BadInput(f"{setting}: {problem['msg'].removeprefix('Value error, ')}.") from None
