"""A run as it is built, for its owner."""

from typing import Annotated

from fastapi import Query, Response

from buildoff.arena.audit import audit_record
from buildoff.arena.endings import current_run
from buildoff.arena.watching import build_so_far, require_watcher
from buildoff.voxel import wire
from buildoff.web.access import Anyone, Visit
from buildoff.web.api.routing import BUILD_TYPE
from buildoff.web.templating import page_router, render

router = page_router()
LATEST_CALLS = 12
Key = Annotated[str, Query(max_length=100)]


def _admit(visit: Visit, run_id: str, key: str) -> None:
    with visit.arena.db.read() as tx:
        require_watcher(visit.arena, tx, run_id, key, visit.account)


@router.get("/watch/{run_id}")
def live_page(visit: Anyone, run_id: str, key: Key = "") -> Response:
    _admit(visit, run_id, key)
    run = current_run(visit.arena, run_id)
    with visit.arena.db.read() as tx:
        record = audit_record(tx, run, max(0, run.calls - LATEST_CALLS), LATEST_CALLS)
    return render(visit, "watch.html", record=record)


@router.get("/watch/{run_id}/blocks")
def live_blocks(visit: Anyone, run_id: str, key: Key = "") -> Response:
    _admit(visit, run_id, key)
    visit.spend("live views")
    return Response(wire.encode(build_so_far(visit.arena, run_id)), media_type=BUILD_TYPE)
