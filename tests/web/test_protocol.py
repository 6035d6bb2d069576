import socket
from urllib.parse import urlsplit

import httpx2
import pytest
from support.servers import serving


def send_endless_headers(url):
    with socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=60) as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\nCookie: ")
        for _ in range(1_000):
            connection.sendall(b"x" * 2**16)


def test_headers_have_a_limit_and_a_large_body_is_not_taken_for_them(arena):
    with serving(arena) as url:
        with pytest.raises(ConnectionError):
            send_endless_headers(url)
        assert httpx2.get(f"{url}/healthz", headers={"Cookie": "x" * 30_000}).status_code == 200
        padded = b'{"choice": "left"' + b" " * 2**20 + b"}"
        assert httpx2.post(f"{url}/api/v1/ballots/none/vote", content=padded).status_code == 404
