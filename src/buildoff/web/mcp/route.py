"""`POST /mcp`, behind the same token and limits as the API."""

from fastapi import APIRouter, Request, Response

from buildoff.web.access import Agent
from buildoff.web.api.routing import parse_json

router = APIRouter(include_in_schema=False)


@router.post("/mcp")
async def mcp(agent: Agent, request: Request) -> Response:
    from buildoff.web.mcp.http import Exchange

    body = await request.body()
    parse_json(body)  # For its refusals: the SDK would let through what cannot be stored.
    return Exchange(agent.arena, agent.system, body)
