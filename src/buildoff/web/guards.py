"""What every request and response passes: size limits, the cross-site check, safe headers."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 2 * 2**20
MAX_URL_BYTES = 8_192
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
    "connect-src 'self'; worker-src 'self'; frame-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)
_DEFAULT_HEADERS = [
    (b"content-security-policy", CONTENT_SECURITY_POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Guards:
    """A route may set any of the default headers itself, and may raise `scope["body_limit"]`
    before it reads the body."""

    def __init__(self, app: ASGIApp, public_url: str | None) -> None:
        self.app = app
        self.public_url = public_url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                given = {name for name, _ in message["headers"]}
                missing = (header for header in _DEFAULT_HEADERS if header[0] not in given)
                message["headers"] = [*message["headers"], *missing]
            await send(message)

        headers = Headers(scope=scope)
        scope["body_limit"] = MAX_BODY_BYTES
        app = self._refusal(scope, headers) or self.app
        await app(scope, _limited(scope, headers, receive), send_with_headers)
        return None

    def _refusal(self, scope: Scope, headers: Headers) -> JSONResponse | None:
        query = scope["query_string"]
        if len(scope["path"]) + len(query) > MAX_URL_BYTES:
            return _refuse(414, "url_too_long", f"A URL may have {MAX_URL_BYTES} bytes at most.")
        if "\0" in scope["path"] or b"%00" in query:
            return _refuse(400, "bad_input", "A URL may not hold a NUL character.")
        if scope["method"] not in ("GET", "HEAD", "OPTIONS") and self._is_cross_site(headers):
            return _refuse(403, "cross_site", "Another site may not send this request for you.")
        return None

    def _is_cross_site(self, headers: Headers) -> bool:
        """Browsers send Sec-Fetch-Site to secure origins and Origin to all; programs, neither."""
        if site := headers.get("sec-fetch-site"):
            return site not in ("same-origin", "none")
        origin = headers.get("origin")
        if origin is None or origin == self.public_url:
            return False
        return origin.partition("://")[2] != headers.get("host")


def _refuse(status: int, code: str, message: str) -> JSONResponse:
    return JSONResponse({"code": code, "message": message}, status)


def _limited(scope: Scope, headers: Headers, receive: Receive) -> Receive:
    length = headers.get("content-length", "")
    announced, received = int(length) if length.isdecimal() else 0, 0

    def check(size: int) -> None:
        if size > scope["body_limit"]:
            raise HTTPException(413, f"This body may have {scope['body_limit']:,} bytes at most.")

    async def receive_within_limit() -> Message:
        nonlocal received
        check(announced)
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    return receive_within_limit
