import pytest

from buildoff.voxel.formats.block_colors import color_of


@pytest.mark.parametrize(
    ("name", "material"),
    [
        ("dark_oak_fence_gate", "dark_oak_planks"),
        ("stripped_birch_log", "birch_planks"),
        ("oak_wall_hanging_sign", "oak_planks"),
        ("light_blue_stained_glass_pane", "light_blue_wool"),
        ("red_wall_banner", "red_wool"),
        ("waxed_oxidized_cut_copper_stairs", "oxidized_copper"),
        ("polished_blackstone_brick_wall", "blackstone"),
        ("smooth_red_sandstone_slab", "red_sandstone"),
        ("brick_stairs", "bricks"),
        ("quartz_pillar", "quartz_block"),
        ("soul_wall_torch", "soul_torch"),
        ("potted_poppy", "poppy"),
        ("dead_fire_coral_wall_fan", "dead_coral"),
        ("trapped_chest", "chest"),
    ],
)
def test_a_block_takes_its_materials_colour(name, material):
    assert color_of(name) == color_of(material) is not None


def test_like_names_of_different_materials_stay_apart():
    names = ["blue_wool", "light_blue_wool", "blue_concrete", "blue_terracotta", "blue_ice"]
    names += ["oak_planks", "oak_log", "oak_leaves", "dark_oak_planks", "red_sand", "sand"]
    assert len({color_of(name) for name in names} - {None}) == len(names)


@pytest.mark.parametrize("name", ["", "mystery_block", "polished_mystery_stairs", "red_herring"])
def test_an_unknown_name_has_no_colour(name):
    assert color_of(name) is None
