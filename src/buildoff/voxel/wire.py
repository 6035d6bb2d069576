"""The bytes that a build is stored as and that the viewer downloads; see docs/viewer.md.

They hold blocks and nothing else, so a ballot can send them before the vote.
"""

import math
import struct
import zlib
from collections.abc import Iterable

import numpy as np

from buildoff.errors import BadInput
from buildoff.voxel.build import Build, Point

BUILD_MAGIC = b"BOVX"
REPLAY_MAGIC = b"BOVR"
VERSION = 1
MAX_SIDE = 4096
MAX_CELLS = 2**28  # A cube of 645.
MAX_COLORS = 2**24
MAX_ORIGIN = 2**31 - 1

# Magic, version, size, origin, colours, and the length of the deflated body.
_HEADER = struct.Struct("<4sH3H3iII")


def encode(build: Build) -> bytes:
    _check_limits(build.size, build.origin, len(build.colors))
    cell = _cell_type(len(build.colors))
    deflate = zlib.compressobj()
    parts = [deflate.compress(build.colors.tobytes())]
    # By layer, so that a large grid is never copied whole.
    parts += [deflate.compress(layer.astype(cell, copy=False).tobytes()) for layer in build.cells]
    body = b"".join([*parts, deflate.flush()])
    fields = (*build.size, *build.origin, len(build.colors), len(body))
    return _HEADER.pack(BUILD_MAGIC, VERSION, *fields) + body


def decode(data: bytes) -> Build:
    """The build that `encode` was given. Its arrays are read-only."""
    size, origin, color_count = _read_header(data)
    cell = _cell_type(color_count)
    body = _inflate(data[_HEADER.size :], 3 * color_count + math.prod(size) * cell.itemsize)
    colors = np.frombuffer(body, np.uint8, 3 * color_count).reshape(color_count, 3)
    cells = np.frombuffer(memoryview(body)[colors.size :], cell).reshape(size)
    if cells.max(initial=0) > color_count:
        raise _damaged(f"a block has colour {cells.max()}, and there are only {color_count}")
    return Build(cells, colors, origin)


def encode_frames(frames: Iterable[tuple[int, Build]]) -> bytes:
    """States of a run, each with its position in the call log. Keeps only their deflated bytes."""
    parts = [struct.pack("<4sH", REPLAY_MAGIC, VERSION)]
    for position, build in frames:
        parts += [struct.pack("<I", position), encode(build)]
    return b"".join(parts)


def _cell_type(color_count: int) -> np.dtype[np.unsignedinteger]:
    return np.min_scalar_type(color_count).newbyteorder("<")


def _read_header(data: bytes) -> tuple[Point, Point, int]:
    if len(data) < _HEADER.size or not data.startswith(BUILD_MAGIC):
        raise _damaged("it does not start with a build's header")
    _, version, width, height, depth, x, y, z, color_count, length = _HEADER.unpack_from(data)
    if version != VERSION:
        raise BadInput(f"The build is in format {version}, not {VERSION}. Upgrade buildoff.")
    size, origin = (width, height, depth), (x, y, z)
    _check_limits(size, origin, color_count)
    if len(data) != _HEADER.size + length:
        raise _damaged(f"it has {len(data):,} bytes and should have {_HEADER.size + length:,}")
    return size, origin, color_count


def _check_limits(size: Point, origin: Point, color_count: int) -> None:
    if max(size) > MAX_SIDE or math.prod(size) > MAX_CELLS:
        raise BadInput(
            f"The build spans {list(size)}; the limits are {MAX_SIDE:,} a side and "
            f"{MAX_CELLS:,} cells in all. Crop it or scale it down."
        )
    if max(map(abs, origin)) > MAX_ORIGIN:
        raise BadInput(f"The build stands at {list(origin)}, too far out. Move it nearer to 0.")
    if color_count > MAX_COLORS:
        raise _damaged(f"it lists {color_count:,} colours, more than RGB has")


def _inflate(body: bytes, length: int) -> bytes:
    inflate = zlib.decompressobj()
    try:
        inflated = inflate.decompress(body, length + 1)
    except zlib.error as error:
        raise _damaged("its blocks do not inflate") from error
    if len(inflated) != length or not inflate.eof or inflate.unused_data:
        raise _damaged("its blocks do not match the size in its header")
    return inflated


def _damaged(reason: str) -> BadInput:
    return BadInput(f"The build's data is damaged: {reason}. Download it again or use a backup.")
