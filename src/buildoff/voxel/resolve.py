"""From a tool's arguments to the operation that is logged. Fractions and colour names end here."""

import math

from buildoff.tools import Arguments
from buildoff.voxel import vocabulary
from buildoff.voxel.operations import Logged, ordered
from buildoff.voxel.space import EMPTY, Space


def resolve(call: Arguments, space: Space) -> Logged:
    """`call` holds the arguments of one of `vocabulary.DRAWING`."""
    if isinstance(call, vocabulary.Remove):
        if call.start and call.to:
            return {"op": "clear", **_box(call.start, call.to)}
        return {"op": "place", "cells": call.at, "color": EMPTY, "mode": "replace"}
    if isinstance(call, vocabulary.Copy):
        return _copy(call, space)
    assert isinstance(call, vocabulary.Shape)
    return _shape(call) | {"color": space.resolve(call.color), "mode": call.mode}


def _shape(call: vocabulary.Shape) -> Logged:
    match call:
        case vocabulary.Place():
            return {"op": "place", "cells": call.at}
        case vocabulary.Fill():
            return {"op": "fill", **_box(call.start, call.to), **_form(call.hollow)}
        case vocabulary.Line():
            points = [call.start, *(call.via or []), call.to]
            thickness = [call.thickness, call.end_thickness or call.thickness]
            return {"op": "line", "points": points, "thickness": thickness}
        case vocabulary.Ellipsoid():
            box = _around(call.center, call.radius)
            part = call.half or "whole"
            return {"op": "ellipsoid", **box, "part": part, **_form(call.hollow)}
        case vocabulary.Cylinder():
            return {"op": "cylinder", **_cylinder(call), **_form(call.hollow)}


def _form(hollow: bool) -> Logged:
    return {"form": "hollow" if hollow else "solid"}


def _box(a: list[int], b: list[int]) -> Logged:
    low, high = ordered(a, b)
    return {"low": list(low), "high": list(high)}


def _around(center: list[float], radius: list[float]) -> Logged:
    """A radius too small to reach a cell takes the cells on either side of the centre."""
    spans = list(zip(center, radius, strict=True))
    return _box([math.ceil(c - r) for c, r in spans], [math.floor(c + r) for c, r in spans])


def _cylinder(call: vocabulary.Cylinder) -> Logged:
    radii = call.radius, call.radius if call.top_radius is None else call.top_radius
    box = _around(call.base, [max(radii)] * 3)
    axis = "xyz".index(call.axis)
    box["low"][axis] = math.floor(call.base[axis])
    box["high"][axis] = box["low"][axis] + call.height - 1
    return {**box, "axis": call.axis, "taper": [round(2 * (max(radii) - r)) for r in radii]}


def _copy(call: vocabulary.Copy, space: Space) -> Logged:
    box = _box(call.start, call.to)
    reflected = [
        side - 1 - high if axis == call.mirror else low
        for axis, side, low, high in zip("xyz", space.size, box["low"], box["high"], strict=True)
    ]
    return {
        "op": "move" if call.move else "copy",
        **box,
        "at": call.at or reflected,
        "mirror": call.mirror or "none",
        "turns": call.turns,
        "times": call.times,
    }
