"""Fetches a URL that came from a game's text, so it may lead to public addresses only."""

import http.client
import ipaddress
import socket
import ssl
import time
from collections.abc import Callable, Collection
from contextlib import closing
from functools import cache
from urllib.parse import SplitResult, quote, urljoin, urlsplit

from buildoff.game.bundle import CODE, DATA_TYPES, MEDIA_TYPES, SCRIPT, Copy, media_type

MAX_FILE_BYTES = 32 * 2**20
MAX_TOTAL_BYTES = 2**30
MAX_REDIRECTS = 5
SECONDS = 30
_REDIRECTS = (301, 302, 303, 307, 308)
_KNOWN_TYPES = {*MEDIA_TYPES.values(), *DATA_TYPES.values()}
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_tls = cache(ssl.create_default_context)


class _Refused(Exception):
    pass


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(ip) % 2**32) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    return ip.is_global and not ip.is_multicast


class Fetcher:
    """Asks for each URL once. `allowed` are the `HOST:PORT`s that may have a private address."""

    def __init__(self, put: Callable[[bytes], str], allowed: Collection[str] = ()) -> None:
        self._put, self._allowed = put, {host.lower() for host in allowed}
        self._bytes = 0
        self.fetched: dict[str, Copy] = {}
        self.failures: dict[str, str] = {}

    def __call__(self, url: str) -> Copy | None:
        if url not in self.fetched and url not in self.failures:
            try:
                self.fetched[url] = self._follow(url)
            except (_Refused, OSError, ValueError, http.client.HTTPException) as error:
                self.failures[url] = str(error) or type(error).__name__
        return self.fetched.get(url)

    def _follow(self, url: str) -> Copy:
        for _ in range(MAX_REDIRECTS + 1):
            parts = urlsplit(url)
            with closing(self._connect(parts)) as connection:
                target = f"{parts.path or '/'}?{parts.query}".removesuffix("?")
                headers = {"User-Agent": "buildoff", "Accept": "*/*"}
                connection.request("GET", quote(target, safe="%/:=&?~+!$,;'@()*[]|"), None, headers)
                response = connection.getresponse()
                if response.status == 200:
                    return Copy(
                        url=url,
                        sha256=self._put(self._body(response)),
                        media_type=_type_of(response, parts.path),
                    )
                if response.status not in _REDIRECTS:
                    raise _Refused(f"the host answered {response.status}")
                url = urljoin(url, response.getheader("Location", ""))
        raise _Refused(f"it redirects more than {MAX_REDIRECTS} times")

    def _connect(self, url: SplitResult) -> http.client.HTTPConnection:
        """To the very address that was checked, so that a name cannot change in between."""
        if url.scheme not in ("http", "https") or not url.hostname or "@" in url.netloc:
            raise _Refused("only plain http and https addresses are fetched")
        secure = url.scheme == "https"
        host, port = url.hostname, url.port or (443 if secure else 80)
        found = [str(one[4][0]) for one in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        if url.netloc.lower() not in self._allowed and not all(map(is_public, found)):
            raise _Refused(
                f"it leads to a private address. If that is meant, add --allow-host {url.netloc}"
            )
        address = min(found, key=lambda one: ":" in one)  # IPv4 is the likelier to be routed.
        plain = socket.create_connection((address, port), SECONDS)
        if not secure:
            connection = http.client.HTTPConnection(host, port)
            connection.sock = plain
            return connection
        connection = http.client.HTTPSConnection(host, port, context=_tls())
        connection.sock = _tls().wrap_socket(plain, server_hostname=host)
        return connection

    def _body(self, response: http.client.HTTPResponse) -> bytes:
        content, deadline = bytearray(), time.monotonic() + 4 * SECONDS
        while chunk := response.read1(2**16):
            content += chunk
            self._bytes += len(chunk)
            if len(content) > MAX_FILE_BYTES or self._bytes > MAX_TOTAL_BYTES:
                raise _Refused(
                    f"the limit is {MAX_FILE_BYTES >> 20} MiB a file, "
                    f"and {MAX_TOTAL_BYTES >> 20} MiB at a time"
                )
            if time.monotonic() > deadline:
                raise _Refused(f"it took more than {4 * SECONDS} s")
        if response.length:
            raise _Refused("the answer was cut short")
        return bytes(content)


def _type_of(response: http.client.HTTPResponse, path: str) -> str:
    declared = response.headers.get_content_type()
    if "javascript" in declared:
        return SCRIPT
    trusted = declared in CODE or (declared in _KNOWN_TYPES and media_type(path) not in CODE)
    return declared if trusted else media_type(path)
