"""Looping GIF and WebP animations: a turntable, and the replay of a build being made."""

import io
import zlib
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image

from buildoff.errors import BadInput
from buildoff.voxel.build import Build, Cells
from buildoff.voxel.render.camera import Floats, Frame, basis, fit, mix
from buildoff.voxel.render.picture import PITCH, SIZE, YAW, Color, check_view, render_image

BACKGROUND = (240, 242, 245)
MAX_SIZE = 1024
TURN_FRAMES, TURN_FRAME_MS = 48, 80
MAX_REPLAY_FRAMES = 120
REPLAY_MS, LAST_FRAME_MS = 6000, 2000


def encode_turntable(
    build: Build,
    extension: str,
    *,
    size: int = SIZE,
    yaw: float = YAW,
    pitch: float = PITCH,
    background: Color = BACKGROUND,
) -> bytes:
    """One full turn. `extension` is .gif or .webp."""
    kind = _kind(extension)
    check_view(size, yaw, pitch, MAX_SIZE)
    yaws = [yaw + 360 * step / TURN_FRAMES for step in range(TURN_FRAMES)]
    cameras = [basis(each, pitch) for each in yaws]
    frame = _frame([_outermost(build, cameras)], cameras)
    draw = partial(render_image, build, size=size, pitch=pitch, background=background, frame=frame)
    return _save([draw(yaw=each) for each in yaws], [TURN_FRAME_MS] * TURN_FRAMES, kind)


def encode_replay(
    frames: Iterable[tuple[int, Build]],
    extension: str,
    *,
    size: int = SIZE,
    yaw: float = YAW,
    pitch: float = PITCH,
    background: Color = BACKGROUND,
) -> bytes:
    """The builds in order, from a camera that stands still and holds them all.

    A long replay is thinned evenly, and always ends on its last build.
    """
    kind = _kind(extension)
    check_view(size, yaw, pitch, MAX_SIZE)
    cameras = [basis(yaw, pitch)]
    stills = _thinned((build for _, build in frames), cameras)
    if not stills:
        raise BadInput("There is nothing to replay: the run has no steps.")
    frame = _frame([still.outermost for still in stills], cameras)
    draw = partial(
        render_image, size=size, yaw=yaw, pitch=pitch, background=background, frame=frame
    )
    each = min(REPLAY_MS // len(stills), 400) // 10 * 10  # GIF counts hundredths of a second.
    durations = [each] * (len(stills) - 1) + [LAST_FRAME_MS]
    return _save([draw(still.unpack()) for still in stills], durations, kind)


class _Still:
    """A build kept deflated until the framing is known: a 256 cube takes 16 MiB otherwise."""

    def __init__(self, build: Build, cameras: list[Floats]) -> None:
        self.outermost = _outermost(build, cameras)
        self._packed, self._size = zlib.compress(build.cells.tobytes(), 1), build.size
        self._rest = Build(np.empty(0, build.cells.dtype), build.colors, build.origin)

    def unpack(self) -> Build:
        cells: Cells = np.frombuffer(zlib.decompress(self._packed), self._rest.cells.dtype)
        return replace(self._rest, cells=cells.reshape(self._size))


def _thinned(builds: Iterable[Build], cameras: list[Floats]) -> list[_Still]:
    stills: list[_Still] = []
    stride, skipped = 1, None
    for position, build in enumerate(builds):
        if len(stills) == MAX_REPLAY_FRAMES:
            stills, stride = stills[::2], stride * 2
        skipped = build if position % stride else None
        if skipped is None:
            stills.append(_Still(build, cameras))
    return stills if skipped is None else [*stills, _Still(skipped, cameras)]


def _outermost(build: Build, cameras: list[Floats]) -> Floats:
    """(3, blocks): the centres, in the arena, of the blocks that reach farthest in each view."""
    filled = build.cells > 0
    x, z = np.nonzero(filled.any(axis=1))
    if not len(x):
        return np.empty((3, 0), np.float32)
    bottom, top = filled.argmax(axis=1), build.size[1] - 1 - filled[:, ::-1].argmax(axis=1)
    ends = np.hstack([[x, bottom[x, z], z], [x, top[x, z], z]])
    centres: Floats = (ends + np.array(build.origin)[:, None] + 0.5).astype(np.float32)
    views = (mix(camera[:2], centres) for camera in cameras)
    return centres[:, [n for flat in views for n in (*flat.argmin(1), *flat.argmax(1))]]


def _frame(outermost: list[Floats], cameras: list[Floats]) -> Frame | None:
    centres = np.hstack(outermost)
    return fit(centres, cameras) if centres.size else None


def _kind(extension: str) -> str:
    kind = extension.upper().removeprefix(".")
    if kind not in ("GIF", "WEBP"):
        raise BadInput(f'An animation cannot be written as "{extension}". Use .gif or .webp.')
    return kind


def _save(images: list[Image.Image], durations: list[int], kind: str) -> bytes:
    if kind == "GIF":
        images = _with_one_palette(images)
    file = io.BytesIO()
    options = {"optimize": False} if kind == "GIF" else {"quality": 85, "method": 2}
    images[0].save(
        file, kind, save_all=True, append_images=images[1:], duration=durations, loop=0, **options
    )
    return file.getvalue()


def _with_one_palette(images: list[Image.Image]) -> list[Image.Image]:
    """A palette for each frame would make the colours flicker."""
    samples = np.vstack([np.asarray(image)[::4, ::4] for image in images])
    palette = Image.fromarray(samples).quantize(256, Image.Quantize.MEDIANCUT)
    return [image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images]
