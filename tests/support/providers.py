"""A model provider on loopback, which the real libraries can talk to.

    with provider(turns(Say(calls=[("fill", {...})]), Say(calls=[("finish", {})]))) as fake:
        buildoff("run", "--model", "openai:any", "--base-url", fake.url, ...)

A script is a function from an `Asked` to a `Say` or a `Fail`.
"""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import wire_formats


@dataclass
class Say:
    text: str = ""
    calls: list = field(default_factory=list)
    """(name, arguments) pairs. Arguments that are a string are sent as they are."""
    cut_off: bool = False
    thought: str | None = None
    """Reasoning that must come back in the history, with this as its signature."""
    input_tokens: int | None = 1000
    """Cached ones included. None leaves usage out."""
    cached_tokens: int = 0
    output_tokens: int = 100
    served: str | None = None


@dataclass
class Fail:
    status: int = 200
    message: str = "It failed."
    headers: dict = field(default_factory=dict)
    how: str = "error"
    """Or `hang` until the provider stops, or `drop` the connection in the middle of a body."""
    body: dict | None = None


@dataclass
class Asked:
    path: str
    headers: dict
    body: dict

    @property
    def wire(self):
        return wire_formats.by_path(self.path)

    @property
    def turn(self):
        """How many replies the history holds."""
        return self.wire.replies_in(self.body)

    @property
    def model(self):
        return self.body.get("model") or self.path.rpartition("/")[2].partition(":")[0]

    @property
    def text(self):
        return json.dumps(self.body)


def turns(*replies):
    """Answers by the length of the history, so parallel and resumed runs each get their own."""
    return lambda asked: replies[min(asked.turn, len(replies) - 1)]


def failing_first(script, *failures):
    waiting = list(failures)
    return lambda asked: waiting.pop(0) if waiting else script(asked)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        asked = Asked(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        self.server.requests.append(asked)
        reply = self.server.script(asked)
        with suppress(ConnectionError):
            if isinstance(reply, Say):
                self._send(200, *asked.wire.encode(reply, asked))
            elif reply.how == "hang":
                self.server.stopping.wait()
            elif reply.how == "drop":
                self._send(200, "application/json", '{"id": "cut', {"Content-Length": "900"})
            else:
                error = reply.body or asked.wire.error(reply.status, reply.message)
                self._send(reply.status, "application/json", json.dumps(error), reply.headers)

    def _send(self, status, media_type, text, headers=()):
        self.send_response(status)
        usual = {"Content-Type": media_type, "Content-Length": str(len(text.encode()))}
        for name, value in {**usual, **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def provider(script):
    """Gives the server, with its `url`, the `requests` so far, and a `script` to replace."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.script, server.requests, server.stopping = script, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()
