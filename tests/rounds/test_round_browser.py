"""Playing and voting as a person does, and what a game cannot do meanwhile."""

import shutil
import time

import pytest
from playwright.sync_api import expect
from sqlalchemy import select
from support.commands import buildoff
from support.games import open_round, page, png, write_tree
from support.hosts import other_host, reaching_script
from support.servers import serving, strict_page, wait_for

from buildoff.game.serving import containment
from buildoff.harness.games.workspace import FIRST_PAGE, LIBRARIES
from buildoff.store.tables import ballots, plays, reports, votes

expect.set_options(timeout=60_000)
THREE_GAME = FIRST_PAGE.replace(
    "<body>",
    """<body><p id=moves></p><script type=module>
    import * as THREE from "three";
    import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
    const renderer = new THREE.WebGLRenderer(), camera = new THREE.PerspectiveCamera();
    const cube = new THREE.Mesh(new RoundedBoxGeometry(), new THREE.MeshNormalMaterial());
    document.body.append(renderer.domElement);
    camera.position.z = 9;
    const draw = () => {
      renderer.render(cube, camera);
      moves.textContent = `${cube.position.x} moves`;
    };
    onkeydown = () => draw(cube.position.x++);
    draw();
    </script>""",
)
STORAGE_GAME = page(
    """const draw = () => (moves.textContent = `${localStorage.getItem("n") ?? 0} moves`);
    onkeydown = () => draw(localStorage.n = Number(localStorage.n ?? 0) + 1);
    draw();""",
    "<p id=moves></p><b>stores</b>",
)


@pytest.fixture
def url(arena):
    with serving(arena) as served:
        yield served


def rows(arena, table):
    with arena.db.read() as tx:
        return tx.execute(select(table)).all()


def both(game, **files):
    tree = {f"maze/{model}/{n}": c for model in ("ant", "bee") for n, c in files.items()}
    return tree | {
        "maze/TASK.md": "A maze.",
        "maze/ant/index.html": game,
        "maze/bee/index.html": game,
    }


def start(tab, letter):
    expect(tab.locator("#booth")).to_have_attribute("aria-busy", "false")
    tab.get_by_role("button", name=f"Play {letter}").press("Enter")
    expect(tab.locator(".focused")).to_have_accessible_name(f"Game {letter}")
    return tab.locator("iframe").element_handle().content_frame()


def test_a_person_plays_both_sides_with_the_keyboard_votes_and_sees_the_reveal(
    arena, browser, url, tmp_path
):
    tree = {
        "maze/TASK.md": "Count moves.",
        "maze/ant/index.html": THREE_GAME,
        "maze/bee.html": STORAGE_GAME,
    }
    shutil.copytree(LIBRARIES / "three", write_tree(tmp_path / "t", tree) / "maze/ant/lib/three")
    for words in (("import", "jam", tmp_path / "t", "--no-check"), ("publish", "jam")):
        assert buildoff("rounds", *words, "--data", arena.settings.data).status == 0
    began = time.time()
    arena.clock = lambda: began + 2.4 * (time.time() - began)
    with strict_page(browser, url, viewport={"width": 900, "height": 700}) as tab:
        tab.goto("/vote/jam")
        order = []
        for side, letter in (("left", "A"), ("right", "B")):
            game = start(tab, letter)
            expect(game.locator("#moves")).to_have_text("0 moves")
            for _ in range(3):
                tab.keyboard.press("ArrowRight")
            expect(game.locator("#moves")).to_have_text("3 moves")
            assert game.evaluate("[innerWidth, innerHeight]") == [1280, 720]
            assert tab.locator("iframe").bounding_box()["width"] < 900
            assert len(tab.frames) == 2
            order.append("bee@1" if game.locator("b").count() else "ant@1")
            tab.locator(f"#{side}").get_by_role("button", name="Restart").click()
            moves = tab.frame_locator("iframe").locator("#moves")
            expect(moves).to_have_text("3 moves" if order[-1] == "bee@1" else "0 moves")
            expect(tab.get_by_role("button", name="Submit")).to_be_disabled()
            expect(tab.locator(f"#{side} progress")).to_have_js_property("value", 20)
        tab.locator("#right").get_by_role("button", name="It names its maker").click()
        tab.get_by_role("slider", name="keep playing").press("Home")
        tab.get_by_role("slider", name="Presentation").press("ArrowRight")
        tab.get_by_role("button", name="Submit").press("Enter")
        expect(tab.locator("#status a")).to_have_text(order)
        assert len(tab.frames) == 1
    [vote] = rows(arena, votes)
    assert (vote.share, vote.detail["sliders"]["presentation"], vote.detail["early_exit"]) == (
        1,
        2,
        False,
    )
    assert [name for name, yes in vote.detail["touched"].items() if yes] == [
        "keep_playing",
        "presentation",
    ]
    assert rows(arena, reports)[0].artifact_id == vote.right_id


