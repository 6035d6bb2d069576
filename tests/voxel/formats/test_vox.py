import struct

import numpy as np
import pytest
from support.voxel_files import (
    TRIPOD,
    attributes,
    blocks_of,
    build_of,
    chunk,
    group,
    ints,
    model,
    noise,
    shape,
    transform,
    vox,
)

from buildoff.errors import BadInput
from buildoff.voxel.formats import decode_build, encode_build

DOT = model((1, 1, 1), (0, 0, 0, 1))
PALETTE = chunk("RGBA", bytes(byte for n in range(256) for byte in ((n + 1) % 256, 0, 0, 255)))
"""Colour number n has n for its red."""


def read(*chunks, **options):
    return decode_build(vox(*chunks, **options), "a.vox")


def numbers(*chunks):
    return {at: color[0] for at, color in blocks_of(read(*chunks, PALETTE).build).items()}


def test_z_becomes_up_and_y_points_away():
    axes = model((2, 2, 2), (0, 0, 0, 1), (1, 0, 0, 2), (0, 1, 0, 3), (0, 0, 1, 255))
    assert numbers(axes) == {(0, 0, 1): 1, (1, 0, 1): 2, (0, 0, 0): 3, (0, 1, 1): 255}


@pytest.mark.parametrize(
    ("number", "abgr"),
    [
        *[(1, "ffffffff"), (2, "ffccffff"), (7, "ffffccff"), (37, "ffffffcc"), (215, "ff330000")],
        *[(216, "ff0000ee"), (225, "ff000011"), (228, "ff00bb00"), (236, "ffee0000")],
        *[(246, "ffeeeeee"), (255, "ff111111")],
    ],
)
def test_the_default_palette_is_the_one_in_the_specification(number, abgr):
    build, _ = read(model((1, 1, 1), (0, 0, 0, number)), version=200)
    assert build.colors.tobytes() == bytes.fromhex(abgr)[:0:-1]


def test_a_reused_model_turns_about_its_pivot():
    # The specification's example takes (x, y, z) to (y, -z, -x). The bar's voxels have centres
    # at x = -0.5, 0.5 and 1.5 from its pivot, so turned they stand at z = 0.5, -0.5 and -1.5.
    bar = model((3, 1, 1), (0, 0, 0, 1), (1, 0, 0, 2), (2, 0, 0, 3))
    turned = transform(4, 3, _r=1 | 2 << 2 | 1 << 5 | 1 << 6, _t="5 0 0")
    found = numbers(bar, transform(0, 1), group(1, 2, 4), transform(2, 3), shape(3, 0), turned)
    assert found == {
        (0, 2, 0): 1,
        (1, 2, 0): 2,
        (2, 2, 0): 3,
        (6, 2, 1): 1,
        (6, 1, 1): 2,
        (6, 0, 1): 3,
    }


def test_a_parent_turns_its_childs_translation():
    quarter_turn = 1 | 0 << 2 | 1 << 4  # (x, y, z) to (-y, x, z)
    still = transform(0, 1), group(1, 2, 4), transform(2, 3), shape(3, 0)
    turned = transform(4, 5, _r=quarter_turn), group(5, 6), transform(6, 7, _t="4 0 0"), shape(7, 1)
    other = model((1, 1, 1), (0, 0, 0, 2))
    assert numbers(DOT, other, *still, *turned) == {(1, 0, 4): 1, (0, 0, 0): 2}


@pytest.mark.parametrize("how", [{"hidden": 1}, {"layer": 7}])
def test_hidden_objects_are_kept_with_a_note(how):
    layer = chunk("LAYR", ints(7) + attributes(_hidden=1) + ints(-1))
    scene = transform(0, 1), group(1, 2, 4), transform(2, 3), shape(3, 0)
    build, notes = read(DOT, *scene, transform(4, 3, _t="3 0 0", **how), layer)
    assert build.blocks == 2
    assert "Hidden objects" in notes[0]


def test_an_animation_gives_its_first_frame():
    models = DOT, model((2, 1, 1), (0, 0, 0, 1), (1, 0, 0, 1))
    keyframes = ints(1, 0, 2, 0) + attributes(_f=9) + ints(1) + attributes(_f=0)
    packed = read(chunk("PACK", ints(2)), *models)
    keyed = read(*models, transform(0, 1), chunk("nSHP", keyframes))
    assert (packed.build.blocks, keyed.build.blocks) == (1, 2)
    assert packed.notes == keyed.notes == ["Only the animation's first frame was read."]


DOUBLING = [group(n, n + 1, n + 1) for n in range(40)]


@pytest.mark.parametrize(
    ("chunks", "message"),
    [
        ([transform(0, 1), group(1, 0)], "contains itself"),
        ([*(group(n, n + 1) for n in range(300)), shape(300, 0)], "256 nodes deep"),
        ([*DOUBLING, shape(40, 0)], "200,000 nodes"),
        ([transform(0, 9)], "node 9"),
        ([transform(0, 1), shape(1, 5)], "model 5"),
        ([transform(0, 1, _r=0), shape(1, 0)], "not a rotation"),
        ([transform(0, 1, _t="1 2"), shape(1, 0)], "_t is"),
        ([group(0, 1, 2), shape(1, 0), transform(2, 1, _t="900 900 900")], "901 x 901 x 901"),
        ([chunk("XYZI", ints(2**30))], "cut off"),
    ],
)
def test_a_broken_scene_is_refused(chunks, message):
    with pytest.raises(BadInput, match=message):
        read(DOT, *chunks)


def test_the_written_file_follows_the_specification():
    data, notes = encode_build(build_of(TRIPOD), ".vox")
    assert struct.unpack_from("<4si4sii", data) == (b"VOX ", 150, b"MAIN", 0, len(data) - 20)
    assert struct.unpack_from("<3i", data, data.index(b"SIZE") + 12) == (3, 5, 4)
    voxels = np.frombuffer(data, np.uint8, 4 * len(TRIPOD), data.index(b"XYZI") + 16)
    palette = np.frombuffer(data, np.uint8, 1024, data.index(b"RGBA") + 12).reshape(256, 4)
    found = {(x, z, 4 - y): tuple(palette[n - 1, :3]) for x, y, z, n in voxels.reshape(-1, 4)}
    assert (found, notes) == (TRIPOD, [])


@pytest.mark.parametrize("size", [(515, 3, 2), (2, 257, 3), (3, 2, 300)])
def test_a_long_build_is_split_into_models_that_line_up(size):
    build = noise(1, size, share=0.9)
    data, notes = encode_build(build, ".vox")
    assert f"split into {-(-max(size) // 256)} models" in notes[0]
    assert blocks_of(decode_build(data, "a.vox").build) == blocks_of(build)


def test_too_many_colours_become_the_nearest_255():
    ramp = {(x, y, 0): (x * 8, y * 8, 90) for x in range(32) for y in range(32)}
    data, notes = encode_build(build_of(ramp), ".vox")
    build, _ = decode_build(data, "a.vox")
    found = blocks_of(build)
    assert notes == ["The build's 1,024 colours were mapped to the nearest 255."]
    assert len(build.colors) == 255
    assert np.abs([np.subtract(found[at], ramp[at]) for at in ramp]).mean() < 5
