"""Blocks stored in 16-cell cubes, so that memory and time follow the build and not the arena."""

import numpy as np
from numpy.typing import NDArray

from buildoff.voxel.build import Build, Cells, Point, crop
from buildoff.voxel.space import EMPTY, MAX_SIDE

Keys = NDArray[np.int32]
"""Cells, each packed in one integer. They sort by x, then y, then z."""
STRIDES = (MAX_SIDE**2, MAX_SIDE, 1)
_CUBE = 16
_CUBES_A_SIDE = MAX_SIDE // _CUBE
_CUBES_A_BATCH = 256
_CUBE_KEYS = (np.indices((_CUBE,) * 3).reshape(3, -1).T @ STRIDES).astype(np.int32)


def pack(points: NDArray[np.integer]) -> Keys:
    """From (cells, 3)."""
    return (points @ STRIDES).astype(np.int32)


def unpack(keys: Keys) -> tuple[Keys, Keys, Keys]:
    return keys >> 18, keys >> 9 & 511, keys & 511


class Grid:
    """A cell holds 0 when empty, or its colour's number."""

    def __init__(self) -> None:
        self.blocks = 0
        self._numbers = {EMPTY: 0}
        # Slot 0 stays empty, and stands for every cube that was never written.
        self._slots = np.zeros(_CUBES_A_SIDE**3, np.uint16)
        self._cubes: Cells = np.zeros((8, _CUBE**3), np.uint8)
        self._used = 1

    @property
    def nbytes(self) -> int:
        return self._slots.nbytes + self._cubes.nbytes + 120 * len(self._numbers)

    @property
    def colors(self) -> list[str]:
        """By number."""
        return list(self._numbers)

    def number(self, color: str) -> int:
        number = self._numbers.setdefault(color, len(self._numbers))
        if number >> 8 * self._cubes.itemsize:
            self._cubes = self._cubes.astype(np.min_scalar_type(number))
        return number

    def read(self, keys: Keys) -> Cells:
        cubes, offsets = _locate(keys)
        return self._cubes.take(self._addresses(cubes, offsets))

    def write(self, keys: Keys, numbers: Cells | int) -> None:
        """`keys` are distinct."""
        cubes, offsets = _locate(keys)
        unwritten = cubes[self._slots.take(cubes) == 0]
        if len(unwritten):
            self._allocate(np.flatnonzero(np.bincount(unwritten)))
        addresses = self._addresses(cubes, offsets)
        cells = self._cubes.reshape(-1)
        self.blocks -= int(np.count_nonzero(cells.take(addresses)))
        cells[addresses] = numbers
        self.blocks += int(np.count_nonzero(cells.take(addresses)))

    def occupied(self, low: Point, high: Point) -> Keys:
        """The blocks in a box, in no particular order."""
        corners, slots = self._written(low, high)
        found = [np.zeros(0, np.int32)]
        for start in range(0, len(slots), _CUBES_A_BATCH):
            batch = slice(start, start + _CUBES_A_BATCH)
            places = np.flatnonzero(self._cubes[slots[batch]] != 0)
            keys = pack(corners[batch])[places >> 12] + _CUBE_KEYS[places & 4095]
            inside = np.ones(len(keys), bool)
            for values, least, most in zip(unpack(keys), low, high, strict=True):
                inside &= (values >= least) & (values <= most)
            found.append(keys[inside])
        return np.concatenate(found)

    def snapshot(self) -> Build:
        colors = np.frombuffer(bytes.fromhex("".join(c[1:] for c in self.colors[1:])), np.uint8)
        corners, slots = self._written((0, 0, 0), (MAX_SIDE - 1,) * 3)
        in_use = self._cubes[: self._used].max(axis=1)[slots] != 0
        corners, slots = corners[in_use], slots[in_use]
        if not len(slots):
            return crop(np.zeros((1, 1, 1), np.uint8), colors.reshape(-1, 3))
        origin = corners.min(axis=0)
        cells = np.zeros(corners.max(axis=0) - origin + _CUBE, self._cubes.dtype)
        for corner, slot in zip((corners - origin).tolist(), slots, strict=True):
            box = tuple(slice(start, start + _CUBE) for start in corner)
            cells[box] = self._cubes[slot].reshape((_CUBE,) * 3)
        return crop(cells, colors.reshape(-1, 3), tuple(origin.tolist()))

    def _written(self, low: Point, high: Point) -> tuple[NDArray[np.intp], NDArray[np.uint16]]:
        """The lowest corner and the slot of each written cube that meets a box."""
        box = tuple(slice(a // _CUBE, b // _CUBE + 1) for a, b in zip(low, high, strict=True))
        slots = self._slots.reshape((_CUBES_A_SIDE,) * 3)[box]
        corners = (np.argwhere(slots) + np.array(low, np.intp) // _CUBE) * _CUBE
        return corners, slots[slots != 0]

    def _addresses(self, cubes: Keys, offsets: Keys) -> NDArray[np.intp]:
        return self._slots.take(cubes).astype(np.intp) << 12 | offsets

    def _allocate(self, cubes: NDArray[np.intp]) -> None:
        used = self._used + len(cubes)
        if used > len(self._cubes):
            grown = np.zeros((min(2 * used, len(self._slots) + 1), _CUBE**3), self._cubes.dtype)
            grown[: self._used] = self._cubes[: self._used]
            self._cubes = grown
        self._slots[cubes] = np.arange(self._used, used)
        self._used = used


def _locate(keys: Keys) -> tuple[Keys, Keys]:
    """Each cell's cube (the high five bits of x, y and z) and its place there (the low four)."""
    cubes = keys >> 12 & 0x7C00 | keys >> 8 & 0x3E0 | keys >> 4 & 0x1F
    offsets = keys >> 10 & 0xF00 | keys >> 5 & 0xF0 | keys & 0xF
    return cubes, offsets
