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
    """Nearest first. A ray meets equal cubes in the order of their centres' depth."""

    cells: Indices
    """Each face's block, as an index into `Solid.filled`."""
    axes: NDArray[np.uint8]
    """The axis that each face is at right angles to."""
    centres: Floats
    """(3, faces): the centre of each face's block."""


class Solid:
    """Which cells are filled, flat and with an empty border, so a neighbour is one step away."""

    def __init__(self, cells: Cells) -> None:
        padded = np.zeros([side + 2 for side in cells.shape], bool)
        np.not_equal(cells, 0, out=padded[1:-1, 1:-1, 1:-1])
        self.filled = padded.ravel()
        self.steps = padded.strides

    def facing(self, toward: Floats) -> Faces:
        found = [self._exposed(int(np.sign(toward[axis])) * self.steps[axis]) for axis in range(3)]
        cells = np.concatenate(found)
        axes = np.repeat(np.arange(3, dtype=np.uint8), [len(part) for part in found])
        centres = self._centres(cells)
        depth = mix(toward, centres)
        # NumPy sorts 16-bit keys in linear time.
        rank = (depth.max() - depth) * np.float32(65_000 / (np.ptp(depth) + 1))
        order = rank.astype(np.uint16).argsort(kind="stable")
        return Faces(cells.take(order), axes.take(order), centres.take(order, axis=1))

    def _exposed(self, step: int) -> Indices:
        if step > 0:
            return np.flatnonzero(self.filled[:-step] > self.filled[step:])
        if step < 0:
            return np.flatnonzero(self.filled[-step:] > self.filled[:step]) - step
        return np.empty(0, np.intp)

    def _centres(self, cells: Indices) -> Floats:
        centres = np.empty((3, len(cells)), np.float32)
        rest = cells.astype(np.uint32)
        for axis, step in enumerate(self.steps):
            centres[axis] = whole = rest // step
            rest -= whole * step
        centres -= 0.5
        return centres
