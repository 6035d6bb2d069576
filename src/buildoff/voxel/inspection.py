"""The `inspect` tool: a build as text, a page at a time."""

import json
import string
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from buildoff.errors import BadInput
from buildoff.voxel.build import Cells
from buildoff.voxel.grid import Grid, Keys, unpack
from buildoff.voxel.operations import ordered
from buildoff.voxel.space import Space
from buildoff.voxel.vocabulary import Inspect

PAGE_BYTES = 16_000
"""However roomy the budget: one answer should not fill a model's context."""
_LETTERS = string.ascii_letters + string.digits
# For each axis that slices are cut across: the axis down the page, and the one along a row.
_LAYOUT = {"x": ("y", "z"), "y": ("z", "x"), "z": ("y", "x")}
Result = dict[str, Any]


def inspect(grid: Grid, space: Space, call: Inspect, output_bytes: int) -> Result:
    low, high = ordered(call.start or [0, 0, 0], call.to or [side - 1 for side in space.size])
    space.require_inside("the corner", low, high)
    keys = np.sort(grid.occupied(low, high))
    if not len(keys):
        return {"blocks": 0}
    named = {color: name for name, color in space.palette.items()}
    names = [named.get(color, color) for color in grid.colors]
    numbers = grid.read(keys)
    spans = [[int(values.min()), int(values.max())] for values in unpack(keys)]
    head: Result = {"blocks": len(keys)}
    head["from"], head["to"] = ([span[end] for span in spans] for end in (0, 1))
    if call.view == "blocks":
        blocks = _blocks(keys[call.skip :], numbers[call.skip :], names)
        return _page(head, "cells", blocks, call.skip, output_bytes)
    counts = np.bincount(numbers)
    commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    if call.view == "summary":
        colors = ([names[number], int(counts[number])] for number in commonest[call.skip :])
        return _page(head, "colors", colors, call.skip, output_bytes)
    letters = dict(zip(commonest, _LETTERS, strict=False))
    head["legend"] = {letter: names[number] for number, letter in letters.items()} | {".": "empty"}
    if len(commonest) > len(letters):
        head["legend"]["?"] = "any other colour"
    down, along = _LAYOUT[call.axis]
    way = "falls" if down == "y" else "rises"
    head["layout"] = f"{along} rises along a row; {down} {way} from row to row"
    drawn = np.array([letters.get(number, "?") for number in range(len(names))], "S1")
    return _page(head, "slices", _slices(keys, drawn[numbers], call), call.skip, output_bytes)


def _blocks(keys: Keys, numbers: Cells, names: list[str]) -> Iterator[list[int | str]]:
    for x, y, z, number in zip(*unpack(keys), numbers, strict=True):
        yield [int(x), int(y), int(z), names[number]]


def _slices(keys: Keys, letters: NDArray[np.bytes_], call: Inspect) -> Iterator[Result]:
    """The layers that hold blocks, all cut to the same bounds."""
    place = dict(zip("xyz", unpack(keys), strict=True))
    down, along = _LAYOUT[call.axis]
    rows, columns = place[down] - place[down].min(), place[along] - place[along].min()
    shape = rows.max() + 1, columns.max() + 1
    for level in np.flatnonzero(np.bincount(place[call.axis]))[call.skip :].tolist():
        here = place[call.axis] == level
        picture = np.full(shape, b".")
        picture[rows[here], columns[here]] = letters[here]
        lines = [row.tobytes().decode() for row in picture]
        yield {call.axis: level, "rows": lines[::-1] if down == "y" else lines}


def _page(head: Result, name: str, items: Iterable[Any], skip: int, room: int) -> Result:
    """As many items as fit, and where the rest begin."""
    page: list[Any] = []
    used = len(json.dumps({**head, name: [], "next_skip": skip + room}))
    more = False
    for item in items:
        used += len(json.dumps(item)) + 2
        if more := used > (min(room, PAGE_BYTES) if page else room):
            break
        page.append(item)
    if not page and used > room:
        raise BadInput(
            f"the answer would pass the {room:,} bytes allowed. "
            "Give from and to for a smaller box, or choose another view.",
            code="output_bytes",
        )
    return {**head, name: page} | ({"next_skip": skip + len(page)} if more else {})
