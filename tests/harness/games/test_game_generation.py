"""`buildoff run` on a round, with a provider on loopback."""

import pytest
from support.arenas import board_named, declare
from support.commands import buildoff
from support.games import page
from support.providers import Say, provider, turns
from support.servers import serving

from buildoff.arena.listing import offer_of
from buildoff.client import Offer
from buildoff.harness.craft import ToolCall
from buildoff.harness.games import craft, shell
from buildoff.harness.local import LocalHost

MAIN = """
import * as THREE from "three";
import RAPIER from "@dimforge/rapier3d-compat";
await RAPIER.init();
const world = new RAPIER.World({ x: 0, y: -10, z: 0 });
const ball = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setAdditionalMass(1));
onkeydown = ({ code }) => {
  for (let n = 0; n < 3; n++) world.step();
  document.body.append(`${code} in r${THREE.REVISION}, falling: ${ball.translation().y < 0}`);
  console.error("a complaint");
};
document.body.append("Ready. ");
"""
STEPS = [{"action": "wait", "ms": 3_000}, {"action": "press", "keys": ["Space"]}]
TAG = '<body><script type="module" src="src/main.js"></script>'
MAKING = turns(
    Say(calls=[("finish", {}), ("write_file", {"path": "src/main.js", "content": MAIN})]),
    Say(calls=[("edit_file", {"path": "index.html", "old": "<body>", "new": TAG})]),
    Say(calls=[("shell", {"command": "echo $((6 * 7))-made"}), ("playtest", {"steps": STEPS})]),
    Say(calls=[("finish", {})]),
)
QUICK = Say(calls=[("write_file", {"path": "index.html", "content": page()}), ("finish", {})])


@pytest.fixture
def command(arena, tmp_path, monkeypatch, chromium):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return lambda *words: buildoff(*words, "--data", arena.settings.data, "--format", "json")


def run(command, fake, model, *more):
    reach = ("--model", f"openai:{model}", "--base-url", fake.url, "--price", "1,10")
    return command("run", "--board", "jam", "--tasks", "night-ferry", *reach, *more)


def tools_in(request):
    return [tool["function"]["name"] for tool in request.body["tools"]]


def test_a_generated_game_goes_from_brief_to_ballot(arena, command, client, tmp_path):
    made = command("rounds", "create", "jam").json
    assert (len(made["tasks"]), made["contract"]["tool_set"]) == (3, "game")
    with provider(MAKING) as fake, serving(arena) as url:
        assert run(command, fake, "ant").json["runs"][0]["termination"] == "finished"
        first, *_, last = fake.requests
        fake.script = turns(QUICK)
        declared = ("bee", "--model", "openai:bee", "--harness", "buildoff", "--track", "open")
        token = command("systems", "add", *declared).json["token"]
        assert run(command, fake, "bee", "--url", url, "--token", token).status == 0
        fake.script = turns(Say("I would rather not."))
        run(command, fake, "cat")
    assert "steering a small ferry" in first.text
    told = [
        "still the empty page",
        "42-made",
        "Space in r185, falling: true",
        "a complaint",
        "image/jpeg",
    ]
    assert [text for text in told if text not in last.text] == []
    assert len(list((tmp_path / "state" / "buildoff" / "workspaces").iterdir())) == 1
    assert client.post("/api/v1/boards/jam/ballots").status_code == 404
    assert command("rounds", "publish", "jam").json["entered"] == 2
    ballot = client.post("/api/v1/boards/jam/ballots").json()
    scripts = [client.get(f"{ballot[side]['url']}src/main.js").text for side in ("left", "right")]
    assert (ballot["kind"], MAIN in scripts) == ("game", True)
    ant, _, cat = client.get("/api/v1/rounds/jam").json()["results"]
    assert (ant["tokens_in"], ant["code_files"], ant["provider"]) == (4_000, 2, "openai")
    assert ant["cost_usd"] == pytest.approx(0.008)
    assert (cat["status"], cat["play_url"]) == ("fail", None)


def test_without_a_sandbox_the_shell_is_not_offered_and_the_contract_says_so(
    command, client, monkeypatch
):
    command("rounds", "create", "shelled")
    for module in (shell, craft):
        monkeypatch.setattr(module, "has_sandbox", lambda: False)
    assert command("rounds", "create", "jam").json["contract"]["tool_set"] == "game-no-shell"
    script = turns(Say(calls=[("shell", {"command": "true"})]), QUICK)
    with provider(script) as fake:
        assert "bubblewrap" in run(command, fake, "ant", "--board", "shelled").err
        assert [run(command, fake, model).status for model in ("ant", "bee")] == [0, 0]
    assert "shell" not in tools_in(fake.requests[0])
    assert "There is no" in fake.requests[1].text
    command("rounds", "publish", "jam")
    assert "with no shell" in client.get("/rounds/jam").text


def test_a_repeated_call_applies_once_and_the_budget_holds(arena, command):
    command("rounds", "create", "jam", "--budget", "actions=3")
    with arena.db.read() as tx:
        maker = craft.game_craft(Offer(**offer_of(tx, board_named(arena, "jam"))))
    host = LocalHost(arena, declare(arena, track="open"))
    started = host.start(None, board="jam", seed=0, key="a")
    maker.brief(started)

    def call(key, tool, **arguments):
        return maker.call(host, started, ToolCall(tool, arguments, 1, key))

    sizes = [call("1.0", "write_file", path="a", content="x", append=True).result for _ in "12"]
    assert sizes == [{"bytes": 1}] * 2
    assert "No such file" in call("1.1", "read_file", path="b").error
    assert call("1.2", "list_files").remaining == {"actions": 0}
    assert "is spent" in call("1.3", "list_files").error
