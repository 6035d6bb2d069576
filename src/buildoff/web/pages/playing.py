"""A game's own files. They carry no cookie, so the token in the path is what admits them."""

import gzip
import re
from urllib.parse import urlsplit

from fastapi import Response

from buildoff.arena.boards import Board
from buildoff.game.bundle import CODE
from buildoff.game.serving import SANDBOX, serve
from buildoff.rounds.games import bundle_of, needs_keyboard
from buildoff.rounds.play import artifact_behind, game_url
from buildoff.rules.rounds import REVIEW_SECONDS
from buildoff.web.access import Anyone, Visit
from buildoff.web.templating import page_router, templates

router = page_router()
LEAST_COMPRESSED_BYTES = 20_000
_HOST = re.compile(r"[A-Za-z0-9.-]{1,253}(:\d{1,5})?")


def origins_of(visit: Visit) -> list[str]:
    """Where the browser may be seeing this site. A proxy can hide the scheme, or the host."""
    hosts = visit.request.headers.get("host", ""), urlsplit(visit.origin).netloc
    valid = sorted({host for host in hosts if _HOST.fullmatch(host)})
    return [f"{scheme}://{host}" for host in valid for scheme in ("http", "https")]


def frame_policy(visit: Visit) -> str:
    """For a page that frames a game. Without it, the game could send its frame to the site."""
    return " ".join(["frame-src", *(f"{origin}/play/" for origin in origins_of(visit))])


def board_needs_keyboard(visit: Visit, board: Board) -> bool:
    with visit.arena.db.read() as tx:
        return needs_keyboard(tx, board)


templates.globals.update(
    frame_policy=frame_policy,
    needs_keyboard=board_needs_keyboard,
    game_sandbox=SANDBOX,
    review_seconds=REVIEW_SECONDS,
)


@router.get("/play/{token}/{path:path}")
def game_file(visit: Anyone, token: str, path: str) -> Response:
    with visit.arena.db.read() as tx:
        artifact = artifact_behind(visit.arena, tx, token)
    bundle, request = bundle_of(visit.arena, artifact), visit.request
    query = request.scope["query_string"].decode("latin-1")
    reply = serve(bundle, game_url(token), origins_of(visit), path, query)
    headers, body = dict(reply.headers), reply.body
    is_code = headers.get("Content-Type", "").startswith(CODE)
    takes_gzip = "gzip" in request.headers.get("accept-encoding", "")
    if is_code and takes_gzip and len(body) >= LEAST_COMPRESSED_BYTES:
        headers["Content-Encoding"], body = "gzip", gzip.compress(body, 1, mtime=0)
    if reply.status == 200 and path:
        # A restart then fetches only the first page, which a hidden game no longer has.
        headers["Cache-Control"] = "private, max-age=600"
    return Response(body, reply.status, headers)
