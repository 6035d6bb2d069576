"""MCP over stdio, for clients that can only start a program."""

from typing import Any

import httpx2
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from starlette.concurrency import run_in_threadpool

from buildoff.arena.core import Arena
from buildoff.arena.systems import System, authenticate
from buildoff.web.mcp.server import Context, arena_server, named_server

TIMEOUT_SECONDS = 120


async def serve_local(arena: Arena, token: str) -> None:
    async def system_of(_: Context) -> System:
        """For each request, so that revoking the token applies at once."""
        return await run_in_threadpool(authenticate, arena, token)

    authenticate(arena, token)
    await _serve(arena_server(arena, system_of))


async def serve_remote(url: str, token: str) -> None:
    """Passes each request on to the arena's own endpoint."""
    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=TIMEOUT_SECONDS) as http,
        Client(
            streamable_http_client(f"{url}/mcp", http_client=http, keep_open_on_network_error=True)
        ) as arena,
    ):

        async def list_tools(*_: object) -> types.ListToolsResult:
            return await arena.list_tools()

        async def call(_: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
            return await arena.call_tool(params.name, params.arguments)

        await _serve(named_server(on_list_tools=list_tools, on_call_tool=call))


async def _serve(server: Server[Any]) -> None:
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
