"""The block types that MineBench accepts (its lib/blocks/palettes.json), and their other names."""

from buildoff.voxel.formats.block_colors import DYES
from buildoff.voxel.formats.blocks import state_of

SIMPLE = [
    *("stone", "cobblestone", "oak_planks", "bricks", "grass_block", "dirt", "sand", "oak_log"),
    *("oak_leaves", "water", "glass", "glowstone", "iron_block", "gold_block"),
    *(f"{dye}_wool" for dye in ("white", "black", "red", "blue", "green", "yellow")),
    *("orange_wool", "purple_wool"),
]
_ADVANCED = [
    *("stone_bricks", "mossy_stone_bricks", "cracked_stone_bricks", "granite", "diorite"),
    *("andesite", "deepslate", "spruce_planks", "birch_planks", "dark_oak_planks", "spruce_log"),
    *("birch_log", "quartz_block", "smooth_stone", "sandstone", "red_sandstone", "nether_bricks"),
    *("prismarine", "terracotta", "gravel", "clay", "snow", "ice", "packed_ice", "moss_block"),
    *("flowering_azalea_leaves", "lava", "soul_sand", "netherrack", "copper_block"),
    *("oxidized_copper", "obsidian", "crying_obsidian", "sea_lantern", "redstone_block"),
    *("emerald_block", "diamond_block", "lapis_block", "tinted_glass", "amethyst_block"),
    "ancient_debris",
    *(f"{dye}_wool" for dye in DYES),
    *(f"{dye}_concrete" for dye in ("white", "black", "red", "blue", "green", "yellow")),
]
TYPES = list(dict.fromkeys(SIMPLE + _ADVANCED))
_SPECIAL = ("water", "lava", "glass", "leaves", "glowstone", "lantern", "grass_block", "log")
PLAIN = [name for name in TYPES if not name.endswith(_SPECIAL)]
"""Opaque, unlit and alike on every side, so able to stand for a colour."""

_MINECRAFT_NAMES = {
    "snow": "snow_block",
    "grass": "grass_block",
    "iron": "iron_block",
    "gold": "gold_block",
    "ice_block": "ice",
    "glowstone_block": "glowstone",
    **dict.fromkeys(("planks", "oak_plank", "wood_planks"), "oak_planks"),
    **dict.fromkeys(("log", "wood_log"), "oak_log"),
    **dict.fromkeys(("stonebrick", "stone_brick"), "stone_bricks"),
}


def state_of_type(text: str) -> str:
    """The Minecraft block that a type means, however a model spelled it."""
    name = text.strip().lower().removeprefix("minecraft:").replace("-", "_").replace(" ", "_")
    return name if ":" in name else state_of(_MINECRAFT_NAMES.get(name, name))
