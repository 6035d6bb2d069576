"""Buildscape's pages: the map, a lot, the list of lots and the board."""

from typing import Annotated

from fastapi import Form, Response

from buildoff.arena.entries import get_artifact
from buildoff.errors import BadInput
from buildoff.league.duels import duel_terms
from buildoff.league.lots import BOARD, Founding, found_lot, get_lot, public_lots
from buildoff.league.pictures import hidden_artifacts, pictures_of
from buildoff.league.showing import HISTORY_PAGE, lot_history, lot_state
from buildoff.validation import validate
from buildoff.web.access import Anyone, Member
from buildoff.web.api.rounds import note_names_shown
from buildoff.web.forms import refused_form, see_other
from buildoff.web.pages.boards import board_context
from buildoff.web.pages.gallery import PageNumber
from buildoff.web.templating import page_router, render

router = page_router()
PAGE_SIZE = 48


@router.get("/buildscape")
def world_map(visit: Anyone) -> Response:
    with visit.arena.db.read() as tx:
        has_lots, terms = bool(public_lots(tx, limit=1)), duel_terms(tx)
    return render(visit, "league/map.html", has_lots=has_lots, terms=terms)


@router.get(f"/boards/{BOARD}")
def league_table(visit: Anyone) -> Response:
    return render(visit, "league/board.html", **board_context(visit, BOARD))


@router.get("/lots")
def lot_list(visit: Anyone, page: PageNumber = 1) -> Response:
    with visit.arena.db.read() as tx:
        found = public_lots(tx, limit=PAGE_SIZE, offset=(page - 1) * PAGE_SIZE)
        hidden = hidden_artifacts(tx)
    lots = [(lot, pictures_of(visit.arena, lot, hidden)) for lot in found]
    return render(visit, "league/lots.html", lots=lots, page=page, page_size=PAGE_SIZE)


@router.get("/lots/new")
def founding_form(visit: Anyone) -> Response:
    return render(visit, "league/found.html")


@router.post("/lots")
def found(
    visit: Member, prompt: Annotated[str, Form()], title: Annotated[str, Form()] = ""
) -> Response:
    try:
        founding = validate(Founding, {"prompt": prompt, "title": title.strip() or None}, "The lot")
        lot = found_lot(visit.arena, founding, visit.account.id)
    except BadInput as error:
        return refused_form(visit, error, "league/found.html", {"prompt": prompt, "title": title})
    return see_other(f"/lots/{lot.id}")


@router.get("/lots/{lot_id}")
def lot_page(visit: Anyone, lot_id: str, page: PageNumber = 1) -> Response:
    with visit.arena.db.read() as tx:
        lot = get_lot(tx, lot_id)
        holder = get_artifact(tx, lot.holder_id) if lot.holder_id else None
        build = holder if holder and holder.listed else None
        history = lot_history(tx, lot, page)
        context = {
            "lot": lot_state(tx, lot),
            "pictures": pictures_of(visit.arena, lot, hidden_artifacts(tx)),
        }
    # Of the builds that this page ties to a maker, only the holder's can be dealt again.
    note_names_shown(visit, [build.id] if build else [])
    paging = {"page": page, "page_size": HISTORY_PAGE}
    return render(visit, "league/lot.html", **context, **paging, build=build, history=history)
