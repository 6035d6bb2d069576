"""Sponge schematics: versions 1 to 3 are read, and 2, which every WorldEdit 7 opens, is written.

Minecraft's axes are a build's. Cells are listed with x running fastest, then z, then y.
"""

import math
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from buildoff.errors import BadInput
from buildoff.voxel.build import Build, Cells
from buildoff.voxel.formats import blocks, nbt
from buildoff.voxel.formats.limits import checked_size, damaged
from buildoff.voxel.formats.minebench_types import TYPES, state_of_type
from buildoff.voxel.formats.records import Decoded, Encoded

DATA_VERSION = 3465
"""Minecraft 1.20.1. Later versions upgrade a schematic as they load it."""
MAX_VARINT_BYTES = 3
BATCH = 1 << 20

T = TypeVar("T")


def decode(data: bytes) -> Decoded:
    root = nbt.decode(data)
    if "Schematic" in root:
        root = _field(root, "Schematic", dict)
    version = _version(root)
    sides = (_field(root, side, int) & 0xFFFF for side in ("Width", "Height", "Length"))
    width, height, length = size = checked_size(sides)
    if version == 3 and "Blocks" not in root:
        return blocks.from_blocks(np.zeros((0, 0, 0), np.uint8), [], region=size)
    holder = _field(root, "Blocks", dict) if version == 3 else root
    if version == 1 and "Palette" not in holder:
        raise _legacy()
    palette = _field(holder, "Palette", dict)
    packed = _field(holder, "Data" if version == 3 else "BlockData", bytes)
    kinds = _kinds(packed, palette, math.prod(size)).reshape(height, length, width)
    return blocks.from_blocks(kinds.transpose(2, 0, 1), list(palette), region=size)


def _version(root: dict[str, Any]) -> int:
    if isinstance(root.get("Blocks"), bytes):
        raise _legacy()
    version = root.get("Version")
    if not isinstance(version, int) or version not in (1, 2, 3) or "Regions" in root:
        raise BadInput(
            "this is not a Sponge schematic of version 1, 2 or 3. Save it as one with WorldEdit."
        )
    return version


def _legacy() -> BadInput:
    return BadInput(
        "this schematic numbers its blocks as Minecraft did before 1.13. "
        "Load it in WorldEdit 7 and save it as a .schem file."
    )


def _field(compound: dict[str, Any], name: str, kind: type[T]) -> T:
    value = compound.get(name)
    if not isinstance(value, kind):
        raise damaged(f"the field {name[:60]} is missing or of the wrong type")
    return value


def _kinds(packed: bytes, palette: dict[str, Any], count: int) -> Cells:
    ids = [_field(palette, state, int) for state in palette]
    if len(set(ids)) < len(ids) or not all(0 <= n < 128**MAX_VARINT_BYTES for n in ids):
        raise damaged("the palette's numbers repeat or are out of range")
    numbers = blocks.kind_numbers(list(palette))
    lookup = np.full(max(ids, default=0) + 2, -1, np.int32)
    lookup[ids] = numbers
    kinds, done = np.empty(count, numbers.dtype), 0
    for values in _varints(packed):
        found = lookup.take(values, mode="clip")
        if found.min() < 0:
            raise damaged(f"block number {values[found.argmin()]} is not in the palette")
        if done + len(found) > count:
            raise damaged(f"there are more blocks than the {count:,} that its size calls for")
        kinds[done : done + len(found)] = found
        done += len(found)
    if done < count:
        raise damaged(f"there are {done:,} blocks where its size calls for {count:,}")
    return kinds


def _varints(packed: bytes) -> Iterator[NDArray[np.integer[Any]]]:
    """In batches. A number has seven bits to a byte, lowest first; a set top bit means more."""
    rest = np.frombuffer(packed, np.uint8)
    while len(batch := rest[:BATCH]):
        if batch.max() < 128:
            yield batch
            rest = rest[BATCH:]
            continue
        ends = np.flatnonzero(batch < 128)
        lengths = np.diff(ends, prepend=-1)
        if not len(ends) or lengths.max() > MAX_VARINT_BYTES:
            raise damaged("a block number is unfinished or too long")
        values = batch[ends].astype(np.int32)
        for back in range(1, MAX_VARINT_BYTES):
            longer = np.flatnonzero(lengths > back)
            values[longer] = values[longer] << 7 | batch[ends[longer] - back] & 127
        yield values
        rest = rest[ends[-1] + 1 :]


def encode(build: Build) -> Encoded:
    kinds, states, notes = _states(build)
    if region := blocks.region_of(build):
        after = np.subtract(region, build.origin) - build.size
        kinds = np.pad(kinds, np.stack([build.origin, after], axis=1))
    if not kinds.size:
        kinds = np.zeros((1, 1, 1), np.uint8)
    states = ["minecraft:air", *states]
    palette = {state: number for number, state in enumerate(dict.fromkeys(states))}
    ids = np.array([palette[state] for state in states])
    shifts = 7 * np.arange(max(1, -(-(len(palette) - 1).bit_length() // 7)))
    parts = ids[:, None] >> shifts
    codes, needed = (
        (parts & 127 | (parts > 127) * 128).astype(np.uint8),
        (parts > 0) | (shifts == 0),
    )
    layers = kinds.transpose(1, 2, 0)
    packed = (codes.take(layer, axis=0)[needed.take(layer, axis=0)].tobytes() for layer in layers)
    width, height, length = map(nbt.Short, kinds.shape)
    root = {
        "Version": 2,
        "DataVersion": DATA_VERSION,
        "Width": width,
        "Height": height,
        "Length": length,
        "Offset": (0, 0, 0),
        "PaletteMax": len(palette),
        "Palette": palette,
        "BlockData": b"".join(packed),
    }
    return Encoded(nbt.encode("Schematic", root), notes)


def _states(build: Build) -> tuple[Cells, list[str], list[str]]:
    """The grid of kinds, each kind's block state, and notes."""
    if not isinstance(build, blocks.BlockBuild):
        names = blocks.stand_ins(build.colors, blocks.STEADY, TYPES)
        states = [state_of_type(name) for name in names]
        return build.cells, states, blocks.mapping_notes(build.colors, names)
    states = [state if blocks.is_state(state) else "minecraft:stone" for state in build.states]
    malformed = [state for state in build.states if not blocks.is_state(state)]
    note = f"These are no block names, so they became stone: {blocks.listed(malformed)}."
    return build.kinds, states, [note] if malformed else []
