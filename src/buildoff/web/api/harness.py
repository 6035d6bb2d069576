"""The routes that let a harness plan runs, find them again, and keep their transcripts."""

from typing import Annotated, Any

from fastapi import Query, Request, Response
from fastapi.responses import JSONResponse
from starlette.concurrency import run_in_threadpool

from buildoff.arena.boards import get_board
from buildoff.arena.listing import RUNS_A_PAGE, list_runs, offer_of
from buildoff.arena.runs import get_run, hear_from
from buildoff.arena.transcripts import (
    MAX_ENTRY_BYTES,
    PAGE_BYTES,
    Addition,
    add_to_transcript,
    read_transcript,
)
from buildoff.arena.versions import VersionRequest, token_for
from buildoff.store.tables import runs
from buildoff.validation import validate
from buildoff.web.access import Agent, Bearer
from buildoff.web.api.routing import api_router, parse_json

router = api_router("Building")
BoardName = Annotated[str | None, Query(max_length=200, description="By default, the track's.")]
Start = Annotated[int, Query(ge=0, lt=2**30, description="The `next_start` of the page before.")]


@router.get("/system", summary="Read the token's system")
def identity(agent: Agent) -> dict[str, Any]:
    """`{"system", "declaration"}`."""
    return {"system": agent.system.label, "declaration": agent.system.declaration}


@router.post("/system/versions", summary="State the built-in harness's settings")
def version(agent: Agent, bearer: Bearer, body: VersionRequest) -> dict[str, Any]:
    """`{"token"}` for the version with this declaration, whose name, track, model and harness
    must be the token's own. Null if there is none yet and `create` is false."""
    assert bearer
    return {"token": token_for(agent.arena, agent.system, bearer.credentials, body)}


@router.get("/offer", summary="Read what a board asks of a run")
def offer(agent: Agent, board: BoardName = None) -> Response:
    """Its `track`, `contract`, `tools` and public `tasks`, and the number of `challenges`."""
    with agent.arena.db.read() as tx:
        return JSONResponse(offer_of(tx, get_board(tx, board or agent.system.track)))


@router.get("/runs", summary="List the system's runs on a board")
def own_runs(agent: Agent, board: BoardName = None, start: Start = 0) -> Response:
    """`{"runs": [{"id", "task", "key", "termination", "usage"}], "next_start"}`, oldest first."""
    with agent.arena.db.read() as tx:
        board_id = get_board(tx, board or agent.system.track).id
        own = runs.c.system_id == agent.system.id, runs.c.board_id == board_id
        page = list_runs(tx, *own, start=start, limit=RUNS_A_PAGE)
    more = len(page) == RUNS_A_PAGE
    return JSONResponse({"runs": page, "next_start": start + RUNS_A_PAGE if more else None})


@router.post("/runs/{run_id}/heartbeat", summary="Say that the agent is still there")
def heartbeat(agent: Agent, run_id: str) -> dict[str, Any]:
    """Optional. If heartbeats stop for a minute, the run counts as interrupted from the last one,
    and its key resumes it with the time that it had left."""
    hear_from(agent.arena, agent.system, run_id)
    return {}


@router.post("/runs/{run_id}/transcript", summary="Add to a run's transcript")
async def add(agent: Agent, run_id: str, request: Request) -> dict[str, Any]:
    """Send `{"position", "entry"}`: a count from 0, and any JSON object of up to 16 MiB."""
    request.scope["body_limit"] = MAX_ENTRY_BYTES
    body = await request.body()

    def keep() -> None:
        addition = validate(Addition, parse_json(body), "body")
        add_to_transcript(agent.arena, agent.system, run_id, addition)

    await run_in_threadpool(keep)
    return {}


@router.get("/runs/{run_id}/transcript", summary="Read a run's transcript")
def transcript(agent: Agent, run_id: str, start: Start = 0) -> Response:
    """`{"entries", "next_start"}`, for the run's own system."""
    with agent.arena.db.read() as tx:
        run = get_run(tx, run_id, agent.system)
        return JSONResponse(read_transcript(tx, run, start, PAGE_BYTES))
