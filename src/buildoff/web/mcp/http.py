"""One MCP request over streamable HTTP. No session outlives it, so any process can serve it."""

from functools import lru_cache
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from buildoff.arena.core import Arena
from buildoff.arena.systems import System
from buildoff.web.mcp.server import Context, arena_server

# The SDK's list of hosts protects servers that ask for no token. This one asks for a token, and
# `Guards` refuses requests from other sites' pages.
ANY_HOST = TransportSecuritySettings(enable_dns_rebinding_protection=False)


async def _system_of(context: Context) -> System:
    assert context.request
    system: System = context.request.scope["system"]
    return system


@lru_cache(maxsize=1)
def _server(arena: Arena) -> Server[Any]:
    return arena_server(arena, _system_of)


class Exchange(Response):
    """Hands a request whose body has been read to the SDK, which answers it."""

    def __init__(self, arena: Arena, system: System, request_body: bytes) -> None:
        super().__init__()
        self.arena, self.system, self.request_body = arena, system, request_body

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        unread: list[Message] = [{"type": "http.request", "body": self.request_body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        manager = StreamableHTTPSessionManager(
            _server(self.arena), json_response=True, stateless=True, security_settings=ANY_HOST
        )
        async with manager.run():
            await manager.handle_request({**scope, "system": self.system}, replay, send)
