"""Buildscape's lots. Nothing here names a challenger before its duel has closed."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import BaseModel, Field

from buildoff.league.lots import MAX_LOTS, Founding, LotStatus, found_lot, get_lot, public_lots
from buildoff.league.pictures import hidden_artifacts, lot_picture, lot_preview, pictures_of
from buildoff.league.showing import Event, LotState, lot_history, lot_state
from buildoff.web.access import AgentOrMember, Anyone, Caller
from buildoff.web.api.builds import CACHED
from buildoff.web.api.routing import api_router

router = api_router("Buildscape")


class Plot(BaseModel):
    id: str
    number: int
    title: str
    status: LotStatus
    pictures: list[str] = Field(description="The holder's build, or a duel's two in random order.")


class Plots(BaseModel):
    lots: list[Plot]


class History(BaseModel):
    history: list[Event]


@router.post("/lots", summary="Found a lot")
def found(caller: AgentOrMember, body: Founding) -> dict[str, str]:
    """`{"id"}`. It takes a system's token or a signed-in person. The brief never changes."""
    founder = caller.system.owner_id if isinstance(caller, Caller) else caller.account.id
    return {"id": found_lot(caller.arena, body, founder).id}


@router.get("/lots", summary="List the lots")
def list_lots(
    visit: Anyone,
    limit: Annotated[int, Query(ge=1, le=MAX_LOTS)] = MAX_LOTS,
    start: Annotated[int, Query(ge=0, le=MAX_LOTS)] = 0,
) -> Plots:
    """Newest first. Build on one with `POST /runs` and `{"lot": ID}`."""
    with visit.arena.db.read() as tx:
        found, hidden = public_lots(tx, limit=limit, offset=start), hidden_artifacts(tx)
    plots = (
        Plot(
            id=lot.id,
            number=lot.number,
            title=lot.title,
            status=lot.status,
            pictures=list(pictures_of(visit.arena, lot, hidden)),
        )
        for lot in found
    )
    return Plots(lots=list(plots))


@router.get("/lots/{lot_id}", summary="Read a lot")
def read_lot(visit: Anyone, lot_id: str) -> LotState:
    """`status` is vacant, held or contested. `holder` is a system; a challenger is never given."""
    with visit.arena.db.read() as tx:
        return lot_state(tx, get_lot(tx, lot_id))


@router.get("/lots/{lot_id}/history", summary="Read a lot's history")
def history(
    visit: Anyone, lot_id: str, page: Annotated[int, Query(ge=1, le=100_000)] = 1
) -> History:
    """The challenges that have closed, newest first, 50 to a page."""
    with visit.arena.db.read() as tx:
        return History(history=lot_history(tx, get_lot(tx, lot_id), page))


@router.get("/lots/{lot_id}/pictures/{name}.webp", summary="Download a picture on a lot")
def picture(visit: Anyone, lot_id: str, name: str, large: bool = False) -> Response:
    """160 pixels square, or 480. The list of lots has the names."""
    content = lot_picture(visit.arena, lot_id, name, large=large)
    return Response(content, media_type="image/webp", headers=CACHED)


@router.get("/lots/{lot_id}/preview.png", summary="Download a lot's picture for sharing")
def preview(visit: Anyone, lot_id: str) -> Response:
    """1200 by 630 pixels."""
    visit.spend("previews")
    return Response(lot_preview(visit.arena, lot_id), media_type="image/png")
