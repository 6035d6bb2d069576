"""Records a scripted builder's tool calls, and keeps its own copy of the build to look at."""

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from buildoff.voxel.grid import unpack
from buildoff.voxel.operations import Shape, parse
from buildoff.voxel.resolve import resolve
from buildoff.voxel.space import EMPTY, Space
from buildoff.voxel.toolsets import tool_set

Call = tuple[str, dict[str, Any]]
Spot = Sequence[float]

_SPACE = Space()
_COLORS = [EMPTY, *_SPACE.palette]
_NUMBERS = {color: number for number, color in enumerate(_COLORS)}
SIDE = _SPACE.size[0]
MIDDLE = (SIDE - 1) / 2


class Pen:
    def __init__(self, seed: str) -> None:
        self.calls: list[Call] = []
        self.random = random.Random(seed)
        self._cells = np.zeros(_SPACE.size, np.uint8)
        self._in_detail = False

    def box(self, a: Spot, b: Spot, color: str, **options: Any) -> None:
        self._draw("fill", {"from": _cell(a), "to": _cell(b), "color": color, **options})

    def line(self, points: Sequence[Spot], color: str, *thickness: int, **options: Any) -> None:
        start, *via, end = map(_cell, points)
        options |= dict(zip(("thickness", "end_thickness"), thickness, strict=False))
        bends = {"via": via} if via else {}
        self._draw("line", {"from": start, **bends, "to": end, "color": color, **options})

    def ball(self, center: Spot, radius: float | Spot, color: str, **options: Any) -> None:
        radii = list(radius) if isinstance(radius, Sequence) else [radius] * 3
        self._draw("ellipsoid", dict(center=list(center), radius=radii, color=color, **options))

    def cylinder(self, base: Spot, radius: float, height: int, color: str, **options: Any) -> None:
        shape = {"base": list(base), "radius": radius, "height": height, "color": color}
        self._draw("cylinder", shape | options)

    def cone(self, base: Spot, radius: float, height: int, color: str) -> None:
        self.cylinder(base, radius, height, color, top_radius=0)

    def mirror(self) -> None:
        """Copies the left half onto the right."""
        half = SIDE // 2
        flipped = self._cells[:half][::-1]
        np.copyto(self._cells[half:], flipped, where=flipped != 0)
        corners = {"from": [0, 0, 0], "to": [half - 1, SIDE - 1, SIDE - 1]}
        self._record("copy", corners | {"mirror": "x"})

    @contextmanager
    def detail(self) -> Iterator[None]:
        """Whatever is drawn inside costs one `place` call for each colour."""
        before = self._cells.copy()
        self._in_detail = True
        yield
        self._in_detail = False
        changed = np.argwhere(self._cells != before)
        numbers = self._cells[tuple(changed.T)]
        # Lowest first, so that a replay grows from the ground.
        groups = {number: changed[numbers == number] for number in np.unique(numbers).tolist()}
        for number in sorted(groups, key=lambda number: groups[number][:, 1].mean()):
            self._record("place", {"at": groups[number].tolist(), "color": _COLORS[number]})

    def dot(self, x: float, y: float, z: float, color: str) -> None:
        """One block, within `detail`. Beyond the arena it is dropped."""
        assert self._in_detail
        x, y, z = round(x), round(y), round(z)
        if 0 <= x < SIDE and 0 <= y < SIDE and 0 <= z < SIDE:
            self._cells[x, y, z] = _NUMBERS[color]

    def color(self, x: int, y: int, z: int) -> str:
        return _COLORS[int(self._cells[x, y, z])]

    def tops(self, *colors: str) -> list[tuple[int, int, int]]:
        """The blocks of these colours that are the highest in their columns."""
        heights = SIDE - 1 - (self._cells[:, ::-1] != 0).argmax(axis=1)
        highest = np.take_along_axis(self._cells, heights[:, None], axis=1)[:, 0]
        columns = np.argwhere(np.isin(highest, [_NUMBERS[color] for color in colors]))
        return [(x, int(heights[x, z]), z) for x, z in columns.tolist()]

    def surface(self, color: str) -> list[tuple[int, int, int]]:
        """The blocks of this colour that can be seen, from above or from a side."""
        air = np.pad(self._cells == 0, 1, constant_values=True)
        air[:, 0] = False
        seen = np.any([np.roll(air, way, axis) for axis in range(3) for way in (1, -1)], axis=0)
        cells = np.argwhere(seen[1:-1, 1:-1, 1:-1] & (self._cells == _NUMBERS[color]))
        return [(x, y, z) for x, y, z in cells.tolist()]

    def some(self, cells: list[tuple[int, int, int]], count: int) -> list[tuple[int, int, int]]:
        return self.random.sample(cells, min(count, len(cells)))

    def pick(self, choices: str) -> str:
        """One of these words."""
        return self.random.choice(choices.split())

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def _draw(self, tool: str, arguments: dict[str, Any]) -> None:
        (shape,) = parse([resolve(tool_set("structured").tool(tool).parse(arguments), _SPACE)])
        assert isinstance(shape, Shape)
        keys = shape.rows(_SPACE).keys()
        if shape.mode != "replace":
            keys = keys[(self._cells[unpack(keys)] == 0) == (shape.mode == "keep")]
        self._cells[unpack(keys)] = _NUMBERS[arguments["color"]]
        self._record(tool, arguments)

    def _record(self, tool: str, arguments: dict[str, Any]) -> None:
        if not self._in_detail:
            self.calls.append((tool, arguments))


def ring(radius: float, count: int, start: float = 0) -> list[tuple[float, float]]:
    """The x and z of evenly spaced points around the middle of the arena."""
    angles = (start + math.tau * step / count for step in range(count))
    return [(MIDDLE + radius * math.cos(a), MIDDLE + radius * math.sin(a)) for a in angles]


def _cell(spot: Spot) -> list[int]:
    return [round(value) for value in spot]
