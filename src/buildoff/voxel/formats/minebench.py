"""MineBench's build JSON: boxes, then lines, then blocks, with y up. The last write wins."""

import itertools
import json
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from buildoff.errors import BadInput
from buildoff.voxel.build import Build, Cells
from buildoff.voxel.formats import blocks
from buildoff.voxel.formats.limits import checked_size, damaged, too_large
from buildoff.voxel.formats.minebench_types import PLAIN, SIMPLE, TYPES, state_of_type
from buildoff.voxel.formats.records import Decoded, Encoded
from buildoff.voxel.mesh import rectangles

GRID = 512
"""MineBench's largest, which takes `GRID_BLOCKS` blocks."""
GRID_BLOCKS = 4_000_000
MAX_BOX_CELLS = 1 << 29
MAX_LINE_CELLS = 1 << 23
MAX_ITEMS_WRITTEN = 5_000_000

Coordinate = Annotated[int, msgspec.Meta(ge=-(10**9), le=10**9)]
Ints = NDArray[np.int32]


class _Item(msgspec.Struct, gc=False, kw_only=True):
    type: Annotated[str, msgspec.Meta(min_length=1)]
    minecraft: str | None = None
    """Our addition, which MineBench ignores: the block state that `type` stands in for."""


class _Point(msgspec.Struct, gc=False):
    x: Coordinate
    y: Coordinate
    z: Coordinate


class _Block(_Item):
    x: Coordinate
    y: Coordinate
    z: Coordinate


class _Box(_Item):
    x1: Coordinate
    y1: Coordinate
    z1: Coordinate
    x2: Coordinate
    y2: Coordinate
    z2: Coordinate


class _Line(_Item, rename={"start": "from"}):
    start: _Point
    to: _Point


class _File(msgspec.Struct):
    boxes: list[_Box] | None = None
    lines: list[_Line] | None = None
    blocks: list[_Block] | None = None


def decode(data: bytes) -> Decoded:
    file = _parse(data)
    groups: list[Sequence[_Item]] = [file.boxes or [], file.lines or [], file.blocks or []]
    boxes = _columns(groups[0], "x1 y1 z1 x2 y2 z2").reshape(2, 3, -1)
    lines = _columns(groups[1], "start.x start.y start.z to.x to.y to.z").reshape(2, 3, -1)
    points = _columns(groups[2], "x y z")
    states, (box_kinds, line_kinds, point_kinds) = _kinds(groups)
    del file, groups
    corners = np.concatenate([*boxes, *lines, points], axis=1)
    if not corners.size:
        return blocks.from_blocks(np.zeros((0, 0, 0), np.uint8), [])
    low, high = corners.min(axis=1, keepdims=True), corners.max(axis=1, keepdims=True)
    grid = np.zeros(checked_size((high - low + 1).ravel()), point_kinds.dtype)
    _fill_boxes(grid, boxes - low, box_kinds)
    _draw_lines(grid, lines, low, line_kinds)
    grid[tuple(points - low)] = point_kinds
    x, y, z = low.ravel().tolist()
    build, notes = blocks.from_blocks(grid, states, (x, y, z))
    if low.min() < 0 or high.max() >= GRID:
        notes.append(f"Blocks outside 0 to {GRID - 1} were kept, though MineBench drops them.")
    if not blocks.kind_numbers(states).all():
        notes.append("Air clears its cells here, though MineBench ignores it.")
    return Decoded(build, notes)


def _parse(data: bytes) -> _File:
    try:
        # Not strict, since JavaScript takes 3.0 for a whole number.
        file = msgspec.json.decode(
            data.decode(json.detect_encoding(data)), type=_File, strict=False
        )
    except msgspec.ValidationError as error:
        raise BadInput(
            f"{error}. MineBench's JSON is an object with a list of blocks, "
            'such as {"blocks": [{"x": 0, "y": 0, "z": 0, "type": "stone"}]}.'
        ) from error
    except RecursionError as error:
        raise damaged("the JSON is nested far deeper than a build is") from error
    except UnicodeError as error:
        raise BadInput("the file is not Unicode text. Save it as UTF-8 JSON.") from error
    except msgspec.DecodeError as error:
        raise BadInput(
            f"{error}. The file must hold one whole JSON object, with no comments or other text."
        ) from error
    if file.blocks is None and not (file.boxes or file.lines):
        raise BadInput('there is no "blocks" list at the top level, so this is no MineBench build.')
    return file


def _columns(items: Sequence[_Item], fields: str) -> Ints:
    """(fields, items)"""
    columns = (map(attrgetter(field), items) for field in fields.split())
    return np.array([np.fromiter(column, np.int32, len(items)) for column in columns])


