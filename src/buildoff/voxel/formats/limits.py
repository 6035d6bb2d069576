"""How large a file and its build may be."""

import math
from collections.abc import Iterable

from buildoff.errors import BadInput
from buildoff.voxel.build import Point
from buildoff.voxel.wire import MAX_CELLS, MAX_SIDE

MAX_BYTES = 512 << 20
"""Of a file, and of its contents once unpacked."""


def too_large(problem: str) -> BadInput:
    return BadInput(f"{problem}. Save a smaller part of the build.", code="too_large", status=413)


def damaged(problem: str) -> BadInput:
    return BadInput(f"{problem}, so the file is cut off or damaged. Save or download it again.")


def check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise too_large(f"the file holds more than {MAX_BYTES >> 20} MiB")


def checked_size(sides: Iterable[int]) -> Point:
    x, y, z = size = [int(side) for side in sides]
    if max(size) > MAX_SIDE or math.prod(size) > MAX_CELLS:
        raise too_large(
            f"the build spans {x} x {y} x {z} cells, "
            f"past the limit of {MAX_SIDE:,} a side or {MAX_CELLS:,} in all"
        )
    return x, y, z
