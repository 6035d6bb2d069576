"""What is learned from a game's text, and how that text is served."""

import json
import re
from importlib.resources import files

import pytest
from support.games import bundle, page
from support.hosts import other_host

from buildoff.game import fetching
from buildoff.game.bundle import SCRIPT, Bundle, Copy
from buildoff.game.fetching import Fetcher, is_public
from buildoff.game.outside import trace
from buildoff.game.serving import serve
from buildoff.game.tools import TOOLS
from buildoff.game.traits import mentions, traits_of
from buildoff.hashing import sha256
from buildoff.tools import listing

CDN = "https://cdn.example"


def test_references_to_other_hosts_are_found_and_mere_mentions_are_not():
    imports = {"three": f"{CDN}/three.js", "kit/": f"{CDN}/kit/", "unused": f"{CDN}/unused.js"}
    index = f"""
        <script type=importmap>{json.dumps({"imports": imports})}</script><![odd]>
        <LINK REL="stylesheet" HREF="{CDN}/font?family=A&amp;b"><link rel=preconnect href={CDN}>
        <script src="//cdn.example/old.js"></script><script type=module src=src/Main.js></script>
        <style>p {{ background: url( '{CDN}/sky.png' ) }}</style><a href="{CDN}/credits.js">a</a>"""
    main = f"""import*as T from"three";import("kit/orbit.js");load(`{CDN}/grass.jpg`)
        // see "{CDN}/manual.js"
        createElementNS("http://www.w3.org/2000/svg")"""
    found = trace(bundle({"index.html": index, "src/main.js": main})).missing
    names = ["font?family=A&b", "grass.jpg", "kit/orbit.js", "old.js", "sky.png", "three.js"]
    assert found == [f"{CDN}/{name}" for name in names]


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "::1",
        "10.1.2.3",
        "100.64.0.1",
        "::ffff:127.0.0.1",
        "64:ff9b::a01:203",
        "0.0.0.0",
    ],
)
def test_an_address_that_is_not_the_internet_s_is_told_apart(address):
    assert not is_public(address)
    assert is_public("11.0.0.1")


def test_a_private_host_is_not_contacted_unless_it_is_allowed_by_name_and_port():
    with other_host({"/a.js": "1"}) as host, other_host({"/b.js": (f"{host.url}/a.js",)}) as other:
        port = host.server_port
        fetch = Fetcher(sha256, [other.name])
        urls = [f"http://{name}:{port}/a.js" for name in ("127.0.0.1", "localhost", "2130706433")]
        for url in (*urls, f"{other.url}/b.js"):
            assert fetch(url) is None
            assert "private address" in fetch.failures[url]
        assert host.connections == 0
        assert Fetcher(sha256, [host.name, other.name])(f"{other.url}/b.js").sha256 == sha256(b"1")


def test_a_fetch_has_limits(monkeypatch):
    monkeypatch.setattr(fetching, "MAX_FILE_BYTES", 10)
    served = {"/loop": ("/loop",), "/big": "x" * 11, "/other": ("data:,a",)}
    with other_host(served) as host:
        fetch = Fetcher(sha256, [host.name])
        assert not any(fetch(host.url + path) for path in (*served, "/none"))
    for failure, reason in zip(
        fetch.failures.values(), ["redirects", "limit", "http", "404"], strict=True
    ):
        assert reason in failure


@pytest.mark.parametrize("start", ["<!DOCTYPE html>", "\ufeff<!doctype html>", "\ufeff", ""])
def test_the_stand_ins_come_after_the_doctype_and_move_no_line(start):
    text = f"{start}<p>\n<script>document.write('<!doctype html>')</script>"
    served = serve(bundle({"index.html": text}), "/play/t/", ["http://a"], "").body.decode()
    assert served.startswith(f"{start}<script>(")
    assert served.endswith(text.removeprefix(start))
    assert served.count("\n") == 1


def test_paths_from_the_top_mean_the_top_of_the_game():
    game = bundle(
        {"index.html": '<script src="/assets/A.js"></script>', "assets/a.js": 'import"/b.js"'}
    )
    assert b'src="/play/t/assets/A.js"' in serve(game, "/play/t/", [], "").body
    assert serve(game, "/play/t/", [], "assets/A.js").body == b'import"/play/t/b.js"'


def served_page(text):
    return serve(bundle({"index.html": text}), "/play/t/", [], "")


def test_an_import_map_s_paths_are_moved_and_the_game_s_own_words_are_not():
    text = '<script type="importmap">{"imports": {"a":  "/a.js"}}</script>' + page('{"h": "/help"}')
    assert b'"/play/t/a.js"' in served_page(text).body
    assert b'{"h": "/help"}' in served_page(text).body


@pytest.mark.parametrize("query", ["", "?plugins=forms"])
def test_a_library_at_a_bare_host_name_is_served_from_its_copy(query):
    contents = {"digest": b"window.styled = 1"}
    game = bundle({"index.html": f'<script src="{CDN}{query}"></script>'}, contents)
    found = trace(game, lambda _: Copy(url=f"{CDN}/3.4", sha256="digest", media_type=SCRIPT))
    game = Bundle(game.manifest.model_copy(update={"copies": found.copies}), game.read)
    assert f'src="/p/~/cdn.example{query}"' in serve(game, "/p/", [], "").body.decode()
    assert serve(game, "/p/", [], "~/cdn.example", query[1:]).body == contents["digest"]


@pytest.mark.parametrize("rel", ['"preconnect"', "DNS-Prefetch", "'dns-prefetch preconnect'"])
def test_a_hint_to_contact_another_host_is_taken_out(rel):
    text = f"<link href={CDN} rel={rel}><link href=preconnect.css><p> preconnect </p>"
    hint, rest = served_page(text).body.decode().split("</script>")[1].split(">", 1)
    assert not re.search("preconnect|prefetch", hint.lower())
    assert rest == text.partition(">")[2]


@pytest.mark.parametrize(("encoding", "stated"), [("utf-8", "; charset=utf-8"), ("cp1252", "")])
def test_only_a_page_in_utf_8_is_served_as_that(encoding, stated):
    assert served_page("<p>Café".encode(encoding)).headers["Content-Type"] == f"text/html{stated}"


@pytest.mark.parametrize(
    ("text", "name", "is_named"),
    [
        ("<title>Made by Big Ant 2.5</title>", "lab/big-ant-2.5", True),
        ("// Crafted by Anthropic", "claude-opus-4", True),
        ("const GPT5_SPEED = 1", "gpt-5-mini", True),
        ("// a mini map, by nobody", "gpt-5-mini", False),
        ("const giant = antenna", "ant", False),
        ("a" * 40 + "+gpt/" + "b" * 40, "gpt-5", False),
    ],
)
def test_a_maker_s_name_is_found_however_it_is_spelled(text, name, is_named):
    assert bool(mentions([("index.html", text)], [name])) == is_named


def test_size_counts_the_maker_s_own_code_and_touch_spares_the_keyboard():
    keyed = {
        "index.html": "a\nb",
        "src/a.js": "onkeydown\n",
        "lib/t.js": "touchstart",
        "b.min.js": "a",
    }
    assert vars(traits_of(bundle(keyed))) == {"files": 2, "lines": 3, "needs_keyboard": True}
    assert not traits_of(bundle({"index.html": page("onkeydown; ontouchstart")})).needs_keyboard


def test_the_committed_tool_schemas_are_those_of_the_declarations():
    assert json.loads((files("buildoff.game") / "tools.json").read_text()) == listing(TOOLS)