def _kinds(groups: Sequence[Sequence[_Item]]) -> tuple[list[str], list[Cells]]:
    """The block states, and each item's number among them."""
    seen: dict[Any, int] = defaultdict(itertools.count().__next__)
    places = [
        np.fromiter(
            (seen[(item.minecraft,) if item.minecraft else item.type] for item in items),
            np.int32,
            len(items),
        )
        for items in groups
    ]
    states = [state_of_type(key) if isinstance(key, str) else key[0] for key in seen]
    numbers = blocks.kind_numbers(states)
    return states, [numbers[part] for part in places]


def _fill_boxes(grid: Cells, corners: Ints, kinds: Cells) -> None:
    low, high = corners.min(axis=0), corners.max(axis=0) + 1
    if (high - low).prod(axis=0, dtype=np.int64).sum() > MAX_BOX_CELLS:
        raise too_large(f"the boxes cover more than {MAX_BOX_CELLS:,} cells, overlaps included")
    for x1, y1, z1, x2, y2, z2, kind in zip(*np.vstack([low, high, kinds]).tolist(), strict=True):
        grid[x1:x2, y1:y2, z1:z2] = kind


def _draw_lines(grid: Cells, ends: Ints, low: Ints, kinds: Cells) -> None:
    start, change = ends[0], ends[1] - ends[0]
    steps = abs(change).max(axis=0)
    if (steps + 1).sum() > MAX_LINE_CELLS:
        raise too_large(f"the lines cover more than {MAX_LINE_CELLS:,} cells, overlaps included")
    line = np.repeat(np.arange(len(steps)), steps + 1)
    firsts = np.cumsum(steps + 1) - steps - 1
    # In floating point and in MineBench's order, so that halves round as they do there.
    share = (np.arange(len(line)) - firsts[line]) / np.maximum(steps, 1)[line]
    cells = [
        (np.floor(first[line] + delta[line] * share + 0.5) - shift).astype(np.int16)
        for first, delta, shift in zip(start, change, low, strict=True)
    ]
    grid[tuple(cells)] = kinds[line]


def encode(build: Build) -> Encoded:
    kinds, labels, notes = _labels(build)
    fits = all(0 <= at <= GRID - side for at, side in zip(build.origin, build.size, strict=True))
    origin = np.array(build.origin if fits else (0, 0, 0))[:, None]
    boxes: list[str] = []
    points: list[str] = []
    for x, layer in enumerate(kinds):
        low, high, numbers = rectangles(np.array(layer[None].nonzero()), layer[layer > 0])
        shift = origin + np.array([[x], [0], [0]])
        rows = np.vstack([low + shift, high + shift - 1, numbers]).tolist()
        for x1, y1, z1, x2, y2, z2, number in zip(*rows, strict=True):
            if y1 == y2 and z1 == z2:
                points.append(f'{{"x":{x1},"y":{y1},"z":{z1},{labels[number - 1]}')
            else:
                corners = f'"x1":{x1},"y1":{y1},"z1":{z1},"x2":{x2},"y2":{y2},"z2":{z2}'
                boxes.append(f"{{{corners},{labels[number - 1]}")
        if len(boxes) + len(points) > MAX_ITEMS_WRITTEN:
            raise too_large(f"The JSON would list more than {MAX_ITEMS_WRITTEN:,} boxes and blocks")
    if max(build.size) > GRID or build.blocks > GRID_BLOCKS:
        notes.append(
            f"The file holds the whole build, but MineBench itself takes at most {GRID} cells "
            f"a side and {GRID_BLOCKS:,} blocks."
        )
    text = f'{{"version":"1.0","boxes":[{",".join(boxes)}],"blocks":[{",".join(points)}]}}\n'
    return Encoded(text.encode(), notes)


def _labels(build: Build) -> tuple[Cells, list[str], list[str]]:
    """The grid of kinds, the JSON that ends an item of each kind, and notes."""
    if isinstance(build, blocks.BlockBuild):
        kinds, states = build.kinds, build.states
        alike = blocks.stand_ins(blocks.colors_of(states), PLAIN, TYPES)
        types = [_type_of(state, other) for state, other in zip(states, alike, strict=True)]
        lacking = [s for s, name in zip(states, types, strict=True) if not _is_same(s, name)]
        note = f"MineBench will show the nearest of its own blocks for {blocks.listed(lacking)}."
        notes = [note] if lacking else []
    else:
        kinds, types = build.cells, blocks.stand_ins(build.colors, PLAIN, TYPES)
        states = [state_of_type(name) for name in types]
        notes = blocks.mapping_notes(build.colors, types)
    if not set(types) <= set(SIMPLE):
        notes.append("Choose MineBench's advanced palette to open this file there.")
    fields = [
        {"type": name} | ({} if state == state_of_type(name) else {"minecraft": state})
        for name, state in zip(types, states, strict=True)
    ]
    return kinds, [json.dumps(item, separators=(",", ":"))[1:] for item in fields], notes


def _type_of(state: str, alike: str) -> str:
    name = blocks.name_of(state)
    return name if name in TYPES else "glass" if "glass" in name else alike


def _is_same(state: str, type_name: str) -> bool:
    return blocks.name_of(state) == blocks.name_of(state_of_type(type_name))