def test_the_clock_stops_without_the_focus_and_a_failed_build_is_scored_early(
    arena, browser, url, tmp_path
):
    open_round(arena, tmp_path, both(page("onkeydown = (event) => event.preventDefault()")))
    with strict_page(browser, url) as tab:
        tab.goto("/vote/jam")
        expect(tab.locator(".needs-keyboard")).to_be_hidden()
        start(tab, "A")
        expect(tab.locator("#left .clock span")).not_to_have_text("0 s")
        tab.keyboard.press("Shift+Tab")
        expect(tab.locator(".focused")).to_have_count(0)
        tab.wait_for_timeout(500)
        before = rows(arena, plays)[0].left_seconds
        tab.wait_for_timeout(1_500)
        tab.get_by_label("One clearly failed").check()
        tab.get_by_role("button", name="Submit").click()
        expect(tab.locator("#status")).to_contain_text("Vote 1")
        expect(tab.locator("#status a")).to_have_count(0)
    detail = rows(arena, votes)[0].detail
    assert (detail["early_exit"], detail["play_seconds"]) == (True, {"left": before, "right": 0})
    with strict_page(browser, url, has_touch=True, is_mobile=True) as phone:
        phone.goto("/vote/jam")
        expect(phone.get_by_text("need a keyboard")).to_be_visible()


def test_a_game_has_what_games_need(arena, browser, url, tmp_path):
    script = """
      const works = {};
      const note = (name, promise) =>
        promise.then(() => (works[name] = true), (e) => (works[name] = `${e}`));
      note("wasm", WebAssembly.instantiate(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])));
      note("worker", new Promise((done) => (new Worker("worker.js").onmessage = done)));
      const picture = Object.assign(new Image(), {src: "tile.png"}), pen = c.getContext("2d");
      note("pixels", picture.decode().then(() =>
        (pen.drawImage(picture, 0, 0), pen.getImageData(0, 0, 1, 1))));
      note("form", new Promise((done) => (f.onsubmit = (event) => done(event.preventDefault()))));
      f.requestSubmit();
      onkeydown = ({key}) => {
        if (key === "a") note("audio", new AudioContext().resume());
        if (key === "p") note("pointer", c.requestPointerLock());
        if (key === "f") note("fullscreen", c.requestFullscreen());
      };"""
    files = {"worker.js": "postMessage(1)", "tile.png": png()}
    open_round(
        arena, tmp_path, both(page(script, "<canvas id=c></canvas><form id=f></form>"), **files)
    )
    with strict_page(browser, url) as tab:
        tab.goto("/vote/jam")
        game = start(tab, "A")
        for key, name in (("a", "audio"), ("p", "pointer"), ("f", "fullscreen")):
            tab.keyboard.press(key)
            wait_for(lambda name=name: name in game.evaluate("works"))
        wait_for(lambda: len(game.evaluate("works")) == 7)
        assert set(game.evaluate("works").values()) == {True}


def prying_game(host):
    return page(f"""{reaching_script(host)}
      const cookie = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
      attempt("cookies", () => cookie.get.call(document));
      attempt("api", () => fetch(location.origin + "/api/v1/boards/jam/ballots",
        {{method: "POST", mode: "no-cors", credentials: "include"}}));
      attempt("names", () => fetch(location.origin + "/api/v1/rounds/jam", {{mode: "no-cors"}}));
      add("form", {{id: "f", action: there}});
      if (top !== window) {{
        attempt("page", () => parent.document.title);
        attempt("top", () => (top.location.href = there));
      }}
      const outcomes = Promise.all(Object.entries(tries).map(([name, promise]) =>
        promise.then(() => [name, "worked"], () => [name, "refused"])))
        .then(Object.fromEntries);""")


@pytest.mark.parametrize("allowlist", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_prying_game_gets_nothing(arena, browser, url, tmp_path, monkeypatch, allowlist):
    if not allowlist:  # As in a browser that ignores that header.
        monkeypatch.setattr(
            "buildoff.game.serving.containment",
            lambda *place: {k: v for k, v in containment(*place).items() if "Allowlist" not in k},
        )
    with other_host() as host, browser.new_context(base_url=url) as context:
        open_round(arena, tmp_path, both(prying_game(host)))
        tab = context.new_page()
        tab.goto("/vote/jam")
        game = start(tab, "A")
        alone = context.new_page()
        alone.goto(game.url)
        refused = dict.fromkeys(
            ["fetch", "import", "socket", "webrtc", "cookies", "api", "names"], "refused"
        )
        assert alone.evaluate("outcomes") == refused
        assert game.evaluate("outcomes") == refused | {"page": "refused", "top": "refused"}
        assert game.evaluate("document.cookie") == ""
        assert context.cookies()
        assert game.locator("link[rel=preconnect]").count() == 0
        answered = []
        tab.on("response", lambda response: answered.append(response.url))
        for leave in ("f.submit()", f"location = '{host.url}'", f"location = '{url}/rounds/jam'"):
            tab.wait_for_timeout(700)
            game.evaluate(f"() => {{ {leave}; }}")
            tab.wait_for_timeout(500)
            tab.locator("#left").get_by_role("button", name="Restart").click()
            expect(tab.frame_locator("iframe").first.locator("h1")).to_be_visible()
            game = tab.locator("iframe").element_handle().content_frame()
        assert tab.url == f"{url}/vote/jam"
        assert f"{url}/rounds/jam" not in answered
        assert (host.requests, host.datagrams()) == ([], None)
        if allowlist:  # Without it, Chromium connects ahead of a navigation that it then refuses.
            assert host.connections == 0
    assert len(rows(arena, ballots)) == 1


def test_the_same_game_gets_through_where_nothing_contains_it(browser):
    with other_host({"/empty": " "}) as host, browser.new_context() as context:
        tab = context.new_page()
        tab.goto(f"{host.url}/empty")
        tab.evaluate(f"() => {{ {reaching_script(host)} }}")
        wait_for(lambda: "/x" in host.requests)
        wait_for(host.datagrams)
