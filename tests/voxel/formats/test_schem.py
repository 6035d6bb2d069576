import gzip
import io

import nbtlib
import numpy as np
import pytest
from support.voxel_files import TRIPOD, build_of, nbt_file, schem, states_of

from buildoff.errors import BadInput
from buildoff.voxel.formats import decode_build, encode_build

PALETTE = {"minecraft:air": 0, "minecraft:stone": 1, "dirt": 2, "minecraft:oak_log[axis=x]": 300}
STONE = {"minecraft:stone": 0}


def read(data):
    return decode_build(data, "a.schem")


def written(build):
    return nbtlib.File.parse(io.BytesIO(gzip.decompress(encode_build(build, ".schem").data)))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_cells_run_along_x_then_z_then_y(version):
    data = [1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0xAC, 0x02, 0]
    entities = nbtlib.parse_nbt('[{Id: "pig", Pos: [0.5d, 1d, 2d], Tags: [], Seen: [L; 1L]}]')
    build, notes = read(schem(version, (2, 2, 3), PALETTE, data, Entities=entities))
    assert notes == []
    assert states_of(build) == {
        (0, 0, 0): "minecraft:stone",
        (1, 0, 0): "dirt",
        (0, 1, 2): "minecraft:oak_log[axis=x]",
    }


def test_long_numbers_are_read_across_batches():
    build, _ = read(schem(2, (90, 90, 90), PALETTE, b"\x01" + b"\xac\x02" * (90**3 - 1)))
    assert sorted(np.bincount(build.kinds.ravel())) == [0, 1, 90**3 - 1]


def test_the_written_file_follows_the_specification():
    file = written(build_of(TRIPOD))
    assert (file.root_name, file["Version"], file["PaletteMax"]) == ("Schematic", 2, 5)
    assert [file[side] for side in ("Width", "Height", "Length")] == [3, 4, 5]
    assert (type(file["Width"]), type(file["DataVersion"])) == (nbtlib.Short, nbtlib.Int)
    names = {number: name for name, number in file["Palette"].items()}
    found = [names[file["BlockData"][x + z * 3 + y * 15]] for x, y, z in np.diag([2, 3, 4])]
    assert found == ["minecraft:red_wool", "minecraft:emerald_block", "minecraft:blue_wool"]
    assert np.count_nonzero(file["BlockData"]) == len(TRIPOD)


def test_a_schematic_keeps_its_air_margin_and_hundreds_of_states():
    palette = {"minecraft:air": 0} | {f"minecraft:note_block[note={n}]": n for n in range(1, 201)}
    data = [0, *range(1, 128), *(byte for n in range(128, 201) for byte in (n, 1)), 0, 0]
    build, _ = read(schem(2, (203, 1, 1), palette, data))
    again, _ = read(encode_build(build, ".schem").data)
    assert (again.region, again.origin, again.size) == ((203, 1, 1), (1, 0, 0), (200, 1, 1))
    assert list(states_of(again).values()) == list(palette)[1:]


def test_an_unknown_block_is_grey_and_still_a_block():
    palette = {"some_mod:gear": 0, "minecraft:cave_air": 1, "some_mod:unused": 2}
    build, notes = read(schem(3, (2, 1, 1), palette, [0, 1]))
    assert (build.blocks, build.colors.tolist()) == (1, [[150, 150, 150]])
    assert notes == ["Unknown blocks are grey: some_mod:gear."]
    assert "some_mod:gear" in written(build)["Palette"]


ROOT = b"\x0a\0\0"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (schem(2, (2, 1, 1), STONE, [0]), "1 blocks where its size calls for 2"),
        (schem(2, (1, 1, 1), STONE, [0, 0]), "more blocks"),
        (schem(2, (1, 1, 1), STONE, [9]), "9 is not in the palette"),
        (schem(2, (1, 1, 1), STONE, [0x80]), "unfinished"),
        (schem(2, (-1, -1, -1), STONE, [0]), "65535 x 65535 x 65535"),
        (schem(4, (1, 1, 1), STONE, [0]), "version 1, 2 or 3"),
        (nbt_file({"Blocks": nbtlib.ByteArray([1])}), "before 1.13"),
        (schem(2, (1, 1, 1), STONE, [0])[:-8] + bytes(8), "gzip"),
        (gzip.compress(ROOT * 5000), "nested"),
        (gzip.compress(ROOT + b"\x07\0\0\x7f\xff\xff\xff"), "512 MiB"),
        (gzip.compress(ROOT + b"\x09\0\0\x0a\x7f\xff\xff\xff"), "3,000,000 tags"),
        (gzip.compress(ROOT) + gzip.compress(bytes(1 << 20)) * 4000, "other data follows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused(data, message):
    with pytest.raises(BadInput, match=message):
        read(data)
