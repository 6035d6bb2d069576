"""A person's own page: their systems, tokens, runs and quotas."""

from typing import Annotated, Any, get_args

from fastapi import Depends, Request, Response

from buildoff.arena.accounts import belongings
from buildoff.arena.accounts.identities import issuers_of
from buildoff.arena.accounts.quotas import Made, quota_of
from buildoff.arena.audit import audit_record
from buildoff.arena.systems import Declaration, System, declare_system, list_systems
from buildoff.errors import BadInput
from buildoff.league.lots import public_lots
from buildoff.store.tables import lots, systems
from buildoff.validation import validate
from buildoff.web.access import Member, Visit
from buildoff.web.forms import RowId, refused_form, see_other
from buildoff.web.pages.gallery import PageNumber
from buildoff.web.pages.runs import CALLS_A_PAGE
from buildoff.web.pages.sign_in import attach_proof
from buildoff.web.templating import page_router, render

router = page_router()
ROWS_A_PAGE = 25
TRACKS = ("buildscape", "structured", "open")


async def filled_fields(request: Request) -> dict[str, Any]:
    """A browser sends the fields that were left empty too."""
    async with request.form(max_files=0, max_fields=20) as form:
        return {name: value for name, value in form.items() if str(value).strip()}


@router.get("/account")
def account_page(visit: Member, page: PageNumber = 1) -> Response:
    account, offset = visit.account, (page - 1) * ROWS_A_PAGE
    with visit.arena.db.read() as tx:
        owned = list_systems(tx, systems.c.owner_id == account.id)
        context = {
            "systems": [(system, belongings.live_tokens(tx, system)) for system in owned],
            "runs": belongings.own_runs(tx, account, limit=ROWS_A_PAGE, offset=offset),
            "lots": public_lots(tx, lots.c.founder_id == account.id, limit=ROWS_A_PAGE),
            "quotas": [quota_of(visit.arena, tx, account, made) for made in get_args(Made)],
            "issuers": issuers_of(tx, account),
            "providers": visit.request.app.state.providers,
        }
    paging = {"page": page, "page_size": ROWS_A_PAGE}
    return render(
        visit, "accounts/home.html", **context, **paging, tracks=TRACKS, proof=attach_proof(visit)
    )


@router.post("/account/systems")
def declare(visit: Member, fields: Annotated[dict[str, Any], Depends(filled_fields)]) -> Response:
    visit.spend("tokens")
    try:
        declaration = validate(Declaration, fields, "The declaration")
        if declaration.track not in TRACKS:
            raise BadInput(f"Choose one of these tracks: {', '.join(TRACKS)}.")
        with visit.arena.db.write() as tx:
            system = declare_system(visit.arena, tx, declaration, visit.account.id)
            token = belongings.make_token(visit.arena, tx, system)
    except BadInput as error:
        return refused_form(visit, error, "accounts/declare.html", fields, tracks=TRACKS)
    return _show_token(visit, system, token)


@router.post("/account/systems/{system_id}/tokens")
def make_token(visit: Member, system_id: RowId) -> Response:
    visit.spend("tokens")
    with visit.arena.db.write() as tx:
        system = belongings.own_system(tx, visit.account, system_id)
        token = belongings.make_token(visit.arena, tx, system)
    return _show_token(visit, system, token)


def _show_token(visit: Visit, system: System, token: str) -> Response:
    return render(visit, "accounts/token.html", system=system, token=token)


@router.post("/account/tokens/{token_id}/revoke")
def revoke_token(visit: Member, token_id: RowId) -> Response:
    with visit.arena.db.write() as tx:
        belongings.revoke_own_token(visit.arena, tx, visit.account, token_id)
    return see_other("/account")


@router.get("/account/runs/{run_id}")
def run_record(visit: Member, run_id: str, page: PageNumber = 1) -> Response:
    with visit.arena.db.read() as tx:
        run = belongings.own_run(tx, visit.account, run_id)
        record = audit_record(tx, run, (page - 1) * CALLS_A_PAGE, CALLS_A_PAGE)
    return render(visit, "accounts/run.html", record=record, page=page)
