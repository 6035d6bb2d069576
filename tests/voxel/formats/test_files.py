import contextlib
import gzip
import json
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.voxel_files import TRIPOD, blocks_of, build_of, noise, states_of

from buildoff.errors import BadInput
from buildoff.voxel.build import crop
from buildoff.voxel.formats import (
    WRITABLE,
    View,
    decode_build,
    encode_build,
    inspect_file,
    read_build,
    write_build,
)

BOTH_WAYS = [".vox", ".schem", ".json"]
SAMPLES = {kind: encode_build(build_of(TRIPOD), kind).data.strip(b"\n") for kind in BOTH_WAYS}
REAL = [
    ("axes.vox", 12_452, (260, 199, 265)),
    ("metal-material.vox", 20, (3, 3, 3)),
    ("test_multiple_model_scene.vox", 12_926, (106, 16, 106)),
    ("green-cottage.schem", 627, (17, 12, 12)),
    ("sponge-v3.schem", 627, (17, 12, 12)),
    ("minebench-example.json", 24_897, (47, 49, 43)),
]


@pytest.mark.parametrize(("name", "blocks", "size"), REAL)
def test_real_files(real_data, name, blocks, size):
    found = inspect_file(real_data / "voxels" / name)
    assert (found.blocks, found.size, found.notes) == (blocks, size, [])


def test_a_real_schematic_keeps_its_block_states_through_json(real_data):
    build = original = read_build(real_data / "voxels" / "green-cottage.schem").build
    for kind in (".json", ".schem"):
        build, _ = decode_build(encode_build(build, kind).data, f"a{kind}")
    assert states_of(build) == states_of(original)


@given(st.integers(0, 999), st.tuples(*[st.integers(1, 7)] * 3), st.sampled_from(BOTH_WAYS))
def test_every_block_comes_back_in_its_place(seed, size, kind):
    build = noise(seed, size)
    again, _ = decode_build(encode_build(build, kind).data, f"a{kind}")
    assert blocks_of(again).keys() == blocks_of(build).keys()


@pytest.mark.parametrize("kind", WRITABLE)
def test_the_empty_build_can_be_written(kind):
    empty = crop(np.zeros((1, 1, 1), np.uint8), np.zeros((0, 3), np.uint8))
    data, notes = encode_build(empty, kind, View(size=16))
    assert data
    assert notes == []
    if kind in BOTH_WAYS:
        assert decode_build(data, f"a{kind}").build.blocks == 0


@pytest.mark.parametrize("kind", BOTH_WAYS)
def test_a_file_cut_off_anywhere_is_refused(kind):
    for end in range(len(SAMPLES[kind])):
        with pytest.raises(BadInput, match=f"^a{kind}: "):
            decode_build(SAMPLES[kind][:end], f"a{kind}")


def read_or_refuse(data, kind):
    with contextlib.suppress(BadInput):
        build, _ = decode_build(data, f"a{kind}")
        assert build.cells.max(initial=0) == len(build.colors)


EDITS = st.tuples(st.integers(0, 450), st.binary(min_size=1, max_size=4))


@settings(max_examples=400)
@given(st.sampled_from(BOTH_WAYS), st.lists(EDITS, min_size=1, max_size=3))
def test_a_corrupt_file_never_crashes_its_reader(kind, edits):
    data = bytearray(gzip.decompress(SAMPLES[kind]) if kind == ".schem" else SAMPLES[kind])
    for at, junk in edits:
        start = at % len(data)
        data[start : start + len(junk)] = junk
    read_or_refuse(bytes(data), kind)


VALUES = st.integers(-3, 9) | st.sampled_from([2**31, 0.5, None, True, "", "air", "\ud800", "a:b"])
POINTS = st.fixed_dictionaries(dict.fromkeys("xyz", st.integers(-3, 9)))
ITEMS = st.builds(
    lambda at, ends, odd: {"type": "ice", **at, "from": ends[0], "to": ends[1]} | odd,
    st.fixed_dictionaries({a + n: st.integers(-3, 9) for a in "xyz" for n in ("", "1", "2")}),
    st.tuples(POINTS, POINTS),
    st.dictionaries(st.sampled_from(["x", "y1", "to", "type", "minecraft"]), VALUES, max_size=1),
)


@given(st.dictionaries(st.sampled_from(["boxes", "lines", "blocks"]), st.lists(ITEMS, max_size=2)))
def test_odd_json_never_crashes_the_reader(file):
    read_or_refuse(json.dumps(file).encode(), ".json")


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.json").open("wb") as file:
        file.truncate(1 << 40)
    with pytest.raises(BadInput, match="512 MiB"):
        read_build(tmp_path / "a.json")


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "a.vox").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(BadInput, match="No space left"):
        write_build(build_of(TRIPOD), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_writing_follows_a_link_and_keeps_permissions(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "a.vox").symlink_to(real)
    write_build(build_of(TRIPOD), link)
    assert (real.read_bytes()[:4], real.stat().st_mode & 0o777) == (b"VOX ", 0o600)
