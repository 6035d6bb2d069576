"""The pages that explain: connecting an agent, the methodology, and the API."""

from collections import defaultdict
from typing import Any

from fastapi import Response
from fastapi.responses import JSONResponse

from buildoff.arena.boards import get_board
from buildoff.voxel.toolsets import tool_set
from buildoff.web.access import Anyone
from buildoff.web.templating import page_router, render

router = page_router()


@router.get("/connect")
def connect(visit: Anyone) -> Response:
    with visit.arena.db.read() as tx:
        contract = get_board(tx, "structured").contract
    structured = {tool["name"] for tool in tool_set("structured").schemas}
    tools = tool_set("open").schemas
    return render(visit, "connect.html", contract=contract, tools=tools, structured=structured)


@router.get("/methodology")
def methodology(visit: Anyone) -> Response:
    return render(visit, "methodology.html")


@router.get("/openapi.json")
def api_schema(visit: Anyone) -> Response:
    return JSONResponse(visit.request.app.openapi())


@router.get("/docs")
def api_docs(visit: Anyone) -> Response:
    schema = visit.request.app.openapi()
    sections: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            route = {**operation, "method": method.upper(), "path": path}
            sections[operation["tags"][0]].append(route)
    return render(visit, "api.html", sections=sections, models=schema["components"]["schemas"])
