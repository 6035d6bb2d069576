"""A build's page: its replay, and once the visitor asks for the maker, its audit record."""

from fastapi import Response
from fastapi.responses import RedirectResponse

from buildoff.arena.audit import audit_record
from buildoff.arena.downloads import downloads_of
from buildoff.arena.gallery import get_exhibit
from buildoff.arena.naming import makers_known_to
from buildoff.arena.runs import get_run
from buildoff.web.access import Anyone
from buildoff.web.api.builds import reveal
from buildoff.web.pages.gallery import PageNumber
from buildoff.web.templating import page_router, render

router = page_router()
CALLS_A_PAGE = 200


@router.get("/runs/{build_id}")
def run_page(visit: Anyone, build_id: str, page: PageNumber = 1) -> Response:
    record = None
    with visit.arena.db.read() as tx:
        exhibit = get_exhibit(tx, build_id)
        artifact = exhibit.artifact
        maker = makers_known_to(tx, visit.voter, [artifact.id]).get(artifact.id)
        if maker and artifact.run_id:
            start = (page - 1) * CALLS_A_PAGE
            record = audit_record(tx, get_run(tx, build_id), start, CALLS_A_PAGE)
    context = {"maker": maker, "record": record, "page": page, "downloads": downloads_of(exhibit)}
    return render(visit, "run.html", exhibit=exhibit, **context)


@router.post("/runs/{build_id}/reveal")
def reveal_maker(visit: Anyone, build_id: str) -> Response:
    reveal(visit, build_id)
    return RedirectResponse(f"/runs/{build_id}", 303)
