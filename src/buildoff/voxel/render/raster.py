"""Finds which face, and which part of it, covers each pixel.

Seen by an orthographic camera, all faces of one axis are the same parallelogram. Each is drawn
as a stamp: a list of pixel offsets, worked out once for each position within a pixel.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from buildoff.voxel.render.camera import Floats, mix
from buildoff.voxel.render.faces import ACROSS, Faces, Indices

Keys = NDArray[np.uint32]
Stamp = tuple[Indices, Keys]
"""Pixel offsets, and the texel that each shows."""

TILE = 8
MIN_BATCH = 9_000
MAX_BATCHES = 10


@dataclass(frozen=True)
class Canvas:
    camera: Floats
    scale: float
    """Pixels to a block."""
    shift: Floats
    """(2, 1): the pixel where the build's corner falls."""
    side: int
    """In pixels, a multiple of `TILE`. Every face must fall inside."""

    def project(self, points: Floats) -> Floats:
        return mix(self.camera[:2] * np.float32(self.scale), points) + self.shift


def rasterize(faces: Faces, canvas: Canvas, texels: int = 1) -> Keys:
    """(side, side): `(block * 3 + axis) * texels**2 + texel`.

    The background is the block after the last.
    """
    count, stride = len(faces.cells), 3 * texels**2
    keys = np.full((canvas.side, canvas.side), count * stride, np.uint32)
    phases = 4 if canvas.scale < 8 else 2 if canvas.scale < 64 else 1
    stamps = [_stamps(canvas, axis, phases, texels) for axis in range(3)]
    batch = max(MIN_BATCH, -(-count // MAX_BATCHES))
    for start in range(0, count, batch):
        fine = (canvas.project(faces.centres[:, start : start + batch]) * phases).astype(np.int32)
        x, y = fine // phases
        open_axes = faces.open_axes[start : start + batch]
        if start:
            hidden = _hidden(keys < count * stride, canvas.scale)
            open_axes = open_axes * ~hidden.take(y // TILE * len(hidden) + x // TILE)
        for axis in range(3):
            drawn = np.flatnonzero(open_axes & 1 << axis > 0)
            across, down = fine.take(drawn, axis=1) & phases - 1
            pixels = y.take(drawn) * canvas.side + x.take(drawn)
            firsts = (drawn + start) * stride + axis * texels**2
            _print(keys, stamps[axis], (down * phases + across).astype(np.uint8), pixels, firsts)
    return keys


def _print(
    keys: Keys, stamps: list[Stamp], chosen: NDArray[np.uint8], pixels: Indices, firsts: Indices
) -> None:
    """Prints each face's chosen stamp at its pixel. The lowest key is the nearest, and stays."""
    order = chosen.argsort(kind="stable")
    places, lowest = pixels.take(order).astype(np.intp), firsts.take(order).astype(np.uint32)
    ends = np.bincount(chosen, minlength=len(stamps)).cumsum().tolist()
    for (offsets, texels), begin, end in zip(stamps, [0, *ends], ends, strict=False):
        where, what = places[begin:end, None] + offsets, lowest[begin:end, None] + texels
        np.minimum.at(keys.reshape(-1), where.ravel(), what.ravel())


def _hidden(covered: NDArray[np.bool_], scale: float) -> NDArray[np.bool_]:
    """The tiles where a block would fall wholly behind what is already drawn."""
    tiles = len(covered) // TILE
    rows = np.bitwise_and.reduce(covered.view(np.uint64).reshape(tiles, TILE, tiles), axis=1)
    full: NDArray[np.bool_] = rows == 0x0101010101010101
    for _ in range(int(0.87 * scale + 1) // TILE + 1):
        for grid in (full, full.T):
            grid[1:] &= grid[:-1].copy()
            grid[:-1] &= grid[1:].copy()
    return full


def _stamps(canvas: Canvas, axis: int, phases: int, texels: int) -> list[Stamp]:
    """One stamp for each of the phases x phases positions of a block's centre in a pixel."""
    facing = np.sign(canvas.camera[2, axis])
    if not facing:
        return [(np.empty(0, np.intp), np.empty(0, np.uint32))] * phases**2
    edges = canvas.camera[:2].astype(float) * canvas.scale
    along = edges[:, ACROSS[axis]]
    middle, reach = edges[:, axis] * facing / 2 + 0.5, np.abs(along).sum(axis=1) / 2 + 1
    x, y = (
        np.arange(int(np.floor(m - r)), int(m + r) + 1) for m, r in zip(middle, reach, strict=True)
    )
    within = (np.arange(phases) + 0.5) / phases
    # (phase y, phase x, y, x): from the face's middle to each pixel's middle.
    dx = (x + 1 - middle[0] - within[:, None]).astype(np.float32)[None, :, None, :]
    dy = (y + 1 - middle[1] - within[:, None]).astype(np.float32)[:, None, :, None]
    # A stamp is as much too large as rounding to a phase can move it, so none leaves a gap.
    slack = 0.51 / phases
    inside = (abs(dx) <= reach[0] - 1 + slack) & (abs(dy) <= reach[1] - 1 + slack)
    texel = np.zeros(inside.shape, np.uint32)
    for row in np.linalg.inv(along).astype(np.float32):
        position = row[0] * dx + row[1] * dy
        inside &= abs(position) <= 0.5 + slack * abs(row).sum()
        texel = texel * texels + ((position + 0.5) * texels).clip(0, texels - 1).astype(np.uint32)
    offsets = (y[:, None] * canvas.side + x).ravel()
    masks, shown = inside.reshape(phases**2, -1), texel.reshape(phases**2, -1)
    return [(offsets[mask], part[mask]) for mask, part in zip(masks, shown, strict=True)]
