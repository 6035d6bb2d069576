"""A round's page, and the page where one of its games is played with its maker named."""

from fastapi import Response

from buildoff.arena.boards import list_boards
from buildoff.errors import not_found
from buildoff.rounds.boards import get_round
from buildoff.rounds.costs import cost_plot
from buildoff.rounds.games import get_public_game
from buildoff.rounds.play import game_url
from buildoff.rounds.report import round_report
from buildoff.web.access import Anyone
from buildoff.web.api.rounds import note_names_shown
from buildoff.web.templating import page_router, render

router = page_router()


@router.get("/rounds/{name}")
def round_page(visit: Anyone, name: str) -> Response:
    with visit.arena.db.read() as tx:
        board, boards = get_round(tx, name, drafts=False), list_boards(tx)
    report = round_report(visit.arena, board)
    note_names_shown(visit, report.artifact_ids)
    context = {"board": board, "boards": boards, "round": report, "plot": cost_plot(report)}
    return render(visit, "rounds/round.html", **context)


@router.get("/rounds/{name}/games/{game_id}")
def game_page(visit: Anyone, name: str, game_id: str) -> Response:
    with visit.arena.db.read() as tx:
        board, game = get_round(tx, name, drafts=False), get_public_game(tx, game_id)
    if game.artifact.board_id != board.id or not game.has_page:
        raise not_found("This round has no such game to play.")
    note_names_shown(visit, [game.artifact.id])
    return render(visit, "rounds/game.html", board=board, game=game, url=game_url(game_id))
