"""The operator's page for invitations and roles."""

from typing import Annotated

from fastapi import Form, Response

from buildoff.arena.accounts.invitations import (
    DEFAULT_DAYS,
    close_invitation,
    invite,
    open_invitations,
)
from buildoff.arena.accounts.people import ROLES, Role, find_accounts, get_account
from buildoff.arena.moderation.roles import set_role, sign_in_link
from buildoff.web.access import Operator
from buildoff.web.forms import RowId, see_other
from buildoff.web.pages.gallery import PageNumber
from buildoff.web.templating import page_router, render

router = page_router()
PAGE_SIZE = 100


@router.get("/people")
def people(visit: Operator, page: PageNumber = 1) -> Response:
    with visit.arena.db.read() as tx:
        accounts = find_accounts(tx, limit=PAGE_SIZE, offset=(page - 1) * PAGE_SIZE)
        invitations = open_invitations(visit.arena, tx, PAGE_SIZE)
    context = {"accounts": accounts, "invitations": invitations, "roles": ROLES}
    return render(visit, "moderation/people.html", **context, page=page, page_size=PAGE_SIZE)


@router.post("/people/invitations")
def make_invitation(visit: Operator, role: Annotated[Role, Form()] = "member") -> Response:
    with visit.arena.db.write() as tx:
        path = invite(visit.arena, tx, role)
    purpose = f"It makes one new {role}, within {DEFAULT_DAYS} days."
    return render(visit, "moderation/link.html", path=path, purpose=purpose)


@router.post("/people/invitations/{invitation_id}/cancel")
def cancel_invitation(visit: Operator, invitation_id: RowId) -> Response:
    with visit.arena.db.write() as tx:
        close_invitation(visit.arena, tx, invitation_id)
    return see_other("/people")


@router.post("/people/{account_id}/role")
def change_role(visit: Operator, account_id: RowId, role: Annotated[Role, Form()]) -> Response:
    with visit.arena.db.write() as tx:
        set_role(visit.arena, tx, visit.account, get_account(tx, account_id), role)
    return see_other("/people")


@router.post("/people/{account_id}/link")
def make_sign_in_link(visit: Operator, account_id: RowId) -> Response:
    with visit.arena.db.write() as tx:
        account = get_account(tx, account_id)
        path = sign_in_link(visit.arena, tx, visit.account, account)
    purpose = f"Whoever opens it first, within a day, is signed in as {account.name}."
    return render(visit, "moderation/link.html", path=path, purpose=purpose)
