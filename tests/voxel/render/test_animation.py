import io

import numpy as np
import pytest
from PIL import Image, ImageSequence
from support.voxel_files import BLUE, RED, TRIPOD, build_of

from buildoff.errors import BadInput
from buildoff.voxel.build import crop
from buildoff.voxel.render import encode_replay, encode_turntable

BLACK = (0, 0, 0)


def pictures(data):
    image = Image.open(io.BytesIO(data))
    assert image.info["loop"] == 0
    return np.array([np.asarray(each.convert("RGB")) for each in ImageSequence.Iterator(image)])


@pytest.mark.parametrize("kind", [".gif", ".webp"])
def test_a_turntable_goes_all_the_way_round_inside_its_frame(kind):
    data = encode_turntable(build_of(TRIPOD), kind, size=96, yaw=0, background=BLACK)
    frames = pictures(data).astype(int)
    assert Image.open(io.BytesIO(data)).format == kind[1:].upper()
    assert len(frames) == 48
    assert max(frames[:, [0, -1]].max(), frames[:, :, [0, -1]].max()) < 40
    red_arm = [np.nonzero(each[..., 0] > each[..., 2] + 60)[1].mean() for each in frames[::24]]
    assert red_arm[0] > 48 > red_arm[1]


def test_a_replay_holds_its_camera_still():
    first = {(20, 5, 20): RED}
    empty = crop(np.zeros((1, 1, 1), np.uint8), np.zeros((0, 3), np.uint8))
    builds = [empty, build_of(first), build_of(first | {(14, 5, 20): BLUE}), build_of(TRIPOD)]
    frames = pictures(encode_replay(enumerate(builds), ".gif", size=200, background=BLACK))
    red = frames[..., 0] > frames[..., 2].astype(int) + 40
    assert not frames[0].any()
    assert 0 < red[1].sum() < 400
    assert np.array_equal(red[1], red[2])


def test_a_long_replay_is_thinned_and_ends_on_the_last_build():
    builds = [build_of({(n % 20, n // 20, 0): RED}) for n in range(299)]
    steps = enumerate([*builds, build_of({(0, 0, 0): BLUE})])
    frames = pictures(encode_replay(steps, "gif", size=64, background=BLACK))
    assert 60 <= len(frames) <= 121
    assert frames[-1, ..., 2].max() > 100 > frames[-2, ..., 2].max()


def test_a_replay_needs_steps_and_a_known_format():
    with pytest.raises(BadInput, match="no steps"):
        encode_replay([], ".gif")
    with pytest.raises(BadInput, match=r"Use \.gif or \.webp"):
        encode_replay([(0, build_of(TRIPOD))], ".mp4")
