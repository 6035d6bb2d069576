import io
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support.voxel_files import BLUE, GREEN, RED, TRIPOD, WHITE, build_of, noise

from buildoff.errors import BadInput
from buildoff.voxel.build import Build, crop
from buildoff.voxel.render import render_image, render_png

PRIMARIES = np.uint8([RED, GREEN, BLUE])


def pixels(build, **view):
    return np.asarray(render_image(build, **view)).astype(int)


def heading(picture, channel):
    """Which way an arm of the tripod leans from the picture's middle: (right, up)."""
    others = np.delete(picture[..., :3], channel, axis=2).max(axis=2)
    y, x = np.nonzero(picture[..., channel] > 2 * others)
    return x.mean() - len(picture) / 2, len(picture) / 2 - y.mean()


@pytest.mark.parametrize(
    ("yaw", "pitch", "right", "up"),
    [
        (0, 0, (0, 1), (1, 0)),
        (90, 0, (1, 2), (1, 2)),
        (180, 0, (1, 0), (1, 0)),
        (0, 90, (0, 2), (0, 2)),
        (0, -90, (0, 2), (2, 0)),
    ],
)
def test_nothing_is_mirrored(yaw, pitch, right, up):
    """Each pair names the arm (x, y or z) that is farther that way, then the other."""
    picture = pixels(build_of(TRIPOD), size=64, yaw=yaw, pitch=pitch)
    for way, (farther, other) in enumerate((right, up)):
        assert heading(picture, farther)[way] > heading(picture, other)[way]


def traced(build, size, yaw, pitch):
    """The cell value that each pixel's ray meets first, found by small steps along it."""
    yaw, pitch = np.radians([yaw, pitch])
    toward = np.array([np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch)])
    right = np.array([np.cos(yaw), 0, -np.sin(yaw)])
    plane = np.array([right, np.cross(right, toward)])
    corners = np.argwhere(build.cells)[:, None] + list(itertools.product((0, 1), repeat=3))
    flat = corners.reshape(-1, 3) @ plane.T
    low, high = flat.min(axis=0), flat.max(axis=0)
    steps = ((np.arange(size) + 0.5) / size - 0.5) * (high - low).max() / 0.92
    starts = (np.dstack(np.meshgrid(steps, steps)) + (low + high) / 2) @ plane
    padded, found = np.pad(build.cells, 1), np.zeros((size, size), int)
    for depth in np.arange(-12, 12, 0.04):
        cell = np.floor(starts + depth * toward).astype(int).clip(-1, build.size) + 1
        hit = padded[cell[..., 0], cell[..., 1], cell[..., 2]]
        found = np.where(hit, hit, found)
    return found


@pytest.mark.parametrize(("yaw", "pitch"), [(35, 28), (130, -40), (225, 75), (300, 3), (0, 90)])
def test_each_pixel_shows_the_block_that_its_ray_meets(yaw, pitch):
    build = Build(noise(5, (6, 5, 7), share=0.25).cells, PRIMARIES)
    picture, expected = pixels(build, size=96, yaw=yaw, pitch=pitch), traced(build, 96, yaw, pitch)
    found = np.where(picture[..., 3] > 127, picture[..., :3].argmax(axis=2) + 1, 0)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(expected, 1), (3, 3))
    clear_of_edges = np.ptp(around, axis=(2, 3)) == 0
    assert (found == expected)[clear_of_edges].mean() > 0.998


@given(st.floats(-720, 720), st.floats(-90, 90), st.sampled_from([1, 3, 20, 70]))
def test_a_cube_has_no_holes_and_is_framed_from_any_angle(yaw, pitch, side):
    alpha = pixels(noise(0, (side,) * 3, share=1), size=80, yaw=yaw, pitch=pitch)[..., 3]
    y, x = np.ogrid[-39.5:40, -39.5:40]
    assert alpha[np.hypot(x, y) < 19].min() == 255
    assert alpha.sum() == alpha[2:-2, 2:-2].sum()
    assert max(alpha.any(axis=0).sum(), alpha.any(axis=1).sum()) >= 72


def test_skipping_hidden_faces_changes_nothing(monkeypatch):
    build = noise(1, (48, 48, 48))
    quick = pixels(build, size=200)
    monkeypatch.setattr("buildoff.voxel.render.raster.MIN_BATCH", 10**9)
    assert np.array_equal(quick, pixels(build, size=200))


def test_a_tower_casts_a_shadow_and_darkens_its_foot():
    floor = {(x, 0, z): WHITE for x in range(15) for z in range(15)}
    build = build_of(floor | {(7, y, 7): WHITE for y in range(1, 9)})
    light = pixels(build, size=163, yaw=0, pitch=90)[..., 1]  # Ten pixels to a block.
    sunny, shaded, foot = light[100, 51], light[62, 111], light[81, 75]
    assert shaded < 0.85 * sunny
    assert foot < 0.95 * sunny
    assert np.ptp(light[11:150:10, 11:60:10]) == 0  # The open floor does not shade itself.


def test_the_three_sides_of_a_black_block_differ():
    light = pixels(build_of({(0, 0, 0): (0, 0, 0)}), size=100)[..., 0]
    assert light[22, 50] > light[60, 35] > light[60, 78] > 0


def test_backgrounds_and_the_empty_build():
    empty = crop(np.zeros((1, 1, 1), np.uint8), PRIMARIES)
    clear = Image.open(io.BytesIO(render_png(empty)))
    assert (clear.format, clear.size, clear.getbbox()) == ("PNG", (512, 512), None)
    assert render_image(build_of(TRIPOD), background=(1, 2, 3)).getpixel((0, 0)) == (1, 2, 3)


@pytest.mark.parametrize("size", [1, 2, 33])
def test_a_build_of_far_more_blocks_than_pixels_still_shows(size):
    assert render_image(noise(0, (600, 600, 1), share=1), size=size).getbbox()


@pytest.mark.parametrize("view", [{"size": 0}, {"size": 5000}, {"yaw": np.nan}, {"pitch": np.inf}])
def test_an_impossible_view_is_refused(view):
    with pytest.raises(BadInput):
        render_png(build_of(TRIPOD), **view)
