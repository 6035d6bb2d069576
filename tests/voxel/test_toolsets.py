import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.sites import LoggedSite

from buildoff.tools import listing
from buildoff.voxel.space import DEFAULT_PALETTE
from buildoff.voxel.toolsets import tool_set

PAGE = (Path(__file__).parents[2] / "docs/voxel-tools.md").read_text()


@pytest.mark.parametrize("name", ["structured", "open"])
def test_the_declarations_match_the_committed_listing(name, tmp_path):
    declared, fresh = listing(tool_set(name).tools), tmp_path / f"{name}.json"
    fresh.write_text(json.dumps(declared, indent=2) + "\n")
    assert declared == tool_set(name).schemas, f"To start new boards, commit {fresh} in toolsets/."


def test_open_adds_render_and_script():
    *shared, render, script = tool_set("open").schemas
    assert shared == tool_set("structured").schemas
    assert (render["name"], script["name"]) == ("render", "script")
    assert tool_set("open").sha256 != tool_set("structured").sha256


def test_the_docs_give_every_tool_argument_and_colour():
    documented = re.findall(r"^\| `(\w+\(.*?\))` \|", PAGE, re.MULTILINE)
    assert documented == [tool.usage() for tool in tool_set("open").tools]
    assert ", ".join(f"`{name}`" for name in DEFAULT_PALETTE) in " ".join(PAGE.split())


def test_the_documented_examples_run():
    run = LoggedSite()
    (example,) = re.findall(r"```jsonl\n(.*?)```", PAGE, re.DOTALL)
    (code,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    assert run.call("script", {"code": code}).result["changed"]
    *building, last = (run.call(**json.loads(line)) for line in example.splitlines())
    assert all(outcome.result["changed"] for outcome in building)
    assert last.finished


def test_the_space_and_the_listings_need_no_numpy():
    code = "import sys, buildoff.voxel.toolsets; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
