import json
import zipfile

import pytest
from support.games import harness_run, page, plain_tree, write_tree, zipped

from buildoff.errors import BadInput
from buildoff.game import packing
from buildoff.game.layouts import find_games
from buildoff.game.trees import open_tree, read_zip

TREE = {
    "maze/TASK.md": "Make a maze.",
    "maze/ant.html": page(),
    "maze/bee/index.html": page(),
    "maze/bee/game.js": "",
}
CLEAN = [
    ("maze", "ant", "Make a maze.", ["index.html"]),
    ("maze", "bee", "Make a maze.", ["game.js", "index.html"]),
]


def found_in(path):
    with open_tree(path) as root:
        return find_games(root)


def summary(path):
    return [(g.task, g.model, g.brief, sorted(g.selection.files)) for g in found_in(path).games]


def renamed(old, new):
    return {name.replace(old, new): content for name, content in TREE.items()}


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize(
    "files",
    [
        TREE,
        {f"Games (2)/final/{name}": content for name, content in TREE.items()},
        TREE | {"__MACOSX/maze/._ant.html": "\0", "maze/._bee.html": "\0", "maze/.DS_Store": ""},
        TREE | {"index.html": "a gallery", "README.md": "", "maze/index.html": "a gallery"},
        renamed(".html", ".HTML"),
        renamed("ant.html", "ant.htm"),
        renamed("TASK.md", "task.MD"),
        renamed("TASK.md", "maze.md"),
        renamed("bee/", "bee/dist/"),
        renamed("bee/", "bee/my game/"),
        TREE | {"maze/TASK.md": "\ufeffMake a maze.\r\n\r\n"},
    ],
)
def test_a_tree_as_people_have_it_reads_like_the_clean_one(tmp_path, files, as_zip):
    path = write_tree(tmp_path, {"a.ZIP": zipped(files)} if as_zip else files)
    assert summary(path / "a.ZIP" if as_zip else path) == CLEAN


def test_a_zip_with_backslashes_and_a_single_task_s_folder_are_read(tmp_path):
    write_tree(tmp_path, {"a.zip": zipped(renamed("/", "\\"))} | TREE)
    assert summary(tmp_path / "a.zip") == summary(tmp_path / "maze") == CLEAN


def test_tasks_without_briefs_are_told_from_the_folders_around_them(tmp_path):
    files = {
        f"all/{n}": c for n, c in plain_tree(tasks=("maze", "race")).items() if "TASK" not in n
    }
    write_tree(tmp_path, files | {"all/about.html": "", "all/race/cat/game.html": page()})
    names = [f"{task}/{model}" for task, model, *_ in summary(tmp_path)]
    assert names == ["maze/ant", "maze/bee", "race/ant", "race/bee", "race/cat"]
    assert found_in(tmp_path).left_out == ["all/about.html is in no task's folder."]


def test_only_what_a_browser_needs_is_taken(tmp_path):
    code = "fetch('words.txt'); fetch(`levels/${n}.json`)"
    kept = {"index.html": page(code), "words.txt": "", "levels/1.json": "", "notes/c4.ogg": ""}
    notes = dict.fromkeys(["NOTES.md", "log.txt", "notes/a.json", ".git/x.js", "build.py"], "")
    kept |= {"levels/1.json": '["big map.v2.csv"]', "big map.v2.csv": ""}
    notes |= {"node_modules/a/a.js": "", "report.html": ""}
    write_tree(tmp_path / "maze" / "ant", kept | notes)
    assert summary(tmp_path)[0][3] == sorted(kept)


def test_a_harness_run_is_read_from_its_result_and_not_from_its_folder_s_name(tmp_path):
    [run] = found_in(write_tree(tmp_path, harness_run("big-ant-2"))).games
    assert (run.task, run.model, run.brief) == ("sky-race", "big-ant-2", "Make sky-race.")
    assert run.source == "sky-race-big-ant-2-0001"
    assert sorted(run.selection.files) == ["index.html", "lib/engine.js", "src/main.js"]
    assert summary(tmp_path / run.source) == summary(tmp_path)


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({}, "pass"),
        ({"gates": ("loads", "renders", "controls")}, "fail"),
        ({"gates": (), "wall_clock_s": 3600}, "timeout"),
    ],
)
def test_a_harness_build_passed_if_its_three_gates_did(tmp_path, changes, status):
    [run] = found_in(write_tree(tmp_path, harness_run("ant", **changes))).games
    assert run.making.status == status


