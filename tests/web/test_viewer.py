import io

import numpy as np
import pytest
from PIL import Image
from support.viewer_site import viewer_site

from buildoff.voxel import wire
from buildoff.voxel.build import Build, crop

RGB = np.array([[200, 0, 0], [0, 200, 0], [0, 0, 200]], np.uint8)


def box(*size, origin=(0, 0, 0)):
    return Build(np.ones(size, np.uint8), RGB[:1], origin)


def axes():
    cells = np.zeros((9, 9, 9), np.uint8)
    cells[1:, 0, 0], cells[0, 1:, 0], cells[0, 0, 1:] = 1, 2, 3
    return crop(cells, RGB)


def noise(color_count):
    random = np.random.default_rng(color_count)
    colors = random.integers(256, size=(color_count, 3), dtype=np.uint8)
    cells = random.integers(1, color_count + 1, (9, 10, 11)) * (random.random((9, 10, 11)) < 0.7)
    return Build(cells.astype(np.uint32), colors)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("viewer")
    builds = {"axes": axes(), "slab": box(40, 2, 30), "tower": box(3, 50, 3), "empty": box(0, 0, 0)}
    builds |= {f"noise{count}": noise(count) for count in (2, 256, 65_536)}
    for name, build in builds.items():
        (folder / name).write_bytes(wire.encode(build))
    (folder / "cut").write_bytes(wire.encode(axes())[:-3])
    states = [(0, box(0, 0, 0)), (3, box(1, 1, 1, origin=(5, 9, 5))), (8, box(2, 3, 4))]
    (folder / "replay").write_bytes(wire.encode_frames(states))
    with viewer_site(folder) as url:
        yield url


@pytest.fixture
def page(browser, site):
    with browser.new_page(viewport={"width": 400, "height": 200}) as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.goto(site)
        yield page
        assert errors == []


def picture(page, side="a"):
    page.evaluate("afterFrames(2)")
    png = page.locator(f"#{side}").screenshot()
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def where(image, channel):
    return np.nonzero(2 * image[..., channel] - image.sum(axis=2) > 60)


@pytest.mark.parametrize("count", [2, 256, 65_536])
def test_quads_cover_each_visible_face_once_in_its_colour(page, count):
    corners, paint = page.evaluate(
        "url => loadBuild(url).then(({surface}) => [[...surface.corners], [...surface.paint]])",
        f"/noise{count}",
    )
    build, drawn, visible = noise(count), [], []
    for quad, color in zip(*np.reshape([corners, paint], (2, -1, 4, 4)), strict=True):
        side, low, span = quad[0, 3], quad[0, :3], np.maximum(quad[3, :3] - quad[0, :3], 1)
        low[side // 2] -= side % 2
        drawn += [(side, *(low + step), *color[0, :3]) for step in np.ndindex(*span)]
    for side in range(6):
        front = np.roll(np.pad(build.cells, 1), 1 - 2 * (side % 2), side // 2)[1:-1, 1:-1, 1:-1]
        exposed = np.argwhere((build.cells > 0) & (front == 0))
        visible += [(side, *cell, *build.colors[build.cells[*cell] - 1]) for cell in exposed]
    assert sorted(drawn) == sorted(visible)


def test_a_box_is_twelve_triangles(page):
    facts = page.evaluate("loadBuild('/slab').then(m => [m.blocks, m.size, m.triangles])")
    assert facts == [2400, [40, 2, 30], 12]


def test_y_is_up_and_nothing_is_mirrored(page):
    page.evaluate("showPair('/axes', '/empty')")
    image = picture(page)
    x, y, z = (np.mean(where(image, channel), axis=1) for channel in range(3))
    assert z[1] < y[1] < x[1]
    assert y[0] < x[0] < z[0]


@pytest.mark.parametrize(("width", "height"), [(240, 360), (720, 120)])
def test_builds_fill_a_resized_view_uncropped(page, width, height):
    page.evaluate("showPair('/slab', '/tower')")
    page.set_viewport_size({"width": width, "height": height})
    for side in "ab":
        image = picture(page, side)
        shares = np.transpose(where(image, 0)) / image.shape[:2]
        assert 0.02 < shares.min() < shares.max() < 0.98
        assert np.ptp(shares, axis=0).max() > 0.75


def test_linked_views_follow_the_keys_and_the_mouse(page):
    page.evaluate("link(a, b), showPair('/axes', '/axes')")
    home = picture(page)
    for key in "d+":
        page.press("#b", key)
        assert (picture(page) != home).any()
        assert (picture(page) == picture(page, "b")).all()
        page.press("#a", "r")
        assert (picture(page, "b") == home).all()
    page.evaluate("b.spin = true")
    page.drag_and_drop("#a", "#b")
    assert page.evaluate("b.spin") is False


def test_it_draws_only_while_something_moves(page):
    draws = "async () => { const n = gpu.draws; await afterFrames(5); return gpu.draws - n }"
    page.evaluate("showPair('/axes')")
    assert page.evaluate(draws) == 0
    page.evaluate("a.spin = true")
    assert page.evaluate(draws) > 0
    page.emulate_media(reduced_motion="reduce")
    page.evaluate("afterFrames(3)")
    assert page.evaluate(draws) == 0


def test_a_lost_context_comes_back_with_the_same_picture(page):
    page.evaluate("showPair('/noise2')")
    before = picture(page)
    page.evaluate("(window.loss = [...gpu.contexts][0].getExtension('WEBGL_lose_context')), 0")
    page.evaluate("loss.loseContext()")
    page.wait_for_selector("#a:not([data-ready])")
    page.evaluate("loss.restoreContext()")
    page.wait_for_selector("#a[data-ready]")
    assert (picture(page) == before).all()


def test_a_replay_has_positions_bounds_and_frames(page):
    facts = page.evaluate("""async () => {
      const { positions, bounds, frame } = await loadReplay("/replay");
      const models = await Promise.all([2, 0, 1, 2].map((index) => frame(index)));
      for (const model of models) a.show(model, { frame: bounds }), await afterFrames(2);
      return [positions, bounds, models.map((model) => model.blocks)];
    }""")
    assert facts == [[0, 3, 8], {"min": [0, 0, 0], "max": [6, 10, 6]}, [24, 0, 1, 24]]
    assert len(where(picture(page), 0)[0]) > 100


def test_failures_say_what_is_wrong(page):
    assert "cut off" in page.evaluate("loadBuild('/cut').catch(String)")
    assert "WebGL 2" in page.evaluate("""() => {
      const canvas = document.createElement("canvas");
      canvas.getContext("2d");
      try { new Viewer(canvas) } catch (error) { return error.message }
    }""")


def test_two_hundred_pairs_leak_nothing(page):
    devtools = page.context.new_cdp_session(page)

    def after_pairs(count):
        page.evaluate("async n => { while (n--) await showPair('/noise2', '/axes') }", count)
        devtools.send("HeapProfiler.collectGarbage")
        heap = devtools.send("Runtime.getHeapUsage")
        return page.evaluate("gpu.objects.size"), heap["usedSize"] + heap["backingStorageSize"]

    page.set_viewport_size({"width": 64, "height": 32})
    (objects, memory), (later_objects, later_memory) = after_pairs(20), after_pairs(200)
    assert later_objects == objects
    assert later_memory - memory < 2_000_000  # Keeping each pair would take over 30 MB.
    lost = "[...gpu.contexts].map((context) => context.isContextLost())"
    assert page.evaluate(lost) == [False, False]
    assert page.evaluate(f"a.dispose(), b.dispose(), {lost}") == [True, True]
