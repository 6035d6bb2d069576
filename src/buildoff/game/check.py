"""The build check: does a game load and draw? It is a diagnostic, and never a score."""

import io
import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from buildoff.game.bundle import PAGE, Bundle
from buildoff.game.playing import Playthrough, Step, play
from buildoff.game.submissions import Status

if TYPE_CHECKING:
    from playwright.async_api import Browser

CLIP_SIZE = 640, 360
LEAST_CONTRAST = 12
MAX_PICTURE_PIXELS = 40_000_000
_SHOT = Step(action="screenshot")
_MOVES = (["ArrowUp", "KeyW"], ["ArrowRight", "KeyD"], ["ArrowUp", "KeyW"], ["ArrowLeft", "KeyA"])
# The usual ways past a title screen, and then the usual ways to move.
SCRIPT = (
    Step(action="wait", ms=500),
    _SHOT,
    Step(action="click", ms=30),
    Step(action="press", keys=["Enter"], ms=30),
    Step(action="press", keys=["Space"], ms=30),
    *(s for keys in _MOVES for s in [Step(action="press", keys=keys, ms=120), _SHOT] * 2),
)


class BuildCheck(BaseModel):
    status: Status = "not checked"
    surface: Literal["webgl", "canvas", "dom"] | None = None
    reason: str | None = None
    errors: list[str] = []


@dataclass(frozen=True)
class Checked:
    check: BuildCheck
    screenshots: list[bytes] = field(default_factory=list)
    clip: bytes | None = None
    outside: set[str] = field(default_factory=set)
    text: str = ""


EMPTY = BuildCheck(status="fail", reason="It has no page, or an empty one.")


async def check_build(browser: "Browser", bundle: Bundle) -> Checked:
    seen = await play(browser, bundle, SCRIPT)
    pictures = [picture for _, picture in seen.pictures]
    check = _verdict(seen, flaw_in(bundle), draws=not all(map(_is_blank, pictures)))
    screenshots = list(dict.fromkeys(pictures[::4]))
    clip = _clip(seen.pictures) if check.status == "pass" and len(set(pictures)) > 1 else None
    return Checked(check, screenshots, clip, seen.outside, seen.probe.text)


def flaw_in(bundle: Bundle) -> str | None:
    """What a model leaves when it refuses or is cut off. A browser shows both without an error."""
    digest = bundle.manifest.find(PAGE)
    page = bundle.text(digest).lower() if digest else ""
    if not re.search("<[a-z]", page):
        return "Its page is plain text."
    if page.rfind("<script") > page.rfind("</script"):
        return "Its page is cut off inside a script."
    return None


def _verdict(seen: Playthrough, flaw: str | None, draws: bool) -> BuildCheck:
    reason = None
    if not seen.finished:
        reason = "It stopped answering." if seen.timed_out else "It crashed."
    elif not draws:
        reason = "It draws nothing."
    # A page whose script is dead still shows its title and its buttons.
    elif not seen.probe.surface and seen.probe.lost_scripts:
        reason = "A script did not load."
    elif not seen.probe.surface and seen.threw_while_loading:
        reason = "A script failed while loading."
    elif not seen.probe.surface:
        reason = flaw
    return BuildCheck(
        status="timeout" if seen.timed_out else "fail" if reason else "pass",
        surface=None if reason else seen.probe.surface or "dom",
        reason=reason,
        errors=seen.errors,
    )


def _is_blank(picture: bytes) -> bool:
    from PIL import Image

    bands = Image.open(io.BytesIO(picture)).convert("RGB").split()
    levels = ([level for level, count in enumerate(band.histogram()) if count] for band in bands)
    return all(used[-1] - used[0] < LEAST_CONTRAST for used in levels)


def _clip(pictures: list[tuple[float, bytes]]) -> bytes:
    """An animated WebP at the pace of the play, which needs no video encoder."""
    from PIL import Image

    first, *rest = (Image.open(io.BytesIO(jpeg)).resize(CLIP_SIZE) for _, jpeg in pictures)
    gaps = [round(1000 * (after - before)) for (before, _), (after, _) in pairwise(pictures)]
    clip = io.BytesIO()
    first.save(clip, "WEBP", save_all=True, append_images=rest, duration=[*gaps, 500], quality=70)
    return clip.getvalue()


def as_screenshot(picture: bytes) -> bytes | None:
    """Somebody else's picture as a JPEG of our own making, or None if it cannot be read."""
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(picture), formats=["PNG", "JPEG", "WEBP"])
        if image.width * image.height > MAX_PICTURE_PIXELS:
            return None
        image.thumbnail((1280, 1280))
        encoded = io.BytesIO()
        image.convert("RGB").save(encoded, "JPEG", quality=80)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return encoded.getvalue()
