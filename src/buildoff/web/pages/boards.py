"""The leaderboard, and the evidence behind it."""

from functools import lru_cache
from importlib.resources import files
from typing import Any

from fastapi import Response
from markupsafe import Markup

from buildoff.arena.boards import get_public_board, list_boards
from buildoff.arena.standings import Standings
from buildoff.arena.views import read_view
from buildoff.web.access import Anyone, Visit
from buildoff.web.forms import see_other
from buildoff.web.templating import page_router, render, templates

router = page_router()
parse_standings = lru_cache(maxsize=64)(Standings.model_validate_json)


@lru_cache(maxsize=64)
def standings_table(content: str) -> Markup:
    """Rendered once for each fit, however many people look."""
    table = templates.get_template("standings.html")
    return Markup(table.render(standings=parse_standings(content)))


def board_context(visit: Visit, name: str) -> dict[str, Any]:
    with visit.arena.db.read() as tx:
        board, boards = get_public_board(tx, name), list_boards(tx)
    view = read_view(visit.arena, board, "standings")
    return {
        "board": board,
        "boards": boards,
        "view": view,
        "standings": parse_standings(view.content),
        "table": standings_table(view.content),
    }


@router.get("/boards")
def first_board(visit: Anyone) -> Response:
    return leaderboard(visit, "structured")


@router.get("/boards/{name}")
def leaderboard(visit: Anyone, name: str) -> Response:
    context = board_context(visit, name)
    own_page = visit.arena.kind(context["board"]).page(context["board"])
    if not context["standings"].ratings and own_page != f"/boards/{name}":
        return see_other(own_page)  # It can say why there is nothing to list.
    return render(visit, "board.html", **context)


@router.get("/boards/{name}/evidence")
def evidence(visit: Anyone, name: str) -> Response:
    context = board_context(visit, name)
    view = read_view(visit.arena, context["board"], "evidence")
    return render(visit, "evidence.html", **context, evidence=view, sections=Markup(view.content))


@router.get("/report.css")
def report_styles(visit: Anyone) -> Response:
    styles = (files("buildoff.rating.report") / "report.css").read_bytes()
    return Response(styles, media_type="text/css", headers={"Cache-Control": "max-age=600"})
