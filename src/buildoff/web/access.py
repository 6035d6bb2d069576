"""Who is asking. Every route takes one of these, which states who may use it."""

import math
import secrets
import time
from functools import cached_property
from typing import Annotated

from fastapi import Depends, Header, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.exceptions import HTTPException

from buildoff.arena.core import Arena
from buildoff.arena.systems import System, authenticate
from buildoff.arena.voters import Voter, voter_for
from buildoff.settings import Settings


class RateLimit:
    def __init__(self, settings: Settings) -> None:
        self._rate = parse(settings.rate_limit)
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def spend(self, action: str, address: str) -> None:
        if not self._limiter.hit(self._rate, action, address):
            reset = self._limiter.get_window_stats(self._rate, action, address).reset_time
            wait = max(1, math.ceil(reset - time.time()))
            raise HTTPException(
                429,
                f"Too many {action} from this address (the limit is {self._rate}). "
                f"Try again in {wait} s.",
                {"Retry-After": str(wait)},
            )


class Visit:
    """Anybody at all. They become a voter, with a signed cookie, when that is first needed."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.arena: Arena = request.app.state.arena

    @cached_property
    def voter(self) -> Voter:
        session, client = self.request.session, self.request.client
        if "voter" not in session:
            session["voter"] = secrets.token_hex(16)
        return voter_for(self.arena, session["voter"], client.host if client else "")

    def spend(self, action: str) -> None:
        """Counts one action against the address's rate limit."""
        self.request.app.state.rate_limit.spend(action, self.voter.address)

    @property
    def origin(self) -> str:
        """Where others reach this arena, for links that leave the page."""
        return self.arena.settings.public_url or str(self.request.base_url).rstrip("/")


class Caller:
    """An agent, acting for the system that its token belongs to."""

    def __init__(self, arena: Arena, system: System) -> None:
        self.arena = arena
        self.system = system


Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def anyone(request: Request) -> Visit:
    return Visit(request)


def agent(request: Request, bearer: Bearer) -> Caller:
    arena = request.app.state.arena
    return Caller(arena, authenticate(arena, bearer.credentials if bearer else None))


Anyone = Annotated[Visit, Depends(anyone)]
Agent = Annotated[Caller, Depends(agent)]
IdempotencyKey = Annotated[
    str | None,
    Header(alias="Idempotency-Key", max_length=200, description="Makes a retry safe."),
]
