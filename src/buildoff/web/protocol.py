"""uvicorn's fast HTTP parser, with the limit on headers that it lacks."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEADER_BYTES = 64 * 2**10


class BoundedProtocol(HttpToolsProtocol):
    """Hangs up on a request whose headers are still arriving past the limit."""

    _outside_a_body = 0

    def data_received(self, data: bytes) -> None:
        self._outside_a_body += len(data)
        super().data_received(data)
        if self._outside_a_body > MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"Headers may have {MAX_HEADER_BYTES:,} bytes at most.")

    def on_headers_complete(self) -> None:
        self._outside_a_body = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._outside_a_body = 0
        super().on_body(body)
