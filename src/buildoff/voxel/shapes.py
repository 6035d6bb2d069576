"""Which cells a shape covers, in integer arithmetic, so that every machine agrees.

A shape is found as rows of adjacent cells. It can then be counted, and refused, before its cells
are listed, and a hollow shape never costs its volume.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from buildoff.voxel.build import Point
from buildoff.voxel.grid import STRIDES, Keys, pack

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Rows:
    """Rows that do not overlap: the key of each one's first cell, and its length."""

    starts: Integers
    lengths: Integers
    stride: int = 1

    @property
    def count(self) -> int:
        return int(self.lengths.sum())

    def keys(self) -> Keys:
        before = self.lengths.cumsum() - self.lengths
        # Wrapping in 32 bits is harmless: the two terms wrap alike, and their sum is a key.
        firsts = (self.starts - before * self.stride).astype(np.int32)
        keys: Keys = firsts.repeat(self.lengths)
        keys += np.arange(self.count, dtype=np.int32) * self.stride
        return keys


def cells(points: Sequence[Point]) -> Rows:
    starts = np.array(sorted({x << 18 | y << 9 | z for x, y, z in points}))
    return Rows(starts, np.ones_like(starts))


def box(low: Point, high: Point, hollow: bool) -> Rows:
    x, y, z = _widths(low, high)
    margins = np.zeros((x, y), np.int64)
    return _rows(low, z, margins, _neighbours(margins, z) if hollow else None)


def ellipsoid(low: Point, high: Point, hollow: bool, layers: range) -> Rows:
    """The cells whose centres lie inside the ellipsoid that fits the box, at these y."""
    x, y, z = _widths(low, high)
    margins = _ellipsoid_margins(x, y, z)
    kept = np.s_[:, layers.start - low[1] : layers.stop - low[1]]
    around = _neighbours(margins, z)[kept] if hollow else None
    return _rows((low[0], layers.start, low[2]), z, margins[kept], around)


def cylinder(low: Point, high: Point, axis: int, taper: tuple[int, int], hollow: bool) -> Rows:
    """`taper` is how much narrower than the box it is at the low end and at the high end."""
    order = (axis, *(other for other in range(3) if other != axis))
    height, across, along = (_widths(low, high)[index] for index in order)
    steps = max(height - 1, 1)
    layer = np.arange(height)[:, None]
    narrower = (taper[0] * (steps - layer) + taper[1] * layer) // steps
    a, b = (np.maximum(width - narrower, 2 - width % 2) for width in (across, along))
    margins = _margins((a**2 - _offsets(across) ** 2) * b**2, a**2, along)
    around = _neighbours(margins, along, open_ends=True) if hollow else None
    return _rows(low, along, margins, around, order)


def line(points: Sequence[Point], thickness: tuple[int, int], size: Point) -> Rows:
    """A ball drawn at each step of a path, cut off at the arena's walls."""
    path = _path(np.array(points))
    steps = max(len(path) - 1, 1)
    widths = thickness[0] + _rounded((thickness[1] - thickness[0]) * np.arange(len(path)), steps)
    starts, stops = [], []
    for width in set(widths.tolist()):
        firsts, lengths = _ball(width)
        first = path[widths == width, None] + firsts
        stop = np.minimum(first[..., 2] + lengths, size[2])
        first[..., 2] = np.maximum(first[..., 2], 0)
        inside = ((first >= 0) & (first < size)).all(axis=2) & (stop > first[..., 2])
        starts.append(pack(first[inside]))
        stops.append(starts[-1] + (stop - first[..., 2])[inside])
    return _merged(np.concatenate(starts), np.concatenate(stops))


def _path(points: Integers) -> Integers:
    legs = [points[:1]]
    for start, end in pairwise(points):
        steps = int(np.abs(end - start).max())
        legs.append(start + _rounded(np.arange(1, steps + 1)[:, None] * (end - start), steps))
    return np.concatenate(legs)


def _rounded(numerators: Integers, denominator: int) -> Integers:
    """Halves round away from zero, so a mirrored line covers the mirrored cells."""
    rounded: Integers = (2 * np.abs(numerators) + denominator) // (2 * denominator)
    return rounded * np.sign(numerators)


@cache
def _ball(width: int) -> tuple[Integers, Integers]:
    """The first cell of each row, from the ball's middle, and the row's length."""
    margins = _ellipsoid_margins(width, width, width)
    x, y = np.nonzero(2 * margins < width)
    return np.stack([x, y, margins[x, y]], axis=1) - (width - 1) // 2, width - 2 * margins[x, y]


def _merged(starts: NDArray[np.integer], stops: Integers) -> Rows:
    order = starts.argsort()
    first, reach = starts[order].astype(np.int64), np.maximum.accumulate(stops[order])
    first[1:] = np.maximum(first[1:], reach[:-1])
    return Rows(first, reach - first)


def _widths(low: Point, high: Point) -> Point:
    return high[0] - low[0] + 1, high[1] - low[1] + 1, high[2] - low[2] + 1


def _offsets(width: int) -> Integers:
    """Twice each cell's distance from the middle."""
    return 2 * np.arange(width) - (width - 1)


def _ellipsoid_margins(x: int, y: int, z: int) -> Integers:
    room = (x * y) ** 2 - (_offsets(x)[:, None] * y) ** 2 - (_offsets(y) * x) ** 2
    return _margins(room * z**2, (x * y) ** 2, z)


def _margins(room: Integers, scale: Integers | int, width: int) -> Integers:
    """The cells to leave out at each end of a row, which keeps `offset**2 * scale < room`."""
    squares = np.arange(width) ** 2
    reach = np.searchsorted(squares, (room - 1) // scale, side="right") - 1
    return (width - reach) // 2


def _neighbours(margins: Integers, width: int, open_ends: bool = False) -> Integers:
    """The margins of the cells that have all 26 neighbours in the shape.

    With only six, the shell left around them would fall into parts that meet at edges.
    """
    padded = np.full(np.add(margins.shape, 2), width)
    padded[1:-1, 1:-1] = margins
    if open_ends:
        padded[[0, -1]] = 0
    widest = np.maximum.reduce([padded[:-2], padded[1:-1], padded[2:]])
    inner: Integers = np.maximum.reduce([widest[:, :-2], widest[:, 1:-1], widest[:, 2:]]) + 1
    return inner


def _rows(
    low: Point,
    width: int,
    margins: Integers,
    inner: Integers | None,
    order: Sequence[int] = (0, 1, 2),
) -> Rows:
    """Rows along the last axis of `order`, less their middles where `inner` margins are given."""
    first, second, stride = (STRIDES[axis] for axis in order)
    corner = low[0] << 18 | low[1] << 9 | low[2]
    edges = corner + np.arange(len(margins))[:, None] * first + np.arange(margins.shape[1]) * second
    starts, lengths = edges + margins * stride, np.maximum(width - 2 * margins, 0)
    if inner is not None:
        split = 2 * inner < width
        lengths = np.where(split, inner - margins, lengths)
        starts = np.append(starts, (edges + (width - inner) * stride)[split])
        lengths = np.append(lengths, lengths[split])
    return Rows(starts.ravel(), lengths.ravel(), stride)
