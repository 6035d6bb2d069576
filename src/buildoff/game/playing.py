"""Plays a game in the sealed browser, from a script of inputs, and reports what happened."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.resources import files
from typing import TYPE_CHECKING, Literal
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, Field, ValidationError

from buildoff.game.bundle import Bundle
from buildoff.game.serving import COPIES, HEIGHT, WIDTH, serve
from buildoff.tools import Arguments

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page, Route

ORIGIN, BASE = "https://game.invalid", "/play/"
SPARE_SECONDS = 60
"""For loading and for slow frames, beyond what the script itself waits."""
MAX_MESSAGES = 20
_REPORT = "() => ({ ...window.__buildoff, text: (document.body?.innerText ?? '').slice(0, 20000) })"


class Step(Arguments):
    action: Literal["press", "click", "move", "wait", "screenshot"]
    keys: list[str] = Field(
        [], max_length=6, description='For press: held together, such as ["KeyW", "Space"].'
    )
    x: int = Field(WIDTH // 2, ge=0, lt=WIDTH, description="For click and move.")
    y: int = Field(HEIGHT // 2, ge=0, lt=HEIGHT)
    ms: int = Field(100, ge=0, le=10_000, description="How long to hold, or to wait.")


class Probe(BaseModel):
    """What `probe.js` saw. The game could have changed it, so it is read like any input."""

    surface: Literal["webgl", "canvas"] | None = None
    blocked: list[str] = Field([], max_length=200)
    lost_scripts: list[str] = Field([], max_length=200, alias="lostScripts")
    text: str = Field("", max_length=20_000)


@dataclass
class Playthrough:
    finished: bool = False
    """False if the game hung, crashed or left its page."""
    timed_out: bool = False
    errors: list[str] = field(default_factory=list)
    threw_while_loading: bool = False
    outside: set[str] = field(default_factory=set)
    """URLs on other hosts that it asked for in vain."""
    pictures: list[tuple[float, bytes]] = field(default_factory=list)
    """JPEGs, each with the time when it was taken."""
    probe: Probe = field(default_factory=Probe)

    def note(self, message: str) -> None:
        line = "".join(filter(str.isprintable, " ".join(message[:500].split())))
        line = line.replace(ORIGIN + BASE, "")
        if len(self.errors) < MAX_MESSAGES and line not in self.errors:
            self.errors.append(line)


async def play(browser: "Browser", bundle: Bundle, steps: Sequence[Step]) -> Playthrough:
    from playwright.async_api import Error

    seen = Playthrough()
    context = await browser.new_context(
        viewport={"width": WIDTH, "height": HEIGHT}, service_workers="block", accept_downloads=False
    )
    try:
        await context.route("**/*", lambda route: _answer(route, bundle, seen))
        await context.add_init_script((files("buildoff.game") / "probe.js").read_text())
        async with asyncio.timeout(SPARE_SECONDS + sum(step.ms for step in steps) / 1000):
            await _play(await context.new_page(), steps, seen)
    except TimeoutError:
        seen.timed_out = True
        seen.note("The game stopped answering.")
    except (Error, ValidationError) as error:
        seen.note(str(error))
    finally:
        with suppress(Error):
            await context.close()
    return seen


async def _answer(route: "Route", bundle: Bundle, seen: Playthrough) -> None:
    """Every request ends here, and none goes to a network."""
    from playwright.async_api import Error

    url = route.request.url
    with suppress(Error):  # The page may have closed meanwhile.
        if not url.startswith(ORIGIN + BASE):
            return await route.abort("aborted")
        parts = urlsplit(url)
        path = unquote(parts.path).removeprefix(BASE)
        reply = serve(bundle, BASE, [ORIGIN], path, parts.query)
        if reply.status == 404 and path.startswith(COPIES) and len(seen.outside) < 200:
            seen.outside.add(bundle.manifest.url_of(url.removeprefix(ORIGIN + BASE + COPIES)))
        elif reply.status == 404:
            seen.note(f"The game has no file {path}.")  # The console would not say which.
        await route.fulfill(status=reply.status, headers=reply.headers, body=reply.body)
    return None


async def _play(page: "Page", steps: Sequence[Step], seen: Playthrough) -> None:
    thrown: list[str] = []

    def threw(error: Exception) -> None:
        thrown[:] = [getattr(error, "stack", None) or str(error)]
        seen.note(thrown[0])

    page.set_default_timeout(0)
    page.on("pageerror", threw)
    page.on("console", lambda line: seen.note(line.text) if line.type == "error" else None)
    await page.goto(ORIGIN + BASE)
    await page.evaluate("new Promise((done) => setTimeout(done, 300))")
    seen.threw_while_loading = bool(thrown)
    for step in steps:
        await _take(page, step, seen)
    seen.probe = Probe.model_validate(await page.evaluate(_REPORT))
    blocked = (url for url in seen.probe.blocked if url.startswith(("http://", "https://")))
    seen.outside |= {u for u in blocked if u.isprintable() and len(u) < 2_000 and ORIGIN not in u}
    seen.finished = True


async def _take(page: "Page", step: Step, seen: Playthrough) -> None:
    if step.action == "screenshot":
        seen.pictures.append((time.monotonic(), await page.screenshot(type="jpeg", quality=80)))
    elif step.action == "click":
        await page.mouse.click(step.x, step.y, delay=step.ms)
    elif step.action == "move":
        await page.mouse.move(step.x, step.y, steps=5)
    else:
        keys = step.keys if step.action == "press" else []
        for key in keys:
            await page.keyboard.down(key)
        await asyncio.sleep(step.ms / 1000)
        for key in keys:
            await page.keyboard.up(key)
