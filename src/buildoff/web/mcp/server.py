"""The SDK's low-level server. The high-level one would reject bad calls before they are logged."""

import json
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from starlette.concurrency import run_in_threadpool

from buildoff.arena.core import Arena
from buildoff.arena.systems import System
from buildoff.errors import BadInput
from buildoff.web.mcp.tools import answer, tools_for

Context = ServerRequestContext[Any, Any]
INSTRUCTIONS = (
    "An arena for voxel builds, which people then compare blind. Call start_run for a brief, the "
    "arena's size and its colours. Build with the other tools, passing the run's id as `run`. "
    "Call finish when the build is complete: only a finished build counts."
)


def named_server(**handlers: Any) -> Server[Any]:
    server = Server("buildoff", version=version("buildoff"), instructions=INSTRUCTIONS, **handlers)
    server.middleware.clear()  # Only tracing, which the arena does not use.
    return server


def arena_server(arena: Arena, system_of: Callable[[Context], Awaitable[System]]) -> Server[Any]:
    async def list_tools(context: Context, _: object) -> types.ListToolsResult:
        track = (await system_of(context)).track
        return types.ListToolsResult(tools=[types.Tool(**tool) for tool in tools_for(track)])

    async def call(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            system, arguments = await system_of(context), params.arguments or {}
            return _result(await run_in_threadpool(answer, arena, system, params.name, arguments))
        except BadInput as refusal:
            return _result({"ok": False, "error": str(refusal), "code": refusal.code})

    # No tool has an argument that travels in a header, so the SDK need not list them for a call.
    return named_server(
        on_list_tools=list_tools, on_call_tool=call, get_tool_input_schema=lambda _: None
    )


def _result(answered: dict[str, Any]) -> types.CallToolResult:
    images = [
        types.ImageContent(data=image["base64"], mime_type=image["media_type"])
        for image in answered.pop("images", [])
    ]
    return types.CallToolResult(
        content=[types.TextContent(text=json.dumps(answered, separators=(",", ":"))), *images],
        # Some clients show a model only the structured content, which would hide the pictures.
        structured_content=None if images else answered,
        is_error=answered.get("ok") is False,
    )
