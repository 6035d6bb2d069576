"""Binary glTF 2.0: one mesh with a matte material for each colour, a unit to a block.

glTF's axes are a build's. The model stands on y = 0, centred on the y axis.
"""

import json
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from buildoff.voxel.build import Build
from buildoff.voxel.formats.colors import Colors, linear, with_at_most
from buildoff.voxel.formats.records import Encoded
from buildoff.voxel.mesh import surface

MAX_MATERIALS = 4096
QUADS_IN_PRIMITIVE = 16_383
"""So that indices fit in 16 bits, and every primitive can share one list of them."""
UNSIGNED_SHORT, FLOAT = 5123, 5126
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963
POSITIONS, NORMALS, INDICES = range(3)


def encode(build: Build) -> Encoded:
    build, notes = with_at_most(MAX_MATERIALS, build)
    document: dict[str, Any] = {
        "asset": {"version": "2.0", "generator": "buildoff"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "build"}],
    }
    arrays = _add_mesh(document, build) if build.blocks else []
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    parts = [struct.pack("<I4s", len(text), b"JSON"), text]
    if arrays:
        parts += [struct.pack("<I4s", sum(map(len, arrays)), b"BIN"), *arrays]
    header = struct.pack("<4sII", b"glTF", 2, 12 + sum(map(len, parts)))
    return Encoded(b"".join([header, *parts]), notes)


def _add_mesh(document: dict[str, Any], build: Build) -> list[bytes]:
    """Returns the contents of the buffer views."""
    quads = surface(build.cells, merge=True)
    order = quads.numbers.argsort(kind="stable")
    positions = quads.corners[order].astype("<f4")
    positions -= np.array([build.size[0] / 2, 0, build.size[2] / 2], np.float32)
    normals = quads.normals[order].repeat(4, axis=0).astype("<f4")
    numbers, counts = np.unique(quads.numbers, return_counts=True)
    firsts = 4 * np.arange(min(counts.max(), QUADS_IN_PRIMITIVE))
    indices = np.add.outer(firsts, [0, 1, 2, 0, 2, 3]).astype("<u2")
    arrays = [positions.tobytes(), normals.tobytes(), indices.tobytes()]

    accessors: list[dict[str, Any]] = []
    primitives = []
    ends = counts.cumsum()
    for material, (first, end) in enumerate(zip(ends - counts, ends, strict=True)):
        for start in range(first, end, QUADS_IN_PRIMITIVE):
            at = len(accessors)
            accessors += _accessors(positions[start : min(start + QUADS_IN_PRIMITIVE, end)], start)
            attributes = {"POSITION": at + POSITIONS, "NORMAL": at + NORMALS}
            primitives += [
                {"attributes": attributes, "indices": at + INDICES, "material": material}
            ]
    document["nodes"][0]["mesh"] = 0
    document |= {
        "meshes": [{"name": "build", "primitives": primitives}],
        "materials": [_material(color) for color in build.colors[numbers - 1]],
        "accessors": accessors,
        "bufferViews": [_view(arrays, number) for number in (POSITIONS, NORMALS, INDICES)],
        "buffers": [{"byteLength": sum(map(len, arrays))}],
    }
    return arrays


def _accessors(corners: NDArray[np.float32], start: int) -> list[dict[str, Any]]:
    quads, columns = len(corners), np.ascontiguousarray(corners.reshape(-1, 3).T)
    vectors = {"byteOffset": start * 48, "componentType": FLOAT, "count": 4 * quads, "type": "VEC3"}
    bounds = {"min": columns.min(axis=1).tolist(), "max": columns.max(axis=1).tolist()}
    return [
        {"bufferView": POSITIONS, **vectors, **bounds},
        {"bufferView": NORMALS, **vectors},
        {
            "bufferView": INDICES,
            "componentType": UNSIGNED_SHORT,
            "count": 6 * quads,
            "type": "SCALAR",
        },
    ]


def _view(arrays: list[bytes], number: int) -> dict[str, int]:
    use = (
        {"target": INDEX_BUFFER}
        if number == INDICES
        else {"target": VERTEX_BUFFER, "byteStride": 12}
    )
    offset = sum(map(len, arrays[:number]))
    return {"buffer": 0, "byteOffset": offset, "byteLength": len(arrays[number]), **use}


def _material(color: Colors) -> dict[str, Any]:
    # glTF's factors are amounts of light; sRGB values there would look washed out.
    factor = [*linear(color).round(6).tolist(), 1]
    matte = {"baseColorFactor": factor, "metallicFactor": 0, "roughnessFactor": 1}
    return {"name": f"#{color.tobytes().hex()}", "pbrMetallicRoughness": matte}
