"""Who is asking. Every route takes one of these, which states who may use it."""

import secrets
from contextlib import suppress
from functools import cached_property
from ipaddress import IPv6Address, IPv6Network
from typing import Annotated

from fastapi import Depends, Header, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.concurrency import run_in_threadpool

from buildoff.arena.accounts.people import Account, Role
from buildoff.arena.accounts.sign_ins import signed_in_account
from buildoff.arena.accounts.voting import account_voter
from buildoff.arena.core import Arena
from buildoff.arena.systems import System, authenticate
from buildoff.arena.voters import Voter, voter_for
from buildoff.errors import BadInput
from buildoff.web.batching import Batches


class Visit:
    """Anybody at all. They become a voter, with a signed cookie, when that is first needed."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.arena: Arena = request.app.state.arena

    @cached_property
    def account(self) -> Account | None:
        secret = self.request.session.get("sign_in")
        return signed_in_account(self.arena, secret) if secret else None

    @cached_property
    def voter(self) -> Voter:
        """A browser that has signed in stays that account's voter, even after it signs out."""
        session, client = self.request.session, self.request.client
        address = _subscriber(client.host) if client else ""
        if account_id := session.get("account"):
            return account_voter(self.arena, account_id, address, signed_in=bool(self.account))
        if "voter" not in session:
            session["voter"] = secrets.token_hex(16)
        return voter_for(self.arena, session["voter"], address)

    def spend(self, action: str) -> None:
        """Counts one action against the address's rate limit."""
        self.request.app.state.rate_limit.spend(action, self.voter.address)

    @property
    def batches(self) -> Batches:
        batches: Batches = self.request.app.state.batches
        return batches

    @property
    def origin(self) -> str:
        """Where others reach this arena, for links that leave the page."""
        return self.arena.settings.public_url or str(self.request.base_url).rstrip("/")


def _subscriber(host: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose addresses from."""
    if ":" in host:
        with suppress(ValueError):
            address = IPv6Address(host)
            return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return host


class SignedIn(Visit):
    account: Account


class Caller:
    """An agent, acting for the system that its token belongs to."""

    def __init__(self, arena: Arena, system: System) -> None:
        self.arena = arena
        self.system = system


Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def anyone(request: Request) -> Visit:
    visit = Visit(request)
    if "sign_in" in request.session:
        # Read here, since an async route would read it on the event loop.
        await run_in_threadpool(getattr, visit, "account")
    return visit


def _signed_in(request: Request, role: Role) -> SignedIn:
    visit = SignedIn(request)
    if not visit.account:
        raise BadInput("Sign in first, at /sign-in.", code="sign_in_needed", status=401)
    if not visit.account.has_role(role):
        raise BadInput(f"This is for {role}s only.", code="forbidden", status=403)
    return visit


def member(request: Request) -> SignedIn:
    return _signed_in(request, "member")


def moderator(request: Request) -> SignedIn:
    return _signed_in(request, "moderator")


def operator(request: Request) -> SignedIn:
    return _signed_in(request, "operator")


def agent(request: Request, bearer: Bearer) -> Caller:
    arena = request.app.state.arena
    return Caller(arena, authenticate(arena, bearer.credentials if bearer else None))


def agent_or_member(request: Request, bearer: Bearer) -> Caller | SignedIn:
    return agent(request, bearer) if bearer or "sign_in" not in request.session else member(request)


Anyone = Annotated[Visit, Depends(anyone)]
Agent = Annotated[Caller, Depends(agent)]
AgentOrMember = Annotated[Caller | SignedIn, Depends(agent_or_member)]
Member = Annotated[SignedIn, Depends(member)]
Moderator = Annotated[SignedIn, Depends(moderator)]
Operator = Annotated[SignedIn, Depends(operator)]
IdempotencyKey = Annotated[
    str | None,
    Header(alias="Idempotency-Key", max_length=200, description="Makes a retry safe."),
]
