"""A headless browser for untrusted games. It can reach no host, not even this machine."""

import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from buildoff.errors import BadInput, needs_extra

if TYPE_CHECKING:
    from playwright.async_api import Browser

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_FLAGS = [
    # No name and no numeric address resolves, and WebRTC may not go round the resolver.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--enable-unsafe-swiftshader",
    "--js-flags=--max-old-space-size=2048",
]
_PASSED_ON = ("PATH", "HOME", "LANG", "TMPDIR", "TEMP", "SYSTEMROOT", "XDG_RUNTIME_DIR")


def find_chromium(chosen: str | None = None) -> str | None:
    return next(filter(None, map(shutil.which, [chosen] if chosen else _PROGRAMS)), None)


def has_browser(chosen: str | None = None) -> bool:
    return find_spec("playwright") is not None and find_chromium(chosen) is not None


def require_browser(chosen: str | None, purpose: str) -> str:
    with needs_extra("games", purpose):
        import playwright  # noqa: F401
    if program := find_chromium(chosen):
        return program
    raise BadInput(
        f"{purpose} needs Chromium or Chrome. Install one, or set BUILDOFF_CHROMIUM to its path.",
        code="no_browser",
    )


@asynccontextmanager
async def sealed_browser(chosen: str | None = None) -> AsyncIterator["Browser"]:
    program = require_browser(chosen, "Opening a game")
    from playwright.async_api import Error, async_playwright

    async with async_playwright() as playwright:
        try:
            browser = await playwright.chromium.launch(
                executable_path=program,
                args=_FLAGS,
                env={name: os.environ[name] for name in _PASSED_ON if name in os.environ},
                # Playwright turns Chromium's own sandbox off unless asked. Root cannot have it.
                chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            )
            async with browser:
                yield browser
        except Error as error:
            problem = error.message.partition("\n")[0]
            raise BadInput(f"{program} failed: {problem}", code="no_browser", status=503) from None
