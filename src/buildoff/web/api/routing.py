"""What the API's routes share."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel
from pydantic_core import from_json

from buildoff.errors import BadInput

PREFIX = "/api/v1"
BUILD_TYPE = "application/octet-stream"


class Error(BaseModel):
    code: str
    message: str


def parse_json(body: bytes) -> Any:
    """Limits nesting, and refuses NaN and broken Unicode, which could not be stored."""
    try:
        return from_json(body, allow_inf_nan=False)
    except ValueError as error:
        raise BadInput(f"The body is not valid JSON: {error}.") from None


class _JsonRequest(Request):
    parsed: Any = None

    async def json(self) -> Any:
        return self.parsed


class _JsonRoute(APIRoute):
    """Reads a body as JSON whatever its Content-Type, since `curl -d` calls it a form."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_json(given: Request) -> Response:
            kept = (header for header in given.scope["headers"] if header[0] != b"content-type")
            given.scope["headers"] = [*kept, (b"content-type", b"application/json")]
            request = _JsonRequest(given.scope, given.receive)
            if body := await request.body():
                request.parsed = parse_json(body)
            return await handle(request)

        return handle_json if self.body_field else handle


def api_router(tag: str) -> APIRouter:
    refusals: dict[int | str, dict[str, Any]] = {"4XX": {"model": Error, "description": "Refused"}}
    return APIRouter(prefix=PREFIX, tags=[tag], route_class=_JsonRoute, responses=refusals)
