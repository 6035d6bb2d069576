"""Errors as `{"code", "message"}` for programs, and as a page for people."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from buildoff.errors import BadInput, describe_problems
from buildoff.web.access import Visit
from buildoff.web.templating import render

_CODES = {404: "not_found", 413: "too_large", 429: "rate_limited"}


def error_response(
    request: Request, status: int, code: str, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    response: Response
    if "text/html" in request.headers.get("accept", "") and not request.url.path.startswith(
        "/api/"
    ):
        title = HTTPStatus(status).phrase
        response = render(Visit(request), "error.html", title=title, message=message)
        response.status_code = status
    else:
        response = JSONResponse({"code": code, "message": message}, status)
    response.headers.update(headers or {})
    return response


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(BadInput)
    def bad_input(request: Request, error: BadInput) -> Response:
        headers = {"WWW-Authenticate": "Bearer"} if error.status == 401 else None
        return error_response(request, error.status, error.code, str(error), headers)

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> Response:
        return error_response(request, 422, "bad_input", f"{describe_problems(error.errors())}.")

    @app.exception_handler(HTTPException)
    def refused(request: Request, error: HTTPException) -> Response:
        code = _CODES.get(error.status_code, "bad_request")
        return error_response(request, error.status_code, code, error.detail, error.headers)
