"""Builds made of named Minecraft blocks, and the blocks that stand in for colours."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from buildoff.voxel.build import Build, Cells, Point, crop
from buildoff.voxel.formats.block_colors import DYES, WOODS, color_of
from buildoff.voxel.formats.colors import Colors, nearest
from buildoff.voxel.formats.limits import too_large
from buildoff.voxel.formats.records import Decoded

MAX_STATES = 65_535
MAX_NAMES_SHOWN = 5
NEUTRAL = bytes([150, 150, 150])
EMPTY = {"air", "cave_air", "void_air", "structure_void"}
_STATE = re.compile(r"(?:([a-z0-9_.-]{1,64}):)?([a-z0-9_./-]{1,100})(\[[\w=,.-]{0,400}\])?")

STEADY = [
    *(f"{dye}_{material}" for dye in DYES for material in ("concrete", "wool", "terracotta")),
    *(f"{wood}_planks" for wood in list(WOODS)[:6]),
    *("stone", "smooth_stone", "andesite", "deepslate", "blackstone", "obsidian", "calcite"),
    *("diorite", "granite", "bricks", "terracotta", "sandstone", "red_sandstone", "end_stone"),
    *("quartz_block", "snow_block", "clay", "packed_ice", "prismarine", "dark_prismarine"),
    *("moss_block", "purpur_block", "amethyst_block", "nether_bricks", "netherrack"),
    *("iron_block", "gold_block", "diamond_block", "emerald_block", "lapis_block"),
]
"""Full blocks that stay as placed: none falls, flows, melts, decays or gives off power."""


@dataclass(frozen=True, eq=False, kw_only=True)
class BlockBuild(Build):
    """A build that remembers its blocks, since many of them share a colour."""

    kinds: Cells
    """Like `cells`: n is the block state `states[n - 1]`."""
    states: list[str]
    """Such as `minecraft:oak_stairs[facing=east]`."""
    region: Point | None
    """The size of the schematic that it came from, air included. `origin` is its place in that."""


def region_of(build: Build) -> Point | None:
    return build.region if isinstance(build, BlockBuild) else None


def name_of(state: str) -> str:
    """`oak_log` for `minecraft:oak_log[axis=y]`. A mod's block or a malformed one gives ""."""
    parts = _STATE.fullmatch(state)
    return parts[2] if parts and parts[1] in (None, "minecraft") else ""


def is_state(text: str) -> bool:
    return bool(_STATE.fullmatch(text))


def state_of(name: str) -> str:
    # Leaves decay away from a tree unless they are marked as placed.
    return f"minecraft:{name}" + ("[persistent=true]" if name.endswith("_leaves") else "")


def colors_of(states: Sequence[str]) -> Colors:
    colors = b"".join(color_of(name_of(state)) or NEUTRAL for state in states)
    return np.frombuffer(colors, np.uint8).reshape(-1, 3)


def kind_numbers(states: Sequence[str]) -> Cells:
    """What each state is in a grid of kinds: its place counted from 1, or 0 if it is air."""
    if len(states) > MAX_STATES:
        raise too_large(f"the file has more than {MAX_STATES:,} kinds of block")
    numbers = [0 if name_of(state) in EMPTY else n for n, state in enumerate(states, 1)]
    return np.array(numbers, np.min_scalar_type(len(states)))


def from_blocks(
    kinds: Cells, states: Sequence[str], origin: Point = (0, 0, 0), region: Point | None = None
) -> Decoded:
    # Cropping with each state's index for its colour tells which states are in use.
    labels = np.arange(len(states), dtype="<u4").view(np.uint8).reshape(-1, 4)[:, :3]
    labelled = crop(kinds, labels, origin)
    used = [states[int.from_bytes(label.tobytes(), "little")] for label in labelled.colors]
    colors, numbers = np.unique(colors_of(used), axis=0, return_inverse=True)
    renumber = np.append(0, numbers + 1).astype(np.min_scalar_type(len(colors)))
    cells = renumber[labelled.cells]
    build = BlockBuild(
        cells, colors, labelled.origin, kinds=labelled.cells, states=used, region=region
    )
    unknown = [state for state in used if not color_of(name_of(state))]
    return Decoded(build, [f"Unknown blocks are grey: {listed(unknown)}."] if unknown else [])


def stand_ins(colors: Colors, choices: Sequence[str], exact: Sequence[str]) -> list[str]:
    """For each colour, the block in `exact` that has that very colour, or the nearest choice."""
    same = {color_of(name): name for name in exact}
    best = nearest(colors, colors_of(choices))
    return [same.get(color.tobytes(), choices[n]) for color, n in zip(colors, best, strict=True)]


def mapping_notes(colors: Colors, names: Sequence[str]) -> list[str]:
    if np.array_equal(colors, colors_of(names)):
        return []
    return [f"Each colour became the nearest building block: {listed(names)}."]


def listed(states: Sequence[str]) -> str:
    names = sorted({state.partition("[")[0].removeprefix("minecraft:")[:60] for state in states})
    more = len(names) - MAX_NAMES_SHOWN
    return ", ".join(names[:MAX_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
