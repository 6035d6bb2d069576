"""Boards and their standings."""

from typing import Any

from fastapi import Response

from buildoff.arena.boards import get_public_board, list_boards
from buildoff.arena.standings import Standings
from buildoff.arena.views import read_view
from buildoff.web.access import Anyone
from buildoff.web.api.routing import api_router

router = api_router("Ratings")


@router.get("/boards", summary="List the boards")
def boards(visit: Anyone) -> dict[str, Any]:
    """`{"boards": [{"name", "title", "kind", "track", "status"}]}`."""
    with visit.arena.db.read() as tx:
        found = list_boards(tx)
    fields = ("name", "title", "kind", "track", "status")
    return {"boards": [{name: getattr(board, name) for name in fields} for board in found]}


@router.get("/boards/{board}", summary="Read a board's ratings", response_model=Standings)
def standings(visit: Anyone, board: str) -> Response:
    """`rating` is null below the board's display gate. These are not official results."""
    with visit.arena.db.read() as tx:
        found = get_public_board(tx, board)
    return Response(
        read_view(visit.arena, found, "standings").content, media_type="application/json"
    )
