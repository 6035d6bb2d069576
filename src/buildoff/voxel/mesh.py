"""The surface of a build, as rectangles. Faces between two blocks are left out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from buildoff.errors import BadInput
from buildoff.voxel.build import Cells

Ints = NDArray[np.intp]
MAX_FACES = 8_000_000


@dataclass(frozen=True)
class Quads:
    corners: NDArray[np.int16]
    """(quads, 4, 3): anticlockwise when seen from outside."""
    normals: NDArray[np.int8]
    """(quads, 3)"""
    numbers: Cells
    """(quads,): the cell value of the blocks behind each."""


def surface(cells: Cells, *, merge: bool) -> Quads:
    """Merging joins neighbours of one colour; without it, quads meet only corner to corner."""
    filled = np.pad(cells > 0, 1)
    sides, count = [], 0
    for axis in range(3):
        for sign in (1, -1):
            exposed = _exposed(filled, axis, sign)
            if (count := count + int(np.count_nonzero(exposed))) > MAX_FACES:
                raise BadInput(
                    f"The build has more than {MAX_FACES:,} visible faces, too many for a mesh. "
                    "Save it as .vox or .schem.",
                    code="too_large",
                    status=413,
                )
            sides.append((axis, sign, np.flatnonzero(exposed)))
    parts = [_side(cells, axis, sign, found, merge) for axis, sign, found in sides]
    return Quads(
        np.concatenate([part.corners for part in parts]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.numbers for part in parts]),
    )


def rectangles(points: Ints, numbers: Cells) -> tuple[Ints, Ints, Cells]:
    """Joins cells of one number within each plane: runs first, then equal runs in adjacent rows.

    `points` is (3, cells): plane, row and column, sorted in that order. Returns each rectangle's
    low corner, high corner (exclusive) and number.
    """
    first, last = _stretches([points[0], points[1], numbers], points[2])
    low, ends, numbers = points[:, first], points[2, last] + 1, numbers[first]
    order = np.lexsort((low[1], low[2], low[0]))
    low, ends, numbers = low[:, order], ends[order], numbers[order]
    first, last = _stretches([low[0], low[2], ends, numbers], low[1])
    high = np.array([low[0, first] + 1, low[1, last] + 1, ends[first]])
    return low[:, first], high, numbers[first]


def _stretches(same: list[Ints | Cells], counting: Ints) -> tuple[Ints, Ints]:
    """The first and last index of each stretch where `counting` rises by one and `same` stays."""
    breaks = np.ones(len(counting) + 1, bool)
    breaks[1:-1] = np.diff(counting) != 1
    for values in same:
        breaks[1:-1] |= values[1:] != values[:-1]
    edges = np.flatnonzero(breaks)
    return edges[:-1], edges[1:] - 1


def _exposed(padded: NDArray[np.bool_], axis: int, sign: int) -> NDArray[np.bool_]:
    ahead = [slice(1, -1)] * 3
    ahead[axis] = slice(2, None) if sign > 0 else slice(-2)
    return padded[1:-1, 1:-1, 1:-1] > padded[tuple(ahead)]


def _side(cells: Cells, axis: int, sign: int, found: Ints, merge: bool) -> Quads:
    low = np.array(np.unravel_index(found, np.maximum(cells.shape, 1)))
    numbers, high = cells[tuple(low)], low + 1
    if merge:
        # Either way along the plane may give fewer rectangles.
        ways = [[axis, (axis + step) % 3, (axis - step) % 3] for step in (1, 2)]
        low, high, numbers = min(
            (_merged(low, numbers, way) for way in ways), key=lambda merged: len(merged[2])
        )
    u, v = (axis + sign) % 3, (axis - sign) % 3
    corners = np.empty((len(numbers), 4, 3), np.int16)
    corners[:, :, axis] = (high if sign > 0 else low)[axis, :, None]
    corners[:, :, u] = np.stack([low[u], high[u], high[u], low[u]], axis=1)
    corners[:, :, v] = np.stack([low[v], low[v], high[v], high[v]], axis=1)
    normals = np.zeros((len(numbers), 3), np.int8)
    normals[:, axis] = sign
    return Quads(corners, normals, numbers)


def _merged(points: Ints, numbers: Cells, axes: list[int]) -> tuple[Ints, Ints, Cells]:
    turned, back = points[axes], np.argsort(axes)
    order = np.lexsort(turned[::-1].astype(np.uint16))
    low, high, numbers = rectangles(turned[:, order], numbers[order])
    return low[back], high[back], numbers
