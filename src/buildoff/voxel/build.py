"""A voxel build, as every part of the product passes it around."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Point = tuple[int, int, int]
Cells = NDArray[np.unsignedinteger[Any]]


@dataclass(frozen=True, eq=False)
class Build:
    """Blocks cropped to their bounding box. Right-handed, with y up."""

    cells: Cells
    """(x, y, z): 0 is empty, and n has the colour `colors[n - 1]`."""
    colors: NDArray[np.uint8]
    """(colours, 3): red, green and blue."""
    origin: Point = (0, 0, 0)
    """Where `cells[0, 0, 0]` stands in the arena."""

    @property
    def blocks(self) -> int:
        return int(np.count_nonzero(self.cells))

    @property
    def size(self) -> Point:
        x, y, z = self.cells.shape
        return x, y, z


def crop(cells: Cells, colors: NDArray[np.uint8], origin: Point = (0, 0, 0)) -> Build:
    """A copy of the occupied part, with its used colours once each, in ascending order.

    Equal blocks therefore give equal arrays, whatever order they were placed in.
    """
    footprint = np.asarray(cells.any(axis=1))
    spans = [
        np.flatnonzero(used)
        for used in (footprint.any(axis=1), cells.any(axis=(0, 2)), footprint.any(axis=0))
    ]
    if not len(spans[0]):
        return Build(np.zeros((0, 0, 0), np.uint8), np.zeros((0, 3), np.uint8))
    box: Cells = cells[tuple(slice(span[0], span[-1] + 1) for span in spans)]
    used = np.zeros(len(colors) + 1, bool)
    for layer in box:  # By layer, since indexing widens each cell to 8 bytes.
        used[layer] = True
    kept, numbers = np.unique(colors[used[1:]], axis=0, return_inverse=True)
    renumber: Cells = np.zeros(len(used), np.min_scalar_type(len(kept)))
    renumber[1:][used[1:]] = numbers.ravel() + 1
    cropped = np.empty(box.shape, renumber.dtype)
    for x, layer in enumerate(box):
        cropped[x] = renumber[layer]
    x, y, z = (start + int(span[0]) for start, span in zip(origin, spans, strict=True))
    return Build(cropped, kept, (x, y, z))
