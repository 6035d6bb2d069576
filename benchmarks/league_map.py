"""The map at 1,000 lots in Chromium, and the league's routes behind it.

python benchmarks/league_map.py [--lots N] [--screenshot FILE]
"""

import argparse
import shutil
import statistics
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import httpx2
from playwright.sync_api import Page, sync_playwright
from sqlalchemy import update

from buildoff.arena.core import Arena
from buildoff.arena.entries import find_artifacts
from buildoff.arena.gallery import thumbnail
from buildoff.arena.runs import RunRequest
from buildoff.assembly import open_arena
from buildoff.demo.builders import BUILDERS
from buildoff.demo.cast import build, declare
from buildoff.league.lots import Founding, found_lot
from buildoff.store.tables import artifacts
from buildoff.web.server import listen, local_url, server_for

# Wheel events, one to a frame: a zoom in and out around a point that keeps moving.
SWEEP = """async (steps) => {
  const canvas = document.getElementById("map"), box = canvas.getBoundingClientRect(), gaps = [];
  let last = await new Promise(requestAnimationFrame);
  for (let step = 0; step < steps; step++) {
    const clientX = box.x + box.width * (0.5 + 0.4 * Math.sin(step / 9));
    const clientY = box.y + box.height * (0.5 + 0.4 * Math.cos(step / 13));
    const deltaY = step % 20 < 10 ? -8 : 8;
    canvas.dispatchEvent(new WheelEvent("wheel", { clientX, clientY, deltaY, cancelable: true }));
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  return gaps;
}"""
CUBE = [("fill", {"from": [0, 0, 0], "to": [1, 1, 1], "color": "red"}), ("finish", {})]


def fill(arena: Arena, lots: int) -> None:
    """Every lot is held and every tenth contested. To save time, the demo's 20 scenes are built
    once, and their pictures then stand in for all the other builds'."""
    systems = [declare(arena, builder, "open") for builder in BUILDERS]
    for builder, system in zip(BUILDERS, systems, strict=True):
        for scene in builder.scenes:
            build(arena, system, RunRequest(task=scene), builder.calls(scene, 1))
    with arena.db.read() as tx:
        scenes = find_artifacts(tx)
    pictures = [arena.blobs.put(thumbnail(arena, scene)) for scene in scenes]
    for number in range(lots):
        lot = found_lot(arena, Founding(prompt=f"Brief number {number + 1}"))
        for place in range(2 if number % 10 == 5 else 1):
            build(arena, systems[(number + place) % len(systems)], RunRequest(lot=lot.id), CUBE)
    with arena.db.write() as tx:
        for artifact in find_artifacts(tx, artifacts.c.thumbnail.is_(None)):
            this = update(artifacts).where(artifacts.c.id == artifact.id)
            tx.execute(this.values(thumbnail=arena.rng.choice(pictures)))


def time_routes(url: str) -> None:
    with httpx2.Client(base_url=url, timeout=120) as client:
        for path in ("/api/v1/lots", "/lots/lot-6", "/boards/buildscape"):
            print(f"GET {path}: {median_ms(lambda path=path: client.get(path))}")
        ballots = "/api/v1/boards/buildscape/ballots"

        def vote() -> httpx2.Response:
            ballot = client.post(ballots).json()["id"]
            return client.post(f"/api/v1/ballots/{ballot}/vote", json={"choice": "tie"})

        print(f"A ballot and its vote: {median_ms(vote)}")


def median_ms(request: Callable[[], httpx2.Response]) -> str:
    times = []
    for _ in range(9):
        started = time.perf_counter()
        request().raise_for_status()
        times.append(time.perf_counter() - started)
    return f"{statistics.median(times) * 1000:.0f} ms"


def time_view(page: Page, name: str, show: Callable[[], object]) -> None:
    asked, started = [], time.perf_counter()
    page.on("request", lambda sent: ".webp" in sent.url and asked.append(sent.url))
    show()
    page.wait_for_timeout(400)
    page.wait_for_selector("#map[aria-busy=false]", timeout=600_000)
    loaded = f"{len(asked):,} pictures in {time.perf_counter() - started:.1f} s"
    meter = page.context.new_cdp_session(page)
    meter.send("Performance.enable", {"timeDomain": "threadTicks"})
    gaps = sorted(page.evaluate(SWEEP, 200))
    spent = {one["name"]: one["value"] for one in meter.send("Performance.getMetrics")["metrics"]}
    meter.detach()
    print(
        f"{name}: {loaded}; {spent['TaskDuration'] * 1000 / len(gaps):.1f} ms of the page's CPU a "
        f"frame; frames {gaps[100]:.0f} ms apart, and {gaps[190]:.0f} ms at p95"
    )


def time_map(url: str, screenshot: Path | None) -> None:
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        time_view(page, "The opening view", lambda: page.goto(f"{url}/buildscape"))
        time_view(page, "The whole map", lambda: page.click("#zoom-all"))
        if screenshot:
            page.screenshot(path=screenshot)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lots", type=int, default=1_000)
    parser.add_argument("--screenshot", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, open_arena(Path(folder)) as arena:
        arena.db.stop_syncing()
        fill(arena, options.lots)
        listener, server = listen("127.0.0.1", 0), server_for(arena, jobs=False)
        threading.Thread(target=server.run, args=[[listener]], daemon=True).start()
        time_routes(local_url(listener))
        time_map(local_url(listener), options.screenshot)
