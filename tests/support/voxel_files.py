"""Builds for format tests, and voxel files put together from their specifications."""

import gzip
import io
import struct

import nbtlib
import numpy as np

from buildoff.voxel.build import crop

RED, GREEN, BLUE, WHITE = (200, 30, 30), (30, 200, 30), (30, 30, 200), (240, 240, 240)
TRIPOD = {
    (0, 0, 0): WHITE,
    **{(x, 0, 0): RED for x in (1, 2)},
    **{(0, y, 0): GREEN for y in (1, 2, 3)},
    **{(0, 0, z): BLUE for z in (1, 2, 3, 4)},
}
"""Arms of different lengths and colours along +x, +y and +z: any turn or mirror shows."""


def build_of(blocks):
    points = np.array(list(blocks))
    low = points.min(axis=0)
    cells = np.zeros(points.max(axis=0) - low + 1, np.uint16)
    cells[tuple((points - low).T)] = np.arange(len(points)) + 1
    return crop(cells, np.array(list(blocks.values()), np.uint8), tuple(low.tolist()))


def blocks_of(build):
    """Colours by position, counted from the build's own corner."""
    points = map(tuple, np.argwhere(build.cells).tolist())
    return {point: tuple(build.colors[build.cells[point] - 1].tolist()) for point in points}


def states_of(build):
    points = map(tuple, np.argwhere(build.cells).tolist())
    return {point: build.states[build.kinds[point] - 1] for point in points}


def noise(seed, size, colors=3, share=0.5):
    random = np.random.default_rng(seed)
    cells = random.integers(1, colors + 1, size) * (random.random(size) < share)
    return crop(cells.astype(np.uint16), random.integers(0, 256, (colors, 3), np.uint8))


def ints(*numbers):
    return struct.pack(f"<{len(numbers)}i", *numbers)


def chunk(name, content):
    return name.encode() + ints(len(content), 0) + content


def attributes(**pairs):
    texts = [str(text).encode() for pair in pairs.items() for text in pair]
    return ints(len(pairs)) + b"".join(ints(len(text)) + text for text in texts)


def model(size, *voxels):
    listed = ints(len(voxels)) + b"".join(map(bytes, voxels))
    return chunk("SIZE", ints(*size)) + chunk("XYZI", listed)


def transform(number, child, *, layer=0, hidden=0, **frame):
    links = ints(child, -1, layer, 1)
    return chunk("nTRN", ints(number) + attributes(_hidden=hidden) + links + attributes(**frame))


def group(number, *children):
    return chunk("nGRP", ints(number, 0, len(children), *children))


def shape(number, model_number):
    return chunk("nSHP", ints(number, 0, 1, model_number, 0))


def vox(*chunks, version=150):
    children = b"".join(chunks)
    return b"VOX " + ints(version) + b"MAIN" + ints(0, len(children)) + children


def schem(version, size, palette, data, **more):
    """Written by nbtlib, which shares no code with the reader."""
    fields = {"Version": nbtlib.Int(version), **more}
    fields |= zip(("Width", "Height", "Length"), map(nbtlib.Short, size), strict=True)
    palette = nbtlib.Compound({name: nbtlib.Int(n) for name, n in palette.items()})
    data = nbtlib.ByteArray(np.frombuffer(bytes(data), np.int8))
    if version == 3:
        fields["Blocks"] = nbtlib.Compound({"Palette": palette, "Data": data})
        return nbt_file({"Schematic": nbtlib.Compound(fields)})
    return nbt_file(fields | {"Palette": palette, "BlockData": data}, "Schematic")


def nbt_file(fields, name=""):
    file = io.BytesIO()
    nbtlib.File(fields, root_name=name).write(file)
    return gzip.compress(file.getvalue())
