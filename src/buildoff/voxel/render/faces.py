"""The faces of a build that turn toward a camera."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from buildoff.voxel.build import Cells
from buildoff.voxel.render.camera import Floats, mix

Indices = NDArray[np.intp]
ACROSS = ((1, 2), (2, 0), (0, 1))
"""For each axis, the two axes that run along a face at right angles to it."""


@dataclass(frozen=True)
class Faces:
    """By block, nearest first: a ray meets equal cubes in the order of their centres' depth."""

    cells: Indices
    """Each block, as an index into `Solid.filled`."""
    open_axes: NDArray[np.uint8]
    """A bit for each axis on which the block's near face is uncovered."""
    centres: Floats
    """(3, blocks)"""


class Solid:
    """Which cells are filled, flat and with an empty border, so a neighbour is one step away."""

    def __init__(self, cells: Cells) -> None:
        padded = np.zeros([side + 2 for side in cells.shape], bool)
        np.not_equal(cells, 0, out=padded[1:-1, 1:-1, 1:-1])
        self.filled = padded.ravel()
        self.steps = padded.strides

    def facing(self, toward: Floats) -> Faces:
        open_axes = np.zeros(len(self.filled), np.uint8)
        inner = slice(self.steps[0], -self.steps[0])
        for axis in range(3):
            step = int(np.sign(toward[axis])) * self.steps[axis]
            ahead = self.filled[self.steps[0] + step : len(self.filled) - self.steps[0] + step]
            open_axes[inner] += (self.filled[inner] > ahead).view(np.uint8) * np.uint8(1 << axis)
        cells = np.flatnonzero(open_axes > 0)
        centres = self._centres(cells)
        depth = mix(toward, centres)
        # NumPy sorts 16-bit keys in linear time.
        rank = (depth.max() - depth) * np.float32(65_000 / (np.ptp(depth) + 1))
        order = rank.astype(np.uint16).argsort(kind="stable")
        cells = cells.take(order)
        return Faces(cells, open_axes.take(cells), centres.take(order, axis=1))

    def _centres(self, cells: Indices) -> Floats:
        centres = np.empty((3, len(cells)), np.float32)
        rest = cells.astype(np.uint32)
        for axis, step in enumerate(self.steps):
            centres[axis] = whole = rest // step
            rest -= whole * step
        centres -= 0.5
        return centres
