import struct
import tracemalloc
import weakref
import zlib

import numpy as np
import pytest

from buildoff.errors import BadInput
from buildoff.voxel import wire
from buildoff.voxel.build import Build, crop


def colorful(count, shape=(41, 42, 43)):
    numbers = np.arange(count, dtype=np.uint32)
    colors = np.stack([numbers >> 16, numbers >> 8, numbers], axis=1).astype(np.uint8)
    cells = np.random.default_rng(count).permutation(np.prod(shape)) % (count + 1)
    return crop(cells.astype(np.uint32).reshape(shape), colors, (-3, 0, 700))


def written_from_the_docs(size, color_count, body, version=1):
    deflated = zlib.compress(body)
    fields = (b"BOVX", version, *size, 5, -6, 7, color_count, len(deflated))
    return struct.pack("<4sH3H3iII", *fields) + deflated


@pytest.mark.parametrize("count", [0, 1, 255, 256, 65_535, 65_536, 70_000])
def test_a_build_comes_back_whole(count):
    build = colorful(count)
    back = wire.decode(wire.encode(build))
    assert len(back.colors) == count
    assert back.origin == build.origin
    np.testing.assert_array_equal(back.cells, build.cells, strict=True)
    np.testing.assert_array_equal(back.colors, build.colors, strict=True)


def test_the_layout_is_the_documented_one():
    data = written_from_the_docs((1, 2, 3), 2, bytes([9, 8, 7, 1, 2, 3, 1, 0, 0, 0, 0, 2]))
    build = wire.decode(data)
    assert build.cells.tolist() == [[[1, 0, 0], [0, 0, 2]]]
    assert build.colors.tolist() == [[9, 8, 7], [1, 2, 3]]
    assert build.origin == (5, -6, 7)
    assert wire.encode(build) == data


def test_the_bytes_do_not_depend_on_how_the_arrays_are_held():
    build = colorful(9)
    wide = Build(np.asfortranarray(build.cells, np.uint32), build.colors, build.origin)
    assert wire.encode(wide) == wire.encode(build)


def test_every_cut_is_refused():
    data = wire.encode(colorful(3, (3, 4, 5)))
    for length in range(len(data)):
        with pytest.raises(BadInput, match="damaged"):
            wire.decode(data[:length])


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (written_from_the_docs((4000, 4000, 4000), 1, b""), "Crop it"),
        (written_from_the_docs((5000, 1, 1), 1, b""), "4,096 a side"),
        (written_from_the_docs((1, 1, 1), 2**25, b""), "more than RGB has"),
        (written_from_the_docs((1, 1, 1), 1, b"rgb\x02"), "colour 2"),
        (written_from_the_docs((1, 1, 2), 1, b"rgb\x01"), "do not match"),
        (written_from_the_docs((1, 1, 1), 1, b"rgb\x01", version=2), "Upgrade"),
        (written_from_the_docs((1, 1, 1), 1, b"rgb\x01") + b"!", "should have"),
        (written_from_the_docs((1, 1, 1), 1, b"rgb\x01")[:-4] + b"oops", "do not inflate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_data_is_refused_with_its_reason(data, reason):
    with pytest.raises(BadInput, match=reason):
        wire.decode(data)


def test_a_body_longer_than_its_header_says_is_not_inflated():
    data = written_from_the_docs((1, 1, 1), 1, bytes(30_000_000))
    tracemalloc.start()
    with pytest.raises(BadInput, match="do not match"):
        wire.decode(data)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1_000_000


def test_nothing_is_written_that_could_not_be_read():
    red = np.array([[255, 0, 0]], np.uint8)
    with pytest.raises(BadInput, match="a side"):
        wire.encode(Build(np.ones((1, 70_000, 1), np.uint8), red))
    with pytest.raises(BadInput, match="too far out"):
        wire.encode(Build(np.ones((1, 1, 1), np.uint8), red, (2**31, 0, 0)))


def test_frames_are_encoded_one_at_a_time():
    made = []

    def states():
        for position in range(6):
            assert sum(state() is not None for state in made) <= 1
            build = colorful(position, (2, 3, 4))
            made.append(weakref.ref(build))
            yield 10 * position, build

    frames = [struct.pack("<I", 10 * n) + wire.encode(colorful(n, (2, 3, 4))) for n in range(6)]
    assert wire.encode_frames(states()) == b"BOVR\x01\x00" + b"".join(frames)
