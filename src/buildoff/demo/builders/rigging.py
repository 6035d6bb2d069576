"""Hulls, sails and wings: the curved sheets of the detailed builders, drawn in `Pen.detail`."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

from buildoff.demo.builders.pen import Pen, Spot

KEEL = 32
"""The x of a ship's centre line."""


def hull(
    pen: Pen, span: range, shape: Callable[[float], tuple[float, float]], planks: Sequence[str]
) -> None:
    """`shape` gives the half-width and the rail's height, from 0 at the stern to 1 at the bow.

    `planks` are the colours from the rail down; the last one goes on to the keel.
    """
    for z in span:
        beam, height = shape((z - span.start) / (len(span) - 1))
        rail = round(height)
        for y in range(2, rail + 1):
            reach = round(beam * min(1, 0.5 + 0.09 * (y - 1)))
            plank = planks[min(rail - y, len(planks) - 1)]
            for x in range(-reach, reach + 1):
                inboard = abs(x) < reach and z != span.start and y >= rail - 1
                if not inboard:
                    pen.dot(KEEL + x, y, z, plank)
                elif y < rail:
                    pen.dot(KEEL + x, y, z, "tan" if x % 2 else "sand")


def sail(pen: Pen, mast: int, rows: range, reach: float, stripes: Sequence[str]) -> None:
    """A square sail, full of wind from astern, with its yard."""
    belly = 1 + len(rows) / 4
    for y in rows:
        down = (rows[-1] - y) / len(rows)
        half = round(reach * (0.86 + 0.14 * down))
        for x in range(-half, half + 1):
            across = 1 - (x / (half + 1)) ** 2
            if y - rows.start >= round(1.4 * across):
                z = mast + 1 + round(belly * math.sin(2.3 * down + 0.1) * (0.35 + 0.65 * across))
                for layer in (z - 1, z):
                    pen.dot(KEEL + x, y, layer, stripes[(abs(x) + 1) // 3 % len(stripes)])
    pen.box((KEEL - reach, rows.stop, mast + 1), (KEEL + reach, rows.stop, mast + 1), "dark_brown")


def pennant(pen: Pen, y: int, mast: int, color: str) -> None:
    for step in range(1, 8):
        for drop in range(3 - step // 3):
            pen.dot(KEEL + round(math.sin(step * 0.7)), y - drop, mast + step, color)


def triangle(pen: Pen, apex: Spot, a: Spot, b: Spot, color: str, scallop: float = 0) -> None:
    """`scallop` is the share by which the edge from `a` to `b` curves in."""
    rays = int(2 * math.dist(a, b)) + 1
    steps = int(1.5 * max(math.dist(apex, a), math.dist(apex, b)))
    for ray in range(rays + 1):
        along = ray / rays
        length = 1 - scallop * math.sin(math.pi * along)
        dx, dy, dz = (p + (q - p) * along - o for o, p, q in zip(apex, a, b, strict=True))
        for step in range(steps + 1):
            t = length * step / steps
            pen.dot(apex[0] + dx * t, apex[1] + dy * t, apex[2] + dz * t, color)


def wing(pen: Pen, arm: Sequence[Spot], tips: Sequence[Spot], bone: str, skin: str) -> None:
    """`arm` runs from the shoulder to the wrist. The last of `tips` lies on the body."""
    wrist = arm[-1]
    for a, b in pairwise(tips):
        triangle(pen, wrist, a, b, skin, scallop=0.22)
    for a, b in pairwise(arm):
        triangle(pen, tips[-1], a, b, skin)
    pen.line(arm, bone, 4, 3)
    for tip in tips[:-1]:
        pen.line([wrist, tip], bone, 2, 1)
