"""The voting page, which is also the front page."""

from fastapi import Response

from buildoff.arena.boards import get_public_board, list_boards
from buildoff.arena.pairs import boards_with_pairs
from buildoff.web.access import Anyone
from buildoff.web.templating import page_router, render

router = page_router()


@router.get("/")
def front_page(visit: Anyone) -> Response:
    return vote(visit, "")


@router.get("/vote/{name}")
def vote(visit: Anyone, name: str) -> Response:
    with visit.arena.db.read() as tx:
        ready = boards_with_pairs(tx)
        offered = [b for b in list_boards(tx) if visit.arena.kind(b).invites_voters(b)]
        first_ready = next((board for board in offered if board.id in ready), None)
        board = get_public_board(tx, name or (first_ready.name if first_ready else "structured"))
    context = {"board": board, "boards": offered, "has_pairs": board.id in ready}
    return render(visit, f"vote/{board.contract.kind}.html", **context)
