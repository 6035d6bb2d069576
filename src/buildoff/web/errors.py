"""Errors as `{"code", "message"}` for programs, and as a page for people."""

import logging
from collections.abc import Mapping
from typing import get_args

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from buildoff.errors import BadInput, Unavailable, describe_problems
from buildoff.web.access import Visit
from buildoff.web.templating import render

_CODES = {404: "not_found", 413: "too_large", 429: "rate_limited"}
_TITLES = {401: "Please sign in", 403: "Not allowed", 404: "Not found", 429: "Too many requests"}
RETRY_SECONDS = 5

log = logging.getLogger(__name__)


def _wants_page(request: Request) -> bool:
    is_api = request.scope["path"].startswith("/api/")
    return not is_api and "text/html" in request.headers.get("accept", "")


def error_response(
    request: Request, status: int, code: str, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    response: Response
    if _wants_page(request):
        title = _TITLES.get(status, "That did not work")
        response = render(Visit(request), "error.html", title=title, message=message, status=status)
        response.status_code = status
    else:
        response = JSONResponse({"code": code, "message": message}, status)
    response.headers.update(headers or {})
    return response


def _fields_taken(request: Request) -> str:
    body = request.scope["route"].body_field
    declared = body.field_info.annotation if body else None
    for model in get_args(declared) or [declared]:  # An optional body is a union with None.
        if fields := getattr(model, "model_fields", None):
            return f" The body takes: {', '.join(fields)}."
    return ""


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(BadInput)
    def bad_input(request: Request, error: BadInput) -> Response:
        headers = {"WWW-Authenticate": "Bearer"} if error.status == 401 else None
        return error_response(request, error.status, error.code, str(error), headers)

    @app.exception_handler(Unavailable)
    def unavailable(request: Request, error: Unavailable) -> Response:
        log.error("%s", error.in_full)
        message = str(error)
        headers = {"Retry-After": str(RETRY_SECONDS)}
        if _wants_page(request):
            # A page needs the database, which may be what has just failed.
            return PlainTextResponse(message, 503, headers)
        return error_response(request, 503, "unavailable", message, headers)

    @app.exception_handler(ClientDisconnect)
    def hung_up(request: Request, error: ClientDisconnect) -> Response:
        return Response(status_code=400)

    @app.exception_handler(Exception)
    def failed(request: Request, error: Exception) -> Response:
        message = "The arena failed on this request. Its log says why."
        return JSONResponse({"code": "internal_error", "message": message}, 500)

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> Response:
        message = f"{describe_problems(error.errors())}."
        if any(problem["type"] == "extra_forbidden" for problem in error.errors()):
            message += _fields_taken(request)
        return error_response(request, 422, "bad_input", message)

    @app.exception_handler(HTTPException)
    def refused(request: Request, error: HTTPException) -> Response:
        code = _CODES.get(error.status_code, "bad_request")
        message = error.detail
        if error.status_code in (404, 405) and not _wants_page(request):
            asked = f"{request.method} {request.scope['path'][:200]}"
            message = f"{message}: {asked}. /docs lists the routes and their methods."
        return error_response(request, error.status_code, code, message, error.headers)
