"""A stopwatch for each interface: Python, the command, HTTP and a browser."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import httpx2
from playwright.sync_api import sync_playwright
from support.servers import serving_command

from buildoff.arena.core import Arena
from buildoff.assembly import open_arena

ENOUGH_SECONDS, REPEATS = 1.0, range(3, 21)
SETTLED = "!document.querySelector('[aria-busy=true], #booth canvas:not([data-ready])')"


@dataclass(frozen=True)
class Timing:
    what: str
    interface: str
    seconds: float
    flat: bool
    """The job is no larger at ten times the size."""


@dataclass
class Stopwatch:
    scale: int
    seed: int
    browser: Any
    size: str = ""
    timings: list[Timing] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.rng = Random(self.seed)

    def time(
        self,
        what: str,
        work: Callable[[], object],
        interface: str = "Python",
        *,
        flat: bool = False,
        once: bool = False,
    ) -> None:
        """The median of a second's repeats. Work that a repeat would spare is done `once`."""
        times: list[float] = []
        for count in range(1, REPEATS.stop):
            started = time.perf_counter()
            work()
            times.append(time.perf_counter() - started)
            if once or (count in REPEATS and sum(times) > ENOUGH_SECONDS):
                break
        self.timings.append(Timing(what, interface, median(times), flat))

    def command(self, line: str, folder: Path, *, what: str = "", **options: bool) -> None:
        """As a whole process, in `folder`, where any arena is in its usual place."""
        words = [sys.executable, "-m", "buildoff", *line.split()]

        def run() -> None:
            done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr

        self.time(what or line, run, "command", **options)

    @contextmanager
    def site(self, folder: Path) -> Iterator["Site"]:
        unlimited = {**os.environ, "BUILDOFF_RATE_LIMIT": "1000000/minute"}
        with (
            serving_command(
                "serve", cwd=folder, env=unlimited, stderr=subprocess.DEVNULL
            ) as served,
            httpx2.Client(base_url=served[0], timeout=600) as client,
            self.browser.new_context(base_url=served[0], reduced_motion="reduce") as context,
        ):
            yield Site(self, served[0], client, context.new_page())


@dataclass
class Site:
    watch: Stopwatch
    url: str
    client: httpx2.Client
    tab: Any

    def post(self, path: str, body: Any = None) -> Any:
        answer = self.client.post(f"/api/v1{path}", json=body)
        assert answer.is_success, answer.text
        return answer.json()

    def get(self, path: str, what: str = "", **options: bool) -> None:
        def ask() -> None:
            self.client.get(path).raise_for_status()

        self.watch.time(what or f"GET {path}", ask, "HTTP", **options)

    def page(self, path: str, what: str = "", **options: bool) -> None:
        """Until it has loaded, and drawn what it draws."""

        def load() -> None:
            assert self.tab.goto(path, timeout=600_000).ok, path
            while not self.tab.evaluate(SETTLED):
                time.sleep(0.005)

        self.watch.time(what or path, load, "browser", **options)

    def voting(self, board: str, answer: dict[str, Any]) -> None:
        def vote() -> None:
            self.post(f"/ballots/{self.post(f'/boards/{board}/ballots')['id']}/vote", answer)

        self.watch.time("a ballot and its vote", vote, "HTTP", flat=True)


@contextmanager
def filling(folder: Path) -> Iterator[Arena]:
    with open_arena(folder / "buildoff-data") as arena:
        arena.db.stop_syncing()
        yield arena


@contextmanager
def chromium() -> Iterator[Any]:
    path = os.environ.get("BUILDOFF_CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=path, args=flags)
