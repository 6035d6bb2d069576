"""The headless check, in one real browser."""

import asyncio
import io

import pytest
from PIL import Image
from support.games import bundle, page
from support.hosts import other_host, reaching_script

from buildoff.game import playing
from buildoff.game.browser import sealed_browser
from buildoff.game.check import check_build, flaw_in
from buildoff.game.playing import play

CANVAS = "<canvas id=c width=300 height=200></canvas>"
GAMES = {
    "webgl": page(
        """const gl = c.getContext("webgl", {preserveDrawingBuffer: true});
        gl.clearColor(1, 0, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT);
        gl.drawArrays(gl.POINTS, 0, 0);""",
        CANVAS,
    ),
    "canvas": page(
        "let x = 0; (onkeydown = () => c.getContext('2d').fillRect(x += 20, 0, 9, 99))()", CANVAS
    ),
    "dom": page("localStorage.best = 1"),
    "blank": page("", CANVAS),
    "throws": page("startGame()"),
    "cut off": "<h1>Snake</h1><SCRIPT>function draw() { pen.fill(",
    "lost": page(body="<h1>Loading</h1><script type=module>import './gone.js'</script>"),
}


@pytest.fixture(scope="module")
def sealed(chromium):
    """Runs a coroutine function with the browser."""
    with asyncio.Runner() as runner:
        opening = sealed_browser(chromium)
        browser = runner.run(opening.__aenter__())
        yield lambda work, *arguments: runner.run(work(browser, *arguments))
        runner.run(opening.__aexit__(None, None, None))


@pytest.fixture(scope="module")
def checked(sealed):
    async def check_all(browser):
        games = (bundle({"index.html": text}) for text in GAMES.values())
        return await asyncio.gather(*(check_build(browser, game) for game in games))

    return dict(zip(GAMES, sealed(check_all), strict=True))


@pytest.mark.parametrize("surface", ["webgl", "canvas", "dom"])
def test_a_game_passes_on_any_surface(checked, surface):
    assert (checked[surface].check.status, checked[surface].check.surface) == ("pass", surface)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("blank", "draws nothing"),
        ("throws", "failed"),
        ("lost", "did not load"),
        ("cut off", "cut"),
    ],
)
def test_a_game_that_does_not_load_or_draw_fails(checked, name, reason):
    assert checked[name].check.status == "fail"
    assert reason in checked[name].check.reason


def test_a_model_s_refusal_is_no_page_and_a_script_may_speak_of_scripts():
    assert "plain text" in flaw_in(bundle({"index.html": "Sorry, I can't. 1 < 2."}))
    assert flaw_in(bundle({"index.html": page("note = '<script>'")})) is None


def test_the_check_keeps_errors_screenshots_and_a_clip(checked):
    assert "startGame is not defined" in checked["throws"].check.errors[0]
    assert "The game has no file gone.js." in checked["lost"].check.errors
    assert Image.open(io.BytesIO(checked["canvas"].screenshots[-1])).size == (1280, 720)
    assert Image.open(io.BytesIO(checked["canvas"].clip)).n_frames > 3


def test_a_game_that_hangs_times_out_and_the_browser_goes_on(sealed, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(playing, "SPARE_SECONDS", 0)
        hung = sealed(check_build, bundle({"index.html": page("for (;;);")}))
    assert hung.check.status == "timeout"
    assert sealed(play, bundle({"index.html": page()}), []).finished


@pytest.mark.parametrize("headers", ["with", "without"])
def test_a_checked_game_reaches_no_host_even_without_its_headers(sealed, monkeypatch, headers):
    if headers == "without":
        monkeypatch.setattr("buildoff.game.serving.containment", lambda *_: {})
    with other_host() as host:
        script = reaching_script(host) + "setTimeout(() => location.href = there, 900);"
        steps = [playing.Step(action="wait", ms=1_500)]
        seen = sealed(play, bundle({"index.html": page(script)}), steps)
        assert (host.connections, host.datagrams()) == (0, None)
    assert seen.errors
