"""A system's page: its declaration, its standing on each board, and on request its builds."""

from typing import Any

from fastapi import Response

from buildoff.arena.boards import list_boards
from buildoff.arena.gallery import exhibits
from buildoff.arena.naming import name_artifacts
from buildoff.arena.systems import get_system
from buildoff.arena.views import read_view
from buildoff.store.tables import artifacts
from buildoff.web.access import Anyone, Visit
from buildoff.web.pages.boards import parse_standings
from buildoff.web.pages.gallery import PageNumber, page_of_exhibits
from buildoff.web.templating import page_router, render

router = page_router()


@router.get("/systems/{label:path}")
def system_page(visit: Anyone, label: str) -> Response:
    return _render(visit, label, builds=None)


@router.post("/systems/{label:path}")
def system_page_with_builds(visit: Anyone, label: str, page: PageNumber = 1) -> Response:
    """A POST, because seeing them here names them: a link that is merely followed must not."""
    visit.spend("reveals")
    with visit.arena.db.write() as tx:
        builds = page_of_exhibits(
            visit, tx, page, artifacts.c.system_id == get_system(tx, label).id
        )
        shown = [exhibit.artifact.id for exhibit in builds["exhibits"]]
        builds["makers"] = name_artifacts(visit.arena, tx, visit.voter, shown)
    return _render(visit, label, builds)


def _render(visit: Visit, label: str, builds: dict[str, Any] | None) -> Response:
    with visit.arena.db.read() as tx:
        system, boards = get_system(tx, label), list_boards(tx)
        has_builds = bool(exhibits(tx, artifacts.c.system_id == system.id, limit=1))
    places = [
        (board, standings.level, row)
        for board in boards
        for standings in [parse_standings(read_view(visit.arena, board, "standings").content)]
        for row in standings.ratings
        if row.system == label
    ]
    context = {"system": system, "places": places, "has_builds": has_builds, "builds": builds}
    return render(visit, "system.html", **context)
