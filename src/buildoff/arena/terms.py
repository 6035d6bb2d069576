"""From what an operator asks for to a voxel contract."""

from pathlib import Path
from typing import Any, Self, cast

from pydantic import Field, RootModel

from buildoff.errors import BadInput
from buildoff.rules.contract import Budgets, Contract, Track, block_budgets
from buildoff.validation import Strict, read_toml, validate
from buildoff.voxel.space import Space
from buildoff.voxel.toolsets import tool_set

CONTROLLED_TRACKS: tuple[Track, ...] = ("structured", "open")


def controlled_track(name: str) -> Track:
    if name.lower() not in CONTROLLED_TRACKS:
        raise BadInput(f'The track "{name}" is unknown. Use {" or ".join(CONTROLLED_TRACKS)}.')
    return cast(Track, name.lower())


class Terms(Strict):
    """Only what differs from the default, or from the contract that is being changed."""

    size: int | tuple[int, int, int] | None = None
    color_mode: str | None = None
    palette: dict[str, str] | None = None
    budgets: dict[str, int] = Field(default_factory=dict)

    @classmethod
    def from_options(
        cls, size: str | None, colors: str | None, palette: Path | None, budgets: list[str] | None
    ) -> Self:
        sides = size.lower().split("x") if size else []
        amounts = (budget.partition("=") for budget in budgets or [])
        given = {
            "size": sides[0] if len(sides) == 1 else sides or None,
            "color_mode": colors and colors.lower(),
            "palette": palette and read_toml(RootModel[dict[str, str]], palette).root,
            "budgets": {name.strip().replace("-", "_"): amount for name, _, amount in amounts},
        }
        return validate(cls, given, "contract")

    def contract(self, track: Track, base: Contract | None = None) -> Contract:
        """With today's tools for the track."""
        old_space = (base and base.space) or Space()
        changes = self.model_dump(exclude_none=True, exclude={"budgets"})
        if isinstance(self.size, int):
            changes["size"] = (self.size,) * 3
        space = validate(Space, {**old_space.model_dump(), **changes}, "contract")
        # A budget that stood at its default follows the new arena's size.
        old = base.budgets.model_dump() if base and base.budgets else {}
        chosen = dict(old.items() - block_budgets(old_space).items())
        budgets = {**block_budgets(space), **chosen, **self.budgets}
        tools: Any = "structured" if track == "structured" else "open"
        return Contract(
            tool_set=tools,
            tool_schema_sha256=tool_set(tools).sha256,
            space=space,
            budgets=validate(Budgets, budgets, "budgets"),
        )
