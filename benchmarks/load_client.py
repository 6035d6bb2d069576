"""A loopback HTTP client for `load.py` that costs far less than the server it measures."""

import asyncio
import json
import statistics
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 60


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    errors: int = 0
    seconds: float = 0.0
    cpu_seconds: list[float] = field(default_factory=list)
    """The server process's, for each stretch that was timed."""

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    @property
    def cpu_ms(self) -> float:
        return 1000 * sum(self.cpu_seconds) / len(self.latencies)

    def median_cpu_ms(self) -> float:
        return 1000 * statistics.median(self.cpu_seconds)

    def ms(self, quantile: float = 0.5) -> float:
        return 1000 * sorted(self.latencies)[round(quantile * (len(self.latencies) - 1))]

    @contextmanager
    def timing(self, pid: int) -> Iterator[None]:
        started, cpu = time.perf_counter(), _cpu_seconds(pid)
        yield
        self.seconds += time.perf_counter() - started
        self.cpu_seconds.append(_cpu_seconds(pid) - cpu)


def _cpu_seconds(pid: int) -> float:
    """From Linux's clock for the whole process, which is finer than /proc's ticks."""
    return time.clock_gettime((~pid << 3) | 2)


def listener_of(port: int) -> int:
    """The id of this process's child that was given the port."""
    children = Path("/proc/thread-self/children").read_text().split()
    lines = {int(pid): Path(f"/proc/{pid}/cmdline").read_text() for pid in children}
    return next(pid for pid, line in lines.items() if line.endswith(f"\0{port}\0"))


class Client:
    """One keep-alive connection, with a cookie of its own.

    One that is `alone` also tallies the server's CPU time for each request.
    """

    def __init__(
        self, port: int, headers: dict[str, str] | None = None, *, alone: bool = False
    ) -> None:
        self._port = port
        self._pid = listener_of(port) if alone else None
        self._headers = {"host": "127.0.0.1", "content-type": "application/json", **(headers or {})}
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._used_at = 0.0

    async def ask(self, tally: Tally, method: str, path: str, body: Any = None) -> bytes:
        # The server closes a connection that has been idle for five seconds.
        if self._streams is None or time.perf_counter() - self._used_at > 3:
            self.close()
            self._streams = await asyncio.open_connection("127.0.0.1", self._port)
        with tally.timing(self._pid) if self._pid else nullcontext():
            return await self._exchange(tally, method, path, body)

    async def _exchange(self, tally: Tally, method: str, path: str, body: Any) -> bytes:
        reader, writer = self._streams
        content = b"" if body is None else json.dumps(body).encode()
        headers = {**self._headers, "content-length": len(content)}
        lines = [f"{method} {path} HTTP/1.1", *(f"{k}: {v}" for k, v in headers.items()), "", ""]
        started = time.perf_counter()
        writer.write("\r\n".join(lines).encode() + content)
        async with asyncio.timeout(TIMEOUT_SECONDS):
            status, *rest = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            received = dict(line.split(": ", 1) for line in rest)
            answer = await reader.readexactly(int(received["content-length"]))
        self._used_at = time.perf_counter()
        tally.latencies.append(self._used_at - started)
        tally.errors += not status.startswith("HTTP/1.1 200")
        if cookie := received.get("set-cookie"):
            self._headers["cookie"] = cookie.partition(";")[0]
        return answer

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()


async def together(
    tally: Tally, pid: int, clients: Sequence[Any], step: Callable[[Any, Tally], Awaitable[Any]]
) -> None:
    with tally.timing(pid):
        await asyncio.gather(*(step(client, tally) for client in clients))
