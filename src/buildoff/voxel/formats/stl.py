"""Binary STL for printing: z up, standing on the bed, a millimetre to a block."""

import numpy as np

from buildoff.voxel.build import Build
from buildoff.voxel.formats.records import Encoded
from buildoff.voxel.mesh import surface

_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def encode(build: Build) -> Encoded:
    # Merged faces would end part-way along their neighbours' edges, which slicers take for holes.
    quads = surface(build.cells.transpose(0, 2, 1)[:, ::-1], merge=False)
    triangles = np.zeros((len(quads.corners), 2), _TRIANGLE)
    triangles["normal"] = quads.normals[:, None]
    triangles["corners"] = quads.corners[:, [[0, 1, 2], [0, 2, 3]]]
    header = b"buildoff: z up, 1 mm to a block".ljust(80) + triangles.size.to_bytes(4, "little")
    notes = ["STL holds no colours."] if len(build.colors) > 1 else []
    return Encoded(header + triangles.tobytes(), notes)
