"""The colour of a Minecraft block, from a table of materials and the game's naming rules."""

import re
import tomllib
from importlib.resources import files

_TABLE = tomllib.loads(files(__package__).joinpath("block_colors.toml").read_text("utf-8"))
DYES: dict[str, list[str]] = _TABLE["dyes"]
WOODS: dict[str, list[str]] = _TABLE["woods"]
_BLOCKS: dict[str, str] = {
    name: color for names, color in _TABLE["blocks"].items() for name in names.split()
}

MAX_RULES_APPLIED = 6
_SHAPES = (
    "stairs|slab|wall|fence|fence_gate|door|trapdoor|button|pressure_plate|sign|hanging_sign|shelf"
)
_DYED = re.compile(
    f"({'|'.join(DYES)})_(?:(concrete)|(terracotta)|wool|carpet|bed|banner|candle|candle_cake"
    "|shulker_box|stained_glass|concrete_powder|glazed_terracotta)"
)
_WOODEN = re.compile(
    f"(stripped_)?({'|'.join(WOODS)})"
    "(?:_planks|_mosaic|_(log|wood|stem|hyphae|block|roots)|_(leaves|sapling|propagule|fungus))?"
)
_SIMPLER = [
    (re.compile(pattern), simpler)
    for pattern, simpler in (
        (r"^dead_\w+_coral\w*", "dead_coral"),
        (r"^(deepslate)_\w+_ore$", r"\1"),
        (r"^\w+_(cauldron|rail|command_block)$", r"\1"),
        (r"_?wall_(?=torch|sign|hanging|banner|fan|head|skull)", "_"),
        (r"^_", ""),
        (f"_({_SHAPES}|pane|pillar|fan|plant|cake|bulb|grate|bars|chain|chest|lantern|torch)$", ""),
        (r"_golem_statue$", ""),
        (r"(^|(?<=_))(cut|chiseled)_", ""),
        (
            r"^(waxed|polished|smooth|cracked|cobbled|infested|reinforced|gilded|potted|coarse"
            r"|rooted|muddy|suspicious|frosted|budding|pointed|carved|attached|sticky"
            r"|moving|chipped|damaged|calibrated|petrified|wet|short|tall|small|medium|large|big)_",
            "",
        ),
        (r"_bricks?$", ""),
    )
]


def color_of(name: str) -> bytes | None:
    """Red, green and blue for a name such as `waxed_cut_copper_slab`; None if it is unknown."""
    for _ in range(MAX_RULES_APPLIED):
        if color := _material(name):
            return bytes.fromhex(color)
        simpler = (pattern.sub(replacement, name) for pattern, replacement in _SIMPLER)
        if not (name := next((other for other in simpler if other != name), "")):
            break
    return None


def _material(name: str) -> str | None:
    # Stairs and slabs drop their material's ending: `brick_slab`, `quartz_stairs`.
    for spelling in (name, name + "s", name + "_block", name.removesuffix("_block")):
        if spelling in _BLOCKS:
            return _BLOCKS[spelling]
    if dyed := _DYED.fullmatch(name):
        dye, concrete, terracotta = dyed.groups()
        return DYES[dye][1 if concrete else 2 if terracotta else 0]
    if wooden := _WOODEN.fullmatch(name):
        stripped, wood, bark, leaves = wooden.groups()
        return WOODS[wood][2 if leaves else 1 if bark and not stripped else 0]
    return None
