"""The gallery: thumbnails, because a page of live 3D views runs out of WebGL contexts."""

from typing import Annotated, Any

from fastapi import Query, Response
from sqlalchemy import ColumnElement, Connection, select

from buildoff.arena.gallery import exhibited_tasks, exhibits
from buildoff.arena.naming import makers_known_to
from buildoff.store.tables import artifacts, tasks
from buildoff.web.access import Anyone, Visit
from buildoff.web.templating import page_router, render

router = page_router()
PAGE_SIZE = 24
PageNumber = Annotated[int, Query(ge=1, le=100_000)]


def page_of_exhibits(
    visit: Visit, tx: Connection, page: int, *conditions: ColumnElement[bool]
) -> dict[str, Any]:
    found = exhibits(tx, *conditions, limit=PAGE_SIZE + 1, offset=(page - 1) * PAGE_SIZE)
    return {
        "exhibits": found[:PAGE_SIZE],
        "makers": makers_known_to(tx, visit.voter, [exhibit.artifact.id for exhibit in found]),
        "page": page,
        "has_more": len(found) > PAGE_SIZE,
    }


@router.get("/gallery")
def gallery(visit: Anyone, task: str = "", page: PageNumber = 1) -> Response:
    chosen = [artifacts.c.task_id.in_(select(tasks.c.id).where(tasks.c.name == task))]
    with visit.arena.db.read() as tx:
        titles = {one.name: one.title for one in exhibited_tasks(tx)}
        context = page_of_exhibits(visit, tx, page, *(chosen if task else []))
    return render(visit, "gallery.html", **context, titles=titles, task=task)
