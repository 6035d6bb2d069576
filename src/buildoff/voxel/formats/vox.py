"""MagicaVoxel files. They have z up: a build's (x, y, z) is (x, -z, y) there."""

import itertools
import struct
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from buildoff.errors import BadInput
from buildoff.voxel.build import Build, crop
from buildoff.voxel.formats.colors import Colors, with_at_most
from buildoff.voxel.formats.limits import checked_size, damaged, too_large
from buildoff.voxel.formats.records import Decoded, Encoded
from buildoff.voxel.formats.vox_scene import IDENTITY, Fields, Instance, Scene
from buildoff.voxel.wire import MAX_CELLS

MODEL_SIDE = 256
COLORS = 255
MAX_CHUNKS = 300_000
MAX_SCENE_BYTES = 16 << 20
Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0]])


@dataclass(frozen=True)
class _Model:
    pivot: list[int]
    """The grid point that the model turns about: half its size, rounded down."""
    voxels: NDArray[np.uint8]
    """(4, voxels): x, y, z and colour number."""


def default_palette() -> Colors:
    """A 6 x 6 x 6 cube less black, then red, green, blue and grey at the levels between."""
    cube = list(itertools.product(range(255, -1, -51), repeat=3))[:-1]
    ramp = [level for level in range(255, 0, -17) if level % 51]
    hues = ((1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1))
    return np.array(cube + [np.multiply(hue, level) for hue in hues for level in ramp], np.uint8)


def decode(data: bytes) -> Decoded:
    models, scene, palette = _parse(data)
    instances = scene.instances() if scene.nodes else [Instance(0, IDENTITY)]
    if missing := [each.model for each in instances if not 0 <= each.model < len(models)]:
        raise damaged(f"model {missing[0]} is not there")
    notes = []
    # Without a scene, further models are the frames of an animation.
    if any(node.animated for node in scene.nodes.values()) or (models[1:] and not scene.nodes):
        notes.append("Only the animation's first frame was read.")
    if any(each.hidden for each in instances):
        notes.append("Hidden objects are included. Delete them in MagicaVoxel to leave them out.")
    placed = [each for each in instances if models[each.model].voxels.size]
    return Decoded(_place(models, placed, palette), notes)


