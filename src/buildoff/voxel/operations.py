"""What the call log holds: each change to a grid, with nothing left to interpret."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from buildoff.errors import BadInput, describe_problems
from buildoff.voxel import shapes
from buildoff.voxel.build import Point
from buildoff.voxel.grid import Keys, pack, unpack
from buildoff.voxel.space import EMPTY, HEX_COLOR, Space
from buildoff.voxel.vocabulary import (
    FAR,
    MAX_BENDS,
    MAX_COPIES,
    MAX_LISTED_CELLS,
    MAX_THICKNESS,
    UNDO_DEPTH,
)

Logged = dict[str, Any]
"""An operation as JSON."""

_Integer = Annotated[int, Field(strict=True, ge=-2 * FAR, le=2 * FAR)]
_Point = tuple[_Integer, _Integer, _Integer]
_Thickness = Annotated[int, Field(strict=True, ge=1, le=MAX_THICKNESS)]
_Taper = Annotated[int, Field(strict=True, ge=0, le=FAR)]
_Form = Literal["solid", "hollow"]


class _Operation(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class _Boxed(_Operation):
    low: _Point
    high: _Point

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if any(a > b for a, b in zip(self.low, self.high, strict=True)):
            raise ValueError("low lies beyond high")
        return self


class _Colored(_Operation):
    color: str = Field(pattern=f"^({HEX_COLOR.pattern}|{EMPTY})$")
    mode: Literal["replace", "keep", "paint"]


class Place(_Colored):
    op: Literal["place"]
    cells: list[_Point] = Field(min_length=1, max_length=MAX_LISTED_CELLS)

    def rows(self, space: Space) -> shapes.Rows:
        space.require_inside("the cell", *self.cells)
        return shapes.cells(self.cells)


class Fill(_Boxed, _Colored):
    op: Literal["fill"]
    form: _Form

    def rows(self, space: Space) -> shapes.Rows:
        space.require_inside("the corner", self.low, self.high)
        return shapes.box(self.low, self.high, self.form == "hollow")


class Line(_Colored):
    op: Literal["line"]
    points: list[_Point] = Field(min_length=2, max_length=MAX_BENDS + 2)
    thickness: tuple[_Thickness, _Thickness]

    def rows(self, space: Space) -> shapes.Rows:
        space.require_inside("the point", *self.points)
        return shapes.line(self.points, self.thickness, space.size)


class Ellipsoid(_Boxed, _Colored):
    op: Literal["ellipsoid"]
    form: _Form
    part: Literal["whole", "top", "bottom"]

    def rows(self, space: Space) -> shapes.Rows:
        (x0, y0, z0), (x1, y1, z1) = self.low, self.high
        bottom = (y0 + y1 + 1) // 2 if self.part == "top" else y0
        top = (y0 + y1) // 2 if self.part == "bottom" else y1
        space.require_inside("the corner of its box", (x0, bottom, z0), (x1, top, z1))
        return shapes.ellipsoid(self.low, self.high, self.form == "hollow", range(bottom, top + 1))


class Cylinder(_Boxed, _Colored):
    op: Literal["cylinder"]
    form: _Form
    axis: Literal["x", "y", "z"]
    taper: tuple[_Taper, _Taper]

    def rows(self, space: Space) -> shapes.Rows:
        space.require_inside("the corner of its box", self.low, self.high)
        axis = "xyz".index(self.axis)
        return shapes.cylinder(self.low, self.high, axis, self.taper, self.form == "hollow")


class Clear(_Boxed):
    op: Literal["clear"]


class Copy(_Boxed):
    op: Literal["copy", "move"]
    at: _Point
    mirror: Literal["none", "x", "y", "z"]
    turns: int = Field(strict=True, ge=0, le=3)
    times: int = Field(strict=True, ge=1, le=MAX_COPIES)

    def corners(self, space: Space) -> list[shapes.Integers]:
        """The lowest corner of each copy."""
        step, span = np.subtract(self.at, self.low), np.subtract(self.high, self.low)
        corners = [self.at + step * copy for copy in range(self.times)]
        far = corners[-1] + (span[::-1] if self.turns % 2 else span)
        space.require_inside("the copy's corner", self.at, (far - corners[-1] + self.at).tolist())
        space.require_inside("the last copy's corner", corners[-1].tolist(), far.tolist())
        return corners

    def turned(self, keys: Keys) -> Keys:
        """Where these blocks lie in a copy whose lowest corner is [0, 0, 0]."""
        span = [b - a for a, b in zip(self.low, self.high, strict=True)]
        place = [values - start for values, start in zip(unpack(keys), self.low, strict=True)]
        if self.mirror != "none":
            axis = "xyz".index(self.mirror)
            place[axis] = span[axis] - place[axis]
        for _ in range(self.turns):
            place = [place[2], place[1], span[0] - place[0]]
            span.reverse()
        return pack(np.stack(place, axis=1))


class Undo(_Operation):
    op: Literal["undo"]
    steps: int = Field(strict=True, ge=1, le=UNDO_DEPTH)


Shape = Place | Fill | Line | Ellipsoid | Cylinder
Operation = Shape | Clear | Copy | Undo
_CALL = TypeAdapter(list[Annotated[Operation, Field(discriminator="op")]])


def parse(operations: object) -> list[Operation]:
    """One call's operations, which may come from a file that somebody changed."""
    try:
        return _CALL.validate_python(operations)
    except ValidationError as error:
        raise BadInput(
            f"these are not operations of this engine: {describe_problems(error.errors())}.",
            code="bad_operation",
        ) from None


def ordered(a: list[int], b: list[int]) -> tuple[Point, Point]:
    """The lowest and highest corners of the box between any two opposite ones."""
    x, y, z = (sorted(pair) for pair in zip(a, b, strict=True))
    return (x[0], y[0], z[0]), (x[1], y[1], z[1])