def test_a_run_that_died_is_named_and_the_others_are_taken(tmp_path):
    dead = {n: c for n, c in harness_run("bee").items() if not n.endswith("result.json")}
    findings = found_in(write_tree(tmp_path, harness_run("ant") | dead))
    assert [game.model for game in findings.games] == ["ant"]
    assert findings.left_out[0].startswith("sky-race-bee-0001 has no result.json")


@pytest.mark.parametrize(
    ("text", "problem"), [('{"task": "a', "not valid JSON"), (json.dumps({"task": "a"}), "model")]
)
def test_a_damaged_result_is_named(tmp_path, text, problem):
    write_tree(tmp_path, harness_run("ant") | {"sky-race-ant-0001/result.json": text})
    with pytest.raises(BadInput, match=f"sky-race-ant-0001/result.json.*{problem}"):
        found_in(tmp_path)


@pytest.mark.parametrize("link", ["maze/cat.html", "maze/bee/key.js", "maze/bee/up", "maze/cat"])
def test_a_link_that_leaves_a_game_is_refused_by_name(tmp_path, link):
    write_tree(tmp_path, {"private/index.html": "mine", "a.zip": zipped(TREE, {link: "../../x"})})
    (write_tree(tmp_path / "tree", TREE) / link).symlink_to(tmp_path / "private" / "index.html")
    for source in ("tree", "a.zip"):
        with pytest.raises(BadInput, match=f"^{link} is a symbolic link"):
            found_in(tmp_path / source)


def test_a_link_within_a_game_is_served_and_a_harness_s_own_is_left_out(tmp_path):
    workspace = write_tree(tmp_path, harness_run("ant")) / "sky-race-ant-0001" / "workspace"
    for name, target in {
        "a.js": "src/main.js",
        "b.js": "../result.json",
        "c.js": "TASK.md",
    }.items():
        (workspace / name).symlink_to(target)
    findings = found_in(tmp_path)
    files = findings.games[0].selection.files
    assert files["a.js"] is files["src/main.js"]
    assert not {"b.js", "c.js"} & files.keys()
    assert [note.split()[0].rpartition("/")[2] for note in findings.left_out] == ["b.js", "c.js"]


@pytest.mark.parametrize(
    "name", ["../x.html", "maze/../../x.js", "/tmp/x", "C:\\x", "a\\..\\..\\x"]
)
def test_a_path_that_leaves_an_archive_is_refused_by_name(tmp_path, name):
    write_tree(tmp_path, {"a.zip": zipped(TREE | {name: ""})})
    with pytest.raises(BadInput, match="leaves the archive") as refusal:
        found_in(tmp_path / "a.zip")
    assert name in str(refusal.value)


def test_sizes_past_the_limits_are_refused_by_name_before_anything_is_read(tmp_path, monkeypatch):
    write_tree(tmp_path, {"big.zip": zipped(TREE | {"maze/bee/a.bin": bytes(3 * 2**20)})})
    with (tmp_path / "big.zip").open("rb") as stream, pytest.raises(BadInput, match=r"big.* 2 MiB"):
        read_zip(stream, "big.zip", max_bytes=2 * 2**20)
    monkeypatch.setattr(packing, "MAX_GAME_BYTES", 2**20)
    with pytest.raises(BadInput, match=r"maze/bee/index.html: a game may have .* 1 MiB"):
        found_in(tmp_path / "big.zip")


def test_an_archive_that_cannot_be_read_says_so(tmp_path):
    with zipfile.ZipFile(tmp_path / "b.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("maze/TASK.md", "Make a maze.")
    write_tree(tmp_path, {"cut.zip": zipped(TREE)[:-40]})
    for name, problem in (("b.zip", "Deflate"), ("cut.zip", "whole zip")):
        with pytest.raises(BadInput, match=problem):
            found_in(tmp_path / name)
