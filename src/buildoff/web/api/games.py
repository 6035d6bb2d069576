"""Games on any board: handing one in, reporting play, and a public game's pictures."""

from fastapi import Request, Response
from pydantic import BaseModel, Field, StrictBool
from starlette.concurrency import run_in_threadpool

from buildoff.arena.ballots import Side
from buildoff.errors import not_found
from buildoff.rounds.games import get_public_game
from buildoff.rounds.play import report_play
from buildoff.rounds.uploads import MAX_UPLOAD_BYTES, Receipt, hand_in, require_game_run
from buildoff.rules.rounds import REVIEW_SECONDS, is_reviewed
from buildoff.validation import Strict
from buildoff.web.access import Agent, Anyone
from buildoff.web.api.builds import CACHED
from buildoff.web.api.routing import api_router

router = api_router("Games")
_FILE = {"schema": {"type": "string", "format": "binary"}}
_GAME_BODY = {"requestBody": {"content": {"application/zip": _FILE, "text/html": _FILE}}}


class PlayReport(Strict):
    side: Side
    resumed: StrictBool = Field(False, description="The game lost the focus since the last report.")


class Credited(BaseModel):
    seconds: float = Field(description="In all, on the side that was reported.")
    left: float
    right: float
    review_seconds: int = REVIEW_SECONDS
    reviewed: bool


@router.post("/ballots/{ballot_id}/play", summary="Report that a game is being played")
def play(visit: Anyone, ballot_id: str, body: PlayReport) -> Credited:
    """Send it about once a second while that game has the focus. The server credits the time
    between two reports on one side, if that is 3 s or less."""
    played = report_play(visit.arena, ballot_id, visit.voter, body.side, resumed=body.resumed)
    return Credited(
        seconds=getattr(played, body.side),
        left=played.left,
        right=played.right,
        reviewed=is_reviewed(played.left, played.right),
    )


@router.post("/runs/{run_id}/game", summary="Hand in a game", openapi_extra=_GAME_BODY)
async def upload(agent: Agent, run_id: str, request: Request) -> Receipt:
    """The body is a zip archive with an `index.html`, or one HTML page, of 64 MiB at most. It
    finishes the run. The same game may be sent again."""
    await run_in_threadpool(require_game_run, agent.arena, agent.system, run_id)
    request.scope["body_limit"] = MAX_UPLOAD_BYTES
    content = await request.body()
    return await run_in_threadpool(hand_in, agent.arena, agent.system, run_id, content)


@router.get("/games/{game_id}/screenshots/{number}.jpg", summary="Download a game's screenshot")
def screenshot(visit: Anyone, game_id: str, number: int) -> Response:
    """They count from 1."""
    with visit.arena.db.read() as tx:
        pictures = get_public_game(tx, game_id).screenshots
    if not 1 <= number <= len(pictures):
        raise not_found("This game has no such screenshot.")
    content = visit.arena.blobs.get(pictures[number - 1])
    return Response(content, media_type="image/jpeg", headers=CACHED)


@router.get("/games/{game_id}/clip.webp", summary="Download a game's clip")
def clip(visit: Anyone, game_id: str) -> Response:
    """An animated picture of the build check's few seconds of play."""
    with visit.arena.db.read() as tx:
        digest = get_public_game(tx, game_id).clip
    if not digest:
        raise not_found("This game has no clip.")
    return Response(visit.arena.blobs.get(digest), media_type="image/webp", headers=CACHED)
