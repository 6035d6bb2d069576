"""The workspace's file tools and its shell."""

import os

import pytest
from support.hosts import other_host

from buildoff.errors import BadInput
from buildoff.game.tools import LIBRARIES as PINNED
from buildoff.harness.games import shell
from buildoff.harness.games import workspace as workspaces
from buildoff.harness.games.shell import has_sandbox, run_command
from buildoff.harness.games.workspace import LIBRARIES, Workspace


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "private.js").write_text("a secret")
    made = Workspace(tmp_path / "workspace")
    made.prepare("A brief.")
    return made


@pytest.fixture
def sh(workspace):
    if not has_sandbox():
        pytest.skip("Install bubblewrap (apt-get install bubblewrap).")
    return lambda command, seconds=60: run_command(workspace, command, seconds)


def read(workspace, path):
    return workspace.read_file(path, 1, 100, 10_000)["content"]


def test_files_are_written_edited_listed_and_deleted(workspace):
    workspace.write_file("src/a.js", "one\n")
    workspace.write_file("/workspace/src/a.js", "two two\n", append=True)
    workspace.edit_file("src/a.js", "one", "three")
    assert read(workspace, "src/a.js") == "three\ntwo two\n"
    with pytest.raises(BadInput, match="occurs 2 times"):
        workspace.edit_file("src/a.js", "two", "")
    assert "src/a.js (14 bytes)" in workspace.list_files(".")["files"]
    workspace.delete_file("src/a.js")
    assert workspace.list_files("src")["files"] == []


def test_the_libraries_are_the_pinned_ones_and_cannot_be_changed(workspace):
    three, rapier = (word for word in PINNED.split() if word[0].isdigit())
    assert f'"{three.split(".")[1]}"' in (LIBRARIES / "three" / "three.core.min.js").read_text()
    assert f'"version": "{rapier}"' in read(workspace, "lib/rapier/package.json")
    with pytest.raises(BadInput, match="cannot be changed"):
        workspace.write_file("src/../lib/three/three.core.min.js", "")


@pytest.mark.parametrize(
    "path", ["../private.js", "file.js", "up/private.js", "loop/../up/private.js", "new.js", "pipe"]
)
def test_no_file_tool_leaves_the_workspace(workspace, tmp_path, path):
    links = {"file.js": tmp_path / "private.js", "up": "..", "loop": "loop", "new.js": "../new.js"}
    for name, target in links.items():
        (workspace.root / name).symlink_to(target)
    os.mkfifo(workspace.root / "pipe")
    for tool in (lambda: read(workspace, path), lambda: workspace.write_file(path, "changed")):
        with pytest.raises(BadInput):
            tool()
    with pytest.raises(BadInput):
        workspace.delete_file("up/private.js")
    workspace.delete_file("file.js")
    assert sorted(place.name for place in tmp_path.iterdir()) == ["private.js", "workspace"]
    assert (tmp_path / "private.js").read_text() == "a secret"
    assert not [name for name in workspace.bundle().manifest.files if name.count("/") == 0][1:]


def test_the_shell_has_the_workspace_and_nothing_else_of_ours(workspace, sh, tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "a secret")
    assert sh("cat TASK.md > copy.txt && ls lib")["output"].split() == ["rapier", "three"]
    assert read(workspace, "copy.txt") == "A brief."
    pried = sh(f"env; cat /proc/*/environ ../private.js {tmp_path}/private.js")["output"]
    assert "PATH=" in pried
    assert "a secret" not in pried
    assert all(sh(f"touch {place}/x")["exit_code"] for place in ("lib", "/usr", "", "/dev"))


def test_the_shell_has_no_network(sh):
    with other_host() as host:
        tried = sh(f"bash -c 'echo > /dev/tcp/127.0.0.1/{host.server_port}'")
        assert ("refused" in tried["output"], host.connections) == (True, 0)


def test_the_shell_is_stopped_at_its_limits_and_leaves_nothing_running(workspace, sh, monkeypatch):
    assert sh("sleep 60", 1)["stopped"] == "Its time ran out."
    sh("(sleep 0.2; touch late) > /dev/null 2>&1 &")
    assert "bytes left out" in sh("sleep 0.4; seq 100000")["output"]
    assert not (workspace.root / "late").exists()
    assert sh("head -c 20000000 /dev/zero > big")["exit_code"]
    workspace.delete_file("big")
    monkeypatch.setattr(workspaces, "MAX_WORKSPACE_BYTES", 100_000)
    assert "full" in sh("head -c 200000 /dev/zero > a; sleep 60")["stopped"]
    assert sh("rm a")["exit_code"] == 0
    monkeypatch.setattr(shell, "MAX_PROCESSES", 10)
    crowded = sh("for n in $(seq 20); do sleep 60 & done; wait")
    assert "10 processes" in crowded.get("stopped", "") or "fork" in crowded["output"]
