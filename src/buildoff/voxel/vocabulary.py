"""The voxel tools, as agents see them.

A change here changes a tool set's hash, and so starts new boards.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from buildoff.tools import Arguments, Tool
from buildoff.voxel.space import MAX_SIDE

MAX_LISTED_CELLS = 20_000
MAX_BENDS = 30
MAX_THICKNESS = 16
MAX_COPIES = 64
MAX_VIEWS = 4
MAX_SCRIPT_CHARACTERS = 100_000
UNDO_DEPTH = 50
FAR = 1_000_000
"""No number is larger, so that geometry cannot overflow."""


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    """One bare point is a list of one."""
    bare = isinstance(value, list | tuple) and value and isinstance(value[0], int | float)
    return [value] if bare else value


def _thrice(value: Any) -> Any:
    return [value] * 3 if isinstance(value, int | float) else value


_Three = Field(min_length=3, max_length=3)
_AnyCase = BeforeValidator(_lower)
# The bounds stay out of the schema, where they would only be noise.
_Near = Field(ge=-FAR, le=FAR, json_schema_extra={"minimum": None, "maximum": None})

Cell = Annotated[list[Annotated[int, _Near]], _Three]
Cells = Annotated[
    list[Cell], Field(min_length=1, max_length=MAX_LISTED_CELLS), BeforeValidator(_listed)
]
Center = Annotated[list[Annotated[float, _Near]], _Three]
Radius = Annotated[float, Field(ge=0, le=MAX_SIDE)]
Thickness = Annotated[int, Field(ge=1, le=MAX_THICKNESS)]
Axis = Annotated[Literal["x", "y", "z"], _AnyCase]
Color = Annotated[
    str, Field(description='A palette name, #rrggbb in RGB mode, or "empty" to carve.')
]
Mode = Annotated[
    Literal["replace", "keep", "paint"],
    _AnyCase,
    Field(description="keep: fill empty cells only. paint: recolour existing blocks only."),
]


class Place(Arguments):
    at: Cells = Field(description="Cells, as [[x, y, z], ...].")
    color: Color
    mode: Mode = "replace"


class _Box(Arguments):
    start: Cell = Field(alias="from", description="A corner, [x, y, z].")
    to: Cell = Field(description="The opposite corner, included.")


class _OptionalBox(Arguments):
    start: Cell | None = Field(None, alias="from", description="A corner, [x, y, z].")
    to: Cell | None = Field(None, description="The opposite corner, included.")

    @model_validator(mode="after")
    def _both_corners(self) -> Self:
        if (self.start is None) != (self.to is None):
            raise ValueError("a box needs both from and to")
        return self


class Remove(_OptionalBox):
    at: Cells | None = Field(None, description="Cells, as [[x, y, z], ...], instead of a box.")

    @model_validator(mode="after")
    def _box_or_cells(self) -> Self:
        if (self.start is None) == (self.at is None):
            raise ValueError("give either from and to, or at")
        return self


class Fill(_Box):
    color: Color
    hollow: bool = Field(False, description="Only the six faces; the inside is left as it is.")
    mode: Mode = "replace"


class Line(Arguments):
    start: Cell = Field(alias="from", description="The first cell, [x, y, z].")
    to: Cell = Field(description="The last cell.")
    color: Color
    via: Annotated[list[Cell], Field(max_length=MAX_BENDS), BeforeValidator(_listed)] | None = (
        Field(None, description="Cells to bend at on the way, in order.")
    )
    thickness: Thickness = Field(1, description="Blocks across.")
    end_thickness: Thickness | None = Field(None, description="Taper to this at the last cell.")
    mode: Mode = "replace"


class Ellipsoid(Arguments):
    center: Center = Field(description="[x, y, z]. Halves, such as 31.5, give even widths.")
    radius: Annotated[list[Radius], _Three, BeforeValidator(_thrice)] = Field(
        description="Along [x, y, z]: it reaches from center - radius to center + radius."
    )
    color: Color
    half: Annotated[Literal["top", "bottom"], _AnyCase] | None = Field(
        None, description="Only this half: a dome or a bowl."
    )
    hollow: bool = Field(False, description="Only the curved shell.")
    mode: Mode = "replace"


class Cylinder(Arguments):
    base: Center = Field(description="The centre of its low end. Halves give even widths.")
    radius: Radius = Field(description="At the base.")
    height: int = Field(ge=1, le=MAX_SIDE, description="Blocks along the axis, from the base.")
    color: Color
    top_radius: Radius | None = Field(None, description="At the far end; 0 makes a cone.")
    axis: Axis = "y"
    hollow: bool = Field(False, description="A tube with open ends.")
    mode: Mode = "replace"


class Copy(_Box):
    at: Cell | None = Field(None, description="The lowest corner of the copy.")
    mirror: Axis | None = Field(None, description="Flip along this axis, before any turn.")
    turns: int = Field(0, ge=0, le=3, description="Quarter turns about y; one turns +z to +x.")
    times: int = Field(1, ge=1, le=MAX_COPIES, description="Copies, each the same step further.")
    move: bool = Field(False, description="Remove the original.")

    @model_validator(mode="after")
    def _has_a_place(self) -> Self:
        if self.at is None and (self.mirror is None or self.turns):
            raise ValueError("give at, the lowest corner of the copy")
        return self


class Undo(Arguments):
    steps: int = Field(1, ge=1, le=UNDO_DEPTH)


class Inspect(_OptionalBox):
    view: Annotated[Literal["summary", "slices", "blocks"], _AnyCase] = "summary"
    axis: Axis = Field("y", description="What slices are cut across.")
    skip: int = Field(0, ge=0, le=MAX_SIDE**3, description="The last answer's next_skip.")


class Finish(Arguments):
    pass


class View(Arguments):
    yaw: float = Field(35, ge=-360, le=360, description="Degrees: 0 looks from +z, 90 from +x.")
    pitch: float = Field(28, ge=-90, le=90, description="Degrees above the horizon.")


class Render(Arguments):
    views: Annotated[list[View], Field(min_length=1, max_length=MAX_VIEWS)] | None = Field(
        None, description="One picture each. Left out: one from the front right."
    )
    size: int = Field(512, ge=64, le=1024, description="Pixels a side.")


class Script(Arguments):
    code: str = Field(max_length=MAX_SCRIPT_CHARACTERS, description="Python source.")
    seed: int = Field(0, ge=0, le=2**31 - 1, description="Seeds the random module.")


Shape = Place | Fill | Line | Ellipsoid | Cylinder

DRAWING = (
    Tool(
        "place",
        "Put blocks of one colour in the listed cells. A cell is [x, y, z], counted from 0, "
        "with y up. The ground is y = 0 and the front of a build faces +z.",
        Place,
    ),
    Tool("remove", "Remove every block in a box, or in the listed cells.", Remove),
    Tool("fill", "Fill the box between two corners, given in either order.", Fill),
    Tool("line", "Draw a line, which may bend and taper: a beam, rope, limb or tail.", Line),
    Tool("ellipsoid", "Draw a ball, egg, dome or bowl.", Ellipsoid),
    Tool("cylinder", "Draw a cylinder, cone, disc or tube.", Cylinder),
    Tool(
        "copy",
        "Copy or move the blocks in a box, mirrored or turned if you wish. Its empty cells erase "
        "nothing. With mirror and no at, the copy is reflected across the middle of the arena.",
        Copy,
    ),
)
STRUCTURED = (
    *DRAWING,
    Tool("undo", "Take back the latest building calls that still stand.", Undo),
    Tool(
        "inspect",
        "Read the build, or the part in a box. summary: bounds and blocks of each colour. slices: "
        "layers drawn in letters. blocks: each one as [x, y, z, colour].",
        Inspect,
    ),
    Tool("finish", "Hand in the build and end the run. Only a finished build is voted on.", Finish),
)
OPEN = (
    *STRUCTURED,
    Tool("render", "See lit pictures of the build.", Render),
    Tool(
        "script",
        "Build with a Python script, which applies whole or not at all. It can import math and "
        "random, and call place(at, color), remove(from_, to), fill(from_, to, color), "
        "line(from_, to, color), ellipsoid(center, radius, color), cylinder(base, radius, height, "
        "color) and copy(from_, to, at), with the tools' other arguments as keywords. Each such "
        "call costs one action, so give place many cells at once. Cells are whole numbers: use "
        "round(). SIZE is the arena's size. A script cannot read the build, and keeps no "
        "variables for the next. What it prints comes back.",
        Script,
    ),
)
