"""Signing in and out: by an invitation, a key or a provider."""

import hmac
from typing import Annotated

from fastapi import Form, Response
from sqlalchemy import Connection
from starlette.concurrency import run_in_threadpool

from buildoff.arena.accounts.identities import Identity, account_for, attach, detach
from buildoff.arena.accounts.invitations import Invitation, accept, get_invitation
from buildoff.arena.accounts.people import Account
from buildoff.arena.accounts.sign_ins import (
    account_with_key,
    digest_of,
    end_sign_ins,
    replace_key,
    start_sign_in,
)
from buildoff.arena.accounts.voting import absorb
from buildoff.errors import BadInput, not_found
from buildoff.store.tables import sign_ins
from buildoff.web.access import Anyone, Member, Visit
from buildoff.web.forms import refused_form, see_other
from buildoff.web.providers import Provider
from buildoff.web.templating import page_router, render

router = page_router()


def _sign_out(visit: Visit, tx: Connection) -> None:
    end_sign_ins(tx, sign_ins.c.sha256 == digest_of(visit.request.session.get("sign_in", "")))


def _sign_in(visit: Visit, tx: Connection, account: Account, *, new_key: bool = False) -> Response:
    """The last step of its transaction, so that a refusal leaves the cookie as it was."""
    if visit.voter.account_id is None:
        absorb(visit.arena, tx, account, visit.voter)
    _sign_out(visit, tx)
    key = replace_key(tx, account) if new_key else None
    secret = start_sign_in(visit.arena, tx, account)
    visit.request.session.clear()
    visit.request.session.update(account=account.id, sign_in=secret)
    visit.account = account
    return render(visit, "accounts/key.html", key=key) if key else see_other("/account")


@router.get("/sign-in")
def sign_in_page(visit: Anyone) -> Response:
    return render(visit, "accounts/sign_in.html", providers=visit.request.app.state.providers)


@router.post("/sign-in")
def sign_in_with_key(visit: Anyone, key: Annotated[str, Form(max_length=200)]) -> Response:
    visit.spend("sign-ins")
    with visit.arena.db.write() as tx:
        return _sign_in(visit, tx, account_with_key(tx, key))


@router.post("/sign-out")
def sign_out(visit: Member) -> Response:
    with visit.arena.db.write() as tx:
        _sign_out(visit, tx)
    del visit.request.session["sign_in"]
    return see_other("/sign-in")


@router.get("/join/{secret}")
def invitation_page(visit: Anyone, secret: str) -> Response:
    return render(visit, "accounts/join.html", invitation=_invitation(visit, secret))


def _invitation(visit: Visit, secret: str) -> Invitation:
    with visit.arena.db.read() as tx:
        return get_invitation(visit.arena, tx, secret)


@router.post("/join/{secret}")
def join(visit: Anyone, secret: str, name: Annotated[str, Form()] = "") -> Response:
    visit.spend("sign-ins")
    try:
        with visit.arena.db.write() as tx:
            return _sign_in(visit, tx, accept(visit.arena, tx, secret, name), new_key=True)
    except BadInput as error:
        invitation = _invitation(visit, secret)
        return refused_form(
            visit, error, "accounts/join.html", {"name": name}, invitation=invitation
        )


@router.post("/account/key")
def new_key(visit: Member) -> Response:
    with visit.arena.db.write() as tx:
        return _sign_in(visit, tx, visit.account, new_key=True)


def attach_proof(visit: Visit) -> str:
    """Shows that a link came from the account's own page. It has to be a link: browsers hold a
    form's redirect to the content security policy, which allows no other site."""
    return visit.arena.keyed_hash("attach", visit.request.session["sign_in"])


def _provider(visit: Visit, name: str) -> Provider:
    providers: dict[str, Provider] = visit.request.app.state.providers
    if name not in providers:
        raise not_found("This arena has no such way to sign in. /sign-in lists those that it has.")
    return providers[name]


@router.post("/account/disconnect")
def disconnect(visit: Member, provider: Annotated[str, Form()]) -> Response:
    with visit.arena.db.write() as tx:
        detach(tx, visit.account, _provider(visit, provider).issuer)
    return see_other("/account")


@router.get("/sign-in/{name}")
async def leave_for_provider(visit: Anyone, name: str, proof: str = "") -> Response:
    provider = _provider(visit, name)
    await run_in_threadpool(visit.spend, "sign-ins")
    proven = visit.account and hmac.compare_digest(proof.encode(), attach_proof(visit).encode())
    visit.request.session["attaching"] = bool(proven)
    return await provider.send_away(visit.request, f"{visit.origin}/sign-in/{name}/callback")


@router.get("/sign-in/{name}/callback")
async def return_from_provider(visit: Anyone, name: str) -> Response:
    provider = _provider(visit, name)
    await run_in_threadpool(visit.spend, "sign-ins")
    await run_in_threadpool(_arrive, visit, await provider.identify(visit.request))
    return see_other("/account")


def _arrive(visit: Visit, identity: Identity) -> None:
    with visit.arena.db.write() as tx:
        if visit.request.session.pop("attaching", False) and visit.account:
            attach(tx, visit.account, identity)
        else:
            _sign_in(visit, tx, account_for(visit.arena, tx, identity))
