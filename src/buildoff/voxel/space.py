"""The arena that a run builds in: its bounds and its colours."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from buildoff.errors import BadInput

MAX_SIDE = 512
MAX_PALETTE = 255
EMPTY = "empty"
"""The colour that removes blocks."""
HEX_COLOR = re.compile("#[0-9a-f]{6}")
_COLOR_NAME = re.compile("[a-z][a-z0-9_]{0,31}")

DEFAULT_PALETTE = {
    "white": "#f4f2ec",
    "light_gray": "#c3c6c9",
    "gray": "#8b9096",
    "dark_gray": "#54595f",
    "black": "#202227",
    "cream": "#f1e2b8",
    "sand": "#dcc389",
    "tan": "#bf9560",
    "brown": "#8a5a36",
    "dark_brown": "#533623",
    "brick": "#b5573c",
    "dark_red": "#86222a",
    "red": "#d63a34",
    "orange": "#f08630",
    "gold": "#e3ac2b",
    "yellow": "#fbe15a",
    "lime": "#a3d154",
    "green": "#58a548",
    "dark_green": "#2c6b3c",
    "olive": "#7c8440",
    "mint": "#a5e3c4",
    "teal": "#24908f",
    "cyan": "#56c8dc",
    "light_blue": "#a5d5f2",
    "blue": "#3274cf",
    "navy": "#213a75",
    "slate": "#5c7191",
    "lavender": "#b9a5e3",
    "purple": "#7446ab",
    "magenta": "#c8459b",
    "pink": "#f4a6bf",
    "peach": "#f6c29e",
}

Side = Annotated[int, Field(ge=1, le=MAX_SIDE)]


class Space(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", validate_default=True)

    size: tuple[Side, Side, Side] = (64, 64, 64)
    color_mode: Literal["palette", "rgb"] = "palette"
    palette: dict[str, str] = Field(default=DEFAULT_PALETTE, min_length=1, max_length=MAX_PALETTE)

    @field_validator("palette")
    @classmethod
    def _in_one_spelling(cls, palette: dict[str, str]) -> dict[str, str]:
        tidy: dict[str, str] = {}
        for given, value in palette.items():
            name = _tidy(given)
            if not _COLOR_NAME.fullmatch(name) or name == EMPTY:
                raise ValueError(
                    f"{given[:40]!r} cannot name a colour. Use up to 32 letters, digits and "
                    f"underscores that start with a letter, other than {EMPTY!r}"
                )
            if name in tidy:
                raise ValueError(f"the colour {name} is named twice. Keep one")
            tidy[name] = _tidy(value)
            if not HEX_COLOR.fullmatch(tidy[name]):
                raise ValueError(f"{name} is {value[:40]!r}. Write it as #rrggbb")
        return dict(sorted(tidy.items()))

    def resolve(self, color: str) -> str:
        """A colour as an agent wrote it, as `#rrggbb` or `EMPTY`."""
        name = _tidy(color)
        found = self.palette.get(name) or self.palette.get(name.replace("grey", "gray")) or name
        if found == EMPTY or found in self.palette.values():
            return found
        if self.color_mode == "rgb" and HEX_COLOR.fullmatch(found):
            return found
        choices = ["#rrggbb"] * (self.color_mode == "rgb") + [*self.palette, EMPTY]
        raise BadInput(
            f"the colour {color[:40]!r} is unknown. Use one of: {', '.join(choices)}.",
            code="unknown_color",
        )

    def require_inside(self, what: str, *points: Sequence[int]) -> None:
        for point in points:
            for axis, value, side in zip("xyz", point, self.size, strict=True):
                if not 0 <= value < side:
                    raise BadInput(
                        f"{what} {list(point)} is outside the arena "
                        f"({axis} runs from 0 to {side - 1}).",
                        code="out_of_bounds",
                    )


def _tidy(color: str) -> str:
    return color.strip().lower().replace(" ", "_").replace("-", "_")