def _parse(data: bytes) -> tuple[list[_Model], Scene, Colors]:
    models, scene, palette, pivot, scene_bytes = [], Scene(), default_palette(), None, 0
    for chunk, fields in _chunks(data):
        if chunk == b"SIZE":
            pivot = [fields.number() // 2 for _ in range(3)]
        elif chunk == b"XYZI":
            if pivot is None:
                raise damaged("a model has no size")
            voxels = np.frombuffer(fields.take(fields.number() * 4), np.uint8).reshape(-1, 4).T
            models.append(_Model(pivot, voxels.compress(voxels[3] > 0, axis=1)))
        elif chunk == b"RGBA":
            palette = np.frombuffer(fields.take(COLORS * 4), np.uint8).reshape(-1, 4)[:, :3]
        elif chunk in Scene.CHUNKS:
            if (scene_bytes := scene_bytes + len(fields.content)) > MAX_SCENE_BYTES:
                raise too_large(f"the scene graph takes more than {MAX_SCENE_BYTES >> 20} MiB")
            scene.add(chunk, fields)
    return models, scene, palette


def _chunks(data: bytes) -> Iterator[tuple[bytes, Fields]]:
    if not data.startswith(b"VOX "):
        raise BadInput('this is not a MagicaVoxel file, which starts with "VOX ".')
    file = Fields(memoryview(data)[4:])
    file.number()  # Versions 150 and 200 differ only in the chunks that they may hold.
    name, _, children = _next_chunk(file)
    if name != b"MAIN":
        raise damaged("the MAIN chunk is missing")
    for count in itertools.count():
        if children.at == len(children.content):
            return
        if count == MAX_CHUNKS:
            raise too_large(f"the file has more than {MAX_CHUNKS:,} chunks")
        yield _next_chunk(children)[:2]


def _next_chunk(parent: Fields) -> tuple[bytes, Fields, Fields]:
    name, content, children = bytes(parent.take(4)), parent.number(), parent.number()
    return name, Fields(parent.take(content)), Fields(parent.take(children))


def _place(models: list[_Model], instances: list[Instance], palette: Colors) -> Build:
    if not instances:
        return crop(np.zeros((0, 0, 0), np.uint8), palette)
    used = {each.model: models[each.model].voxels for each in instances}
    if sum(used[each.model].shape[1] for each in instances) > MAX_CELLS:
        raise too_large(f"the scene places more than {MAX_CELLS:,} voxels, overlaps included")
    transforms = Y_UP @ np.array([each.transform for each in instances])
    turns, pivots = transforms[:, :, :3], np.array([models[each.model].pivot for each in instances])
    # A voxel is a cube, so a reversed axis takes cell n to cell -n - 1.
    shifts = transforms[:, :, 3] - (turns @ pivots[:, :, None])[:, :, 0] - (turns.sum(axis=2) < 0)
    bounds = {n: np.stack([each[:3].min(1), each[:3].max(1)], axis=1) for n, each in used.items()}
    corners = turns @ np.array([bounds[each.model] for each in instances]) + shifts[:, :, None]
    low = corners.min(axis=(0, 2))
    cells = np.zeros(checked_size(corners.max(axis=(0, 2)) - low + 1), np.uint8)
    steps, starts = np.array(cells.strides) @ turns, (shifts - low) @ cells.strides
    for each, (a, b, c), start in zip(instances, steps, starts, strict=True):
        x, y, z, numbers = used[each.model]
        cells.reshape(-1)[x * a + y * b + z * c + start] = numbers
    return crop(cells, palette)


def encode(build: Build) -> Encoded:
    """A build too large for one model becomes several, side by side in the scene."""
    build, notes = with_at_most(COLORS, build)
    cells = build.cells.transpose(0, 2, 1)[:, ::-1]
    ground = np.array(cells.shape) // 2 * (1, 1, 0)
    models, places = [], []
    for corner in itertools.product(*(range(0, side, MODEL_SIDE) for side in cells.shape)):
        part = cells[tuple(slice(start, start + MODEL_SIDE) for start in corner)]
        if part.any():
            models.append(_model(part.astype(np.uint8)))
            places.append(np.array(part.shape) // 2 + corner - ground)
    if not models:
        models, places = [_model(np.zeros((1, 1, 1), np.uint8))], [ground]
    if len(models) > 1:
        notes.append(f"The build is split into {len(models)} models of up to {MODEL_SIDE} a side.")
    palette = np.full((COLORS + 1, 4), 255, np.uint8)
    palette[: len(build.colors), :3] = build.colors
    children = b"".join([*models, *_scene(places), _chunk(b"RGBA", palette.tobytes())])
    return Encoded(b"VOX " + _ints(150) + b"MAIN" + _ints(0, len(children)) + children, notes)


def _model(cells: NDArray[np.uint8]) -> bytes:
    filled = cells > 0
    axes = np.indices(cells.shape, np.uint8, sparse=True)
    voxels = np.stack([np.broadcast_to(v, cells.shape)[filled] for v in (*axes, cells)], axis=1)
    size = _chunk(b"SIZE", _ints(*cells.shape))
    return size + _chunk(b"XYZI", _ints(len(voxels)) + voxels.tobytes())


def _scene(places: list[NDArray[np.int64]]) -> Iterator[bytes]:
    """A root, one group, and a transform and a shape for each model. A 0 is an empty dict."""
    nodes = range(2, 2 + 2 * len(places), 2)
    yield _chunk(b"nTRN", _ints(0, 0, 1, -1, -1, 1, 0))
    yield _chunk(b"nGRP", _ints(1, 0, len(nodes), *nodes))
    for model, (node, place) in enumerate(zip(nodes, places, strict=True)):
        shift = " ".join(map(str, place)).encode()
        frame = _ints(1, 2) + b"_t" + _ints(len(shift)) + shift
        yield _chunk(b"nTRN", _ints(node, 0, node + 1, -1, 0, 1) + frame)
        yield _chunk(b"nSHP", _ints(node + 1, 0, 1, model, 0))
    yield _chunk(b"LAYR", _ints(0, 0, -1))


def _chunk(name: bytes, content: bytes) -> bytes:
    return name + _ints(len(content), 0) + content


def _ints(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}i", *numbers)
