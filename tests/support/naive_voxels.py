"""The tools as the docs define them, a cell at a time, sharing no code with the engine."""

import math
from fractions import Fraction
from itertools import pairwise, product

HALF = Fraction(1, 2)


class Refused(Exception):
    pass


class NaiveSite:
    def __init__(self, size, palette, blocks_per_call, total_blocks):
        self.size, self.palette = size, palette | {"empty": None}
        self.blocks_per_call, self.total_blocks = blocks_per_call, total_blocks
        self.blocks, self.history = {}, []

    def call(self, tool, a):
        if tool == "undo":
            if a["steps"] > len(self.history):
                raise Refused
            self.blocks = self.history[-a["steps"]]
            del self.history[-a["steps"] :]
            return
        writes, covered = (
            getattr(self, tool)(a) if tool in ("copy", "remove") else self.ink(tool, a)
        )
        blocks = {cell: color for cell, color in (self.blocks | writes).items() if color}
        if covered > self.blocks_per_call or len(blocks) > self.total_blocks:
            raise Refused
        self.history.append(self.blocks)
        self.blocks = blocks

    def inside(self, cell):
        return all(0 <= value < side for value, side in zip(cell, self.size, strict=True))

    def require(self, cells):
        if not all(map(self.inside, cells)):
            raise Refused
        return cells

    def ink(self, tool, a):
        cells = getattr(self, tool)(a)
        wanted = {"replace": (True, False), "keep": (False,), "paint": (True,)}[a["mode"]]
        color = self.palette[a["color"]]
        return {cell: color for cell in cells if (cell in self.blocks) in wanted}, len(cells)

    def remove(self, a):
        cells = self.require(between(a["from"], a["to"])) & self.blocks.keys()
        return dict.fromkeys(cells), len(cells)

    def copy(self, a):
        source = self.require(between(a["from"], a["to"]))
        moved = {cell: list(cell) for cell in source}
        for place in moved.values():
            if a["mirror"]:
                place["xyz".index(a["mirror"])] *= -1
            for _ in range(a["turns"]):
                place[0], place[2] = place[2], -place[0]
        least = [min(values) for values in zip(*moved.values(), strict=True)]
        held = source & self.blocks.keys()
        writes = dict.fromkeys(held) if a["move"] else {}
        for n in range(a["times"]):
            at = [t + n * (t - s) - m for t, s, m in zip(a["at"], min(source), least, strict=True)]
            target = {cell: plus(place, at) for cell, place in moved.items()}
            self.require(target.values())
            writes |= {target[cell]: self.blocks[cell] for cell in held}
        return writes, len(held) * a["times"]

    def place(self, a):
        return self.require(set(map(tuple, a["at"])))

    def fill(self, a):
        cells = self.require(between(a["from"], a["to"]))
        return shell(cells, cells) if a["hollow"] else cells

    def ellipsoid(self, a):
        low, high = around(a["center"], a["radius"])
        side = {None: 0, "top": 1, "bottom": -1}[a["half"]]
        kept = {c for c in between(low, high) if side * (2 * c[1] - low[1] - high[1]) >= 0}
        cells = ellipsoid(low, high)
        return (shell(cells, cells) if a["hollow"] else cells) & self.require(kept)

    def cylinder(self, a):
        axis, radii = "xyz".index(a["axis"]), (a["radius"], a["top_radius"])
        low, high = around(a["base"], [max(radii)] * 3)
        low[axis] = math.floor(a["base"][axis])
        high[axis] = low[axis] + a["height"] - 1
        first, last = (round(2 * (max(radii) - radius)) for radius in radii)
        cells = set()
        for cell in self.require(between(low, high)):
            along = Fraction(cell[axis] - low[axis], max(a["height"] - 1, 1))
            narrower, total = math.floor(first + (last - first) * along), 0
            for i in {0, 1, 2} - {axis}:
                width = high[i] - low[i] + 1
                total += share(cell[i], low[i], high[i], max(width - narrower, 2 - width % 2))
            if total < 1:
                cells.add(cell)
        ends = between([v - 1 for v in low], [v + 1 for v in high])
        ends = {cell for cell in ends if not low[axis] <= cell[axis] <= high[axis]}
        return shell(cells, cells | ends) if a["hollow"] else cells

    def line(self, a):
        points = self.require([a["from"], *a["via"], a["to"]])
        path = points[:1]
        for start, end in pairwise(points):
            way = [q - p for p, q in zip(start, end, strict=True)]
            steps = max(map(abs, way))
            path += [plus(start, [away(d * (n + 1), steps) for d in way]) for n in range(steps)]
        cells = set()
        for n, cell in enumerate(path):
            growth = a["end_thickness"] - a["thickness"]
            width = a["thickness"] + away(growth * n, max(len(path) - 1, 1))
            low = [value - (width - 1) // 2 for value in cell]
            cells |= ellipsoid(low, [value + width - 1 for value in low])
        return set(filter(self.inside, cells))


def plus(a, b):
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def away(numerator, denominator):
    return int(Fraction(numerator, denominator) + (HALF if numerator > 0 else -HALF))


def between(a, b):
    return set(product(*(range(min(ends), max(ends) + 1) for ends in zip(a, b, strict=True))))


def around(center, radius):
    spans = [
        sorted([math.ceil(c - r), math.floor(c + r)]) for c, r in zip(center, radius, strict=True)
    ]
    return [span[0] for span in spans], [span[1] for span in spans]


def share(value, low, high, width):
    return Fraction(2 * value - low - high, width) ** 2


def ellipsoid(low, high):
    return {
        cell
        for cell in between(low, high)
        if sum(share(v, a, b, b - a + 1) for v, a, b in zip(cell, low, high, strict=True)) < 1
    }


def shell(cells, solid):
    steps = list(product((-1, 0, 1), repeat=3))
    return {cell for cell in cells if any(plus(cell, step) not in solid for step in steps)}
