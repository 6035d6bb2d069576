"""Public builds, which stay unnamed until the visitor asks."""

import json
from typing import Any

from fastapi import Response
from fastapi.responses import JSONResponse

from buildoff.arena.audit import audit_page
from buildoff.arena.downloads import DOWNLOADS, encode_download
from buildoff.arena.gallery import Exhibit, get_exhibit, states_of, thumbnail
from buildoff.arena.naming import makers_known_to, name_artifacts
from buildoff.arena.runs import get_run
from buildoff.errors import BadInput
from buildoff.voxel.wire import encode_frames
from buildoff.web.access import Anyone, Visit
from buildoff.web.api.routing import BUILD_TYPE, api_router
from buildoff.web.api.runs import FirstCall
from buildoff.web.slow import run_slow

router = api_router("Gallery")
# No shared cache may go on serving a build that has been hidden, or that is now in a duel.
CACHED = {"Cache-Control": "private, max-age=600"}


def exhibit_of(visit: Visit, build_id: str) -> Exhibit:
    with visit.arena.db.read() as tx:
        return get_exhibit(tx, build_id)


@router.get("/builds/{build_id}/blocks", summary="Download a build's blocks")
def blocks(visit: Anyone, build_id: str) -> Response:
    """In the viewer's format."""
    content = visit.arena.blobs.get(exhibit_of(visit, build_id).artifact.blob)
    return Response(content, media_type=BUILD_TYPE, headers=CACHED)


@router.get("/builds/{build_id}/thumbnail.png", summary="Download a build's picture")
def picture(visit: Anyone, build_id: str) -> Response:
    """A PNG with a transparent background."""
    content = thumbnail(visit.arena, exhibit_of(visit, build_id).artifact)
    return Response(content, media_type="image/png", headers=CACHED)


@router.get("/builds/{build_id}/replay", summary="Download a build's replay")
async def replay(visit: Anyone, build_id: str) -> Response:
    """Up to 60 states from the call log, in the viewer's format."""
    visit.spend("replays")
    content = await run_slow(
        lambda: encode_frames(states_of(visit.arena, exhibit_of(visit, build_id)))
    )
    return Response(content, media_type=BUILD_TYPE, headers=CACHED)


@router.get("/builds/{build_id}/files/{name}", summary="Download a build for another tool")
async def download(visit: Anyone, build_id: str, name: str) -> Response:
    """`build.vox`, `.schem`, `.json`, `.glb`, `.stl`, `.png`, `.gif` or `.webp`, or `replay.gif`
    or `.webp`. The `Buildoff-Notes` header lists, as JSON, whatever the format could not hold."""
    visit.spend("downloads")
    content, notes = await run_slow(
        lambda: encode_download(visit.arena, exhibit_of(visit, build_id), name)
    )
    headers = {
        "Content-Disposition": f'attachment; filename="{build_id}-{name}"',
        "Buildoff-Notes": json.dumps(notes),
    }
    return Response(content, media_type=DOWNLOADS[name].media_type, headers=CACHED | headers)


@router.post("/builds/{build_id}/reveal", summary="See who made a build")
def reveal(visit: Anyone, build_id: str) -> dict[str, Any]:
    """`{"system"}`. On a controlled track, the build is not dealt to this voter again."""
    visit.spend("reveals")
    with visit.arena.db.write() as tx:
        artifact = get_exhibit(tx, build_id).artifact
        return {"system": name_artifacts(visit.arena, tx, visit.voter, [artifact.id])[artifact.id]}


@router.get("/builds/{build_id}/record", summary="Read a public build's audit record")
def record(visit: Anyone, build_id: str, start: FirstCall = 0) -> Response:
    """The record names the system, so ask for the build's maker first."""
    visit.spend("records")
    with visit.arena.db.read() as tx:
        if not makers_known_to(tx, visit.voter, [get_exhibit(tx, build_id).artifact.id]):
            raise BadInput(
                "The record names the maker. POST to this build's /reveal first, with a cookie.",
                code="not_named",
                status=403,
            )
        return JSONResponse(audit_page(tx, get_run(tx, build_id), start))
