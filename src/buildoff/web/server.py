"""Serves an arena over HTTP."""

import socket

import uvicorn

from buildoff.arena.core import Arena
from buildoff.errors import BadInput
from buildoff.web.app import create_app
from buildoff.web.protocol import BoundedProtocol

BACKLOG = 2_048


def listen(host: str, port: int) -> socket.socket:
    """Binds before anything slow starts, so that a busy port is reported at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        raise BadInput(
            f"Cannot listen on {host} port {port}: {error.strerror}. Try another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(arena: Arena, *, jobs: bool = True) -> uvicorn.Server:
    proxies = arena.settings.trusted_proxies
    # The access log is off because it would hold voters' addresses.
    config = uvicorn.Config(
        create_app(arena, jobs=jobs),
        http=BoundedProtocol,
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=bool(proxies),
        forwarded_allow_ips=proxies,
        server_header=False,
        backlog=BACKLOG,
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(config)
