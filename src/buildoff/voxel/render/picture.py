"""One view of a build."""

import io
import math

import numpy as np
from PIL import Image

from buildoff.errors import BadInput
from buildoff.voxel.build import Build
from buildoff.voxel.render.camera import Frame, basis, fit
from buildoff.voxel.render.faces import Solid
from buildoff.voxel.render.light import Lighting, Shadows
from buildoff.voxel.render.raster import TILE, Canvas, rasterize

Color = tuple[int, int, int]

MAX_SIZE = 2048
SIZE, YAW, PITCH = 512, 35, 28
FILL = 0.92
"""The share of the picture's side that the build takes."""
SAMPLES = 2
"""To a pixel, each way."""
MAX_TEXELS = 96
SUN_YAW, SUN_PITCH = -58, 50
"""The sun keeps to the camera's left, so every view has a lit side and a shaded one."""


def render_png(
    build: Build,
    *,
    size: int = SIZE,
    yaw: float = YAW,
    pitch: float = PITCH,
    background: Color | None = None,
) -> bytes:
    """`render_image`, as a PNG file."""
    file = io.BytesIO()
    image = render_image(build, size=size, yaw=yaw, pitch=pitch, background=background)
    image.save(file, "PNG", compress_level=2)
    return file.getvalue()


def render_image(
    build: Build,
    *,
    size: int = SIZE,
    yaw: float = YAW,
    pitch: float = PITCH,
    background: Color | None = None,
    frame: Frame | None = None,
) -> Image.Image:
    """A square picture: RGB on a background, or RGBA without one.

    Angles are in degrees. Yaw 0 looks from +z and yaw 90 from +x; pitch 90 looks straight down.
    The build fills the picture, unless a `frame` that holds it is given.
    """
    check_view(size, yaw, pitch, MAX_SIZE)
    drawn = build.cells.any()
    image = _draw(build, size, yaw, pitch, frame) if drawn else Image.new("RGBA", (size, size))
    if background is None:
        return image
    backdrop = Image.new("RGB", image.size, background)
    backdrop.paste(image, mask=image)
    return backdrop


def check_view(size: int, yaw: float, pitch: float, max_size: int) -> None:
    if not 1 <= size <= max_size:
        raise BadInput(f"A picture cannot be {size} pixels wide. Use 1 to {max_size}.")
    if not (math.isfinite(yaw) and math.isfinite(pitch)):
        raise BadInput(f"Yaw {yaw} and pitch {pitch} give no view. Use numbers of degrees.")


def _draw(build: Build, size: int, yaw: float, pitch: float, frame: Frame | None) -> Image.Image:
    solid, camera = Solid(build.cells), basis(yaw, pitch)
    faces = solid.facing(camera[2])
    origin = np.array(build.origin if frame else (0, 0, 0), np.float32)
    frame = frame or fit(faces.centres, [camera])
    wide = size * SAMPLES
    scale = wide * FILL / frame.side
    shift = wide / 2 + TILE / 2 - (camera[:2] @ (frame.pivot - origin) + frame.centre) * scale
    canvas = Canvas(camera, scale, shift[:, None], -(-wide // TILE) * TILE + TILE)
    texels = min(max(round(scale / SAMPLES), 1), MAX_TEXELS)
    keys = rasterize(faces, canvas, texels).ravel()

    seen = np.zeros((len(faces.cells) + 1, 3), bool)
    seen.reshape(-1)[keys[np.append(keys[1:] != keys[:-1], True)] // texels**2] = True
    sun = basis(yaw + SUN_YAW, SUN_PITCH)
    shadows = Shadows(solid, sun, max(scale / SAMPLES * 0.75, 2.5))
    lighting = Lighting(build, solid, camera, shadows, texels)
    colors = np.zeros((len(seen), 3, texels**2), "<u4")
    for axis in range(3):
        if len(chosen := np.flatnonzero(seen[:-1, axis])):
            colors[chosen, axis] = lighting.paint(faces, chosen, axis)

    samples = Image.frombytes("RGBa", (canvas.side, canvas.side), colors.take(keys).data)
    start = TILE // 2
    return samples.reduce(SAMPLES, (start, start, start + wide, start + wide)).convert("RGBA")
