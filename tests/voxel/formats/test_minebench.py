import itertools
import json

import pytest
from support.voxel_files import TRIPOD, blocks_of, build_of, noise, states_of

from buildoff.errors import BadInput
from buildoff.voxel.formats import decode_build, encode_build
from buildoff.voxel.formats.minebench_types import TYPES


def read(**lists):
    return decode_build(json.dumps({"version": "1.0", "blocks": [], **lists}).encode(), "a.json")


def point(*at):
    return dict(zip("xyz", at, strict=True))


def block(x, y, z, kind="stone"):
    return point(x, y, z) | {"type": kind}


def box(*corners, kind="stone"):
    return dict(zip(("x1", "y1", "z1", "x2", "y2", "z2"), corners, strict=True)) | {"type": kind}


def line(start, end, kind="stone"):
    return {"from": point(*start), "to": point(*end), "type": kind}


def written(build):
    """Types by position, as MineBench expands them."""
    file, found = json.loads(encode_build(build, ".json").data), {}
    assert file["version"] == "1.0"
    for item in file["boxes"]:
        spans = (range(item[f"{axis}1"], item[f"{axis}2"] + 1) for axis in "xyz")
        found |= dict.fromkeys(itertools.product(*spans), item["type"])
    return found | {(item["x"], item["y"], item["z"]): item["type"] for item in file["blocks"]}


def test_boxes_then_lines_then_blocks_and_the_last_wins():
    build, notes = read(
        blocks=[block(7, 1, 2, "clay"), block(7, 1, 2, "sand")],
        lines=[line((7, 1, 2), (6, 1, 2), "dirt")],
        boxes=[box(7, 1, 2, 5, 1, 2)],
    )
    assert (build.origin, notes) == ((5, 1, 2), [])
    assert list(states_of(build).values()) == [f"minecraft:{n}" for n in ("stone", "dirt", "sand")]


@pytest.mark.parametrize("ends", [((0, 0, 0), (2, 1, 0)), ((2, 1, 0), (0, 0, 0))])
def test_a_line_rounds_halves_up(ends):
    assert set(blocks_of(read(lines=[line(*ends)]).build)) == {(0, 0, 0), (1, 1, 0), (2, 1, 0)}


def test_types_and_numbers_are_read_as_minebench_reads_them():
    kinds = [" Minecraft:Oak-Planks ", "planks", "grass", "snow"]
    build, notes = read(blocks=[block(float(x), 0, 0, kind) for x, kind in enumerate(kinds)])
    names = [state.removeprefix("minecraft:") for state in states_of(build).values()]
    assert (names, notes) == (["oak_planks", "oak_planks", "grass_block", "snow_block"], [])


def test_differences_from_minebench_are_noted():
    build, notes = read(boxes=[box(-1, 0, 0, 1, 0, 0)], blocks=[block(0, 0, 0, "air")])
    assert set(blocks_of(build)) == {(0, 0, 0), (2, 0, 0)}
    assert [note.split()[0] for note in notes] == ["Blocks", "Air"]
    assert set(written(build)) == {(0, 0, 0), (2, 0, 0)}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_are_read(encoding):
    data = json.dumps({"blocks": [block(0, 0, 0)]}).encode(encoding)
    assert decode_build(data, "A.JSON").build.blocks == 1


def test_the_written_file_keeps_positions_and_uses_minebenchs_types():
    found = written(build_of({(x + 9, y, z): color for (x, y, z), color in TRIPOD.items()}))
    assert set(found) == {(x + 9, y, z) for x, y, z in TRIPOD}
    assert [found[11, 0, 0], found[9, 0, 4]] == ["redstone_block", "blue_wool"]
    colourful = noise(2, (9, 8, 7), colors=200)
    assert set(written(colourful)) == set(blocks_of(colourful))
    assert set(written(colourful).values()) <= set(TYPES)


@pytest.mark.parametrize("through", [".schem", ".vox"])
def test_every_minebench_type_survives_another_format(through):
    build, notes = read(blocks=[block(x, 0, 0, kind) for x, kind in enumerate(TYPES)])
    again, _ = decode_build(encode_build(build, through).data, f"a{through}")
    assert (list(written(again).values()), notes) == (TYPES, [])


def test_a_block_that_minebench_lacks_gets_a_stand_in_and_keeps_its_name():
    kinds = ["birch_stairs[facing=east]", "red_stained_glass_pane", 'odd"name']
    build, _ = read(blocks=[block(x, 0, 0, kind) for x, kind in enumerate(kinds)])
    data, notes = encode_build(build, ".json")
    assert list(written(build).values())[:2] == ["birch_planks", "glass"]
    assert "birch_stairs" in notes[0]
    assert states_of(decode_build(data, "a.json").build) == states_of(build)
    assert 'became stone: odd"name' in encode_build(build, ".schem").notes[0]


def test_a_build_past_minebenchs_grid_is_whole_and_noted():
    data, notes = encode_build(noise(1, (1, 1, 600), share=1), ".json")
    assert decode_build(data, "a.json").build.blocks == 600
    assert "at most 512" in notes[-1]


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ({"blocks": [block(0, 0, 0), block(0, 0.5, 0)]}, r"blocks\[1\]\.y"),
        ({"blocks": [point(0, 0, 0)]}, "`type`"),
        ({"blocks": [block(10**30, 0, 0)]}, r"blocks\[0\]\.x"),
        ({"blocks": None}, 'no "blocks" list'),
        ({"boxes": [box(-(10**9), 0, 0, 10**9, 10**9, 10**9)]}, "the build spans 2000000001 x"),
        ({"boxes": [box(0, 0, 0, 511, 511, 511)] * 5}, "the boxes cover"),
        ({"lines": [line((0, 0, 0), (4000, 0, 0))] * 3000}, "the lines cover"),
    ],
)
def test_a_bad_build_is_refused(lists, message):
    with pytest.raises(BadInput, match=message):
        read(**lists)


def test_deep_nesting_is_refused():
    with pytest.raises(BadInput, match="nested"):
        decode_build(b'{"blocks": [], "other": ' + b"[" * 1_000_000, "a.json")
