"""Signing in through an OpenID Connect provider or GitHub, by Authlib."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fastapi import Request, Response

from buildoff.arena.accounts.identities import Identity
from buildoff.errors import BadInput, needs_extra
from buildoff.settings import Settings

log = logging.getLogger(__name__)


class Provider:
    def __init__(self, label: str, issuer: str, scope: str, **options: Any) -> None:
        with needs_extra("sign-in", f"Signing in with {label}"):
            from authlib.integrations.starlette_client import OAuth

        self.label, self.issuer = label, issuer
        how = {"scope": scope, "code_challenge_method": "S256", "timeout": 10}
        self._client = OAuth().register(label, client_kwargs=how, **options)

    async def send_away(self, request: Request, callback: str) -> Response:
        with self._explained():
            response: Response = await self._client.authorize_redirect(request, callback)
        return response

    async def identify(self, request: Request) -> Identity:
        with self._explained():
            token = await self._client.authorize_access_token(request)
            return await self._identity(token)

    async def _identity(self, token: dict[str, Any]) -> Identity:
        # Authlib fills this in from the ID token, once its signature and claims hold.
        claims = token["userinfo"]
        name = claims.get("preferred_username") or claims.get("name") or ""
        return Identity(self.issuer, str(claims["sub"]), str(name))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from authlib.common.errors import AuthlibBaseError
        from httpx2 import HTTPError

        try:
            yield
        except (AuthlibBaseError, HTTPError, KeyError, ValueError, RuntimeError) as error:
            log.warning("Signing in with %s failed: %.200r", self.label, error)
            raise BadInput(
                f"Signing in with {self.label} did not succeed. Try again from /sign-in. "
                "The server's log has the reason.",
                code="sign_in_failed",
                status=400,
            ) from None


class _GitHub(Provider):
    """It has no ID token, so its API is asked who the user is."""

    async def _identity(self, token: dict[str, Any]) -> Identity:
        user = (await self._client.get("user", token=token)).raise_for_status().json()
        return Identity(self.issuer, str(user["id"]), str(user["login"]))


def providers_of(settings: Settings) -> dict[str, Provider]:
    """By the name in their routes."""
    found: dict[str, Provider] = {}
    if (issuer := settings.oidc_issuer) and settings.oidc_client_secret:
        found["oidc"] = Provider(
            settings.oidc_label,
            issuer,
            "openid profile",
            client_id=settings.oidc_client_id,
            client_secret=settings.oidc_client_secret.get_secret_value(),
            server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        )
    if settings.github_client_secret:
        site = settings.github_url
        is_enterprise = site != "https://github.com"
        found["github"] = _GitHub(
            "GitHub",
            site,
            "",
            client_id=settings.github_client_id,
            client_secret=settings.github_client_secret.get_secret_value(),
            authorize_url=f"{site}/login/oauth/authorize",
            access_token_url=f"{site}/login/oauth/access_token",
            api_base_url=f"{site}/api/v3/" if is_enterprise else "https://api.github.com/",
            token_endpoint_auth_method="client_secret_post",
        )
    return found
