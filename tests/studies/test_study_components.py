"""Components that the built-in harness assigns, against a loopback provider."""

import json

import pytest
from support.arenas import Builder, bearer, box
from support.harness import FINISH, run
from support.providers import Say, provider
from support.studies import Trial, as_toml, command, document, refusal

from buildoff.arena.systems import get_system
from buildoff.cli.studies_text import released_text
from buildoff.release.verifying import verify
from buildoff.rules.assignment import assignment
from buildoff.rules.effects import component_effects
from buildoff.studies.records import get_study


def build(asked):
    return FINISH if asked.turn else Say(calls=[("fill", box())])


def test_a_planted_effect_is_released_and_no_other_run_gets_in(arena, client, tmp_path):
    trial, file = Trial(arena, name="plain", tasks=document()["tasks"][:2]), tmp_path / "trial.toml"
    with provider(build) as fake:
        components = {
            "model": {name: {"model": f"openai:{name}"} for name in ("small", "large")},
            "prompt": {"1": {}, "2": {"prompt": "Think first.", "tools": ["fill"]}},
        }
        written = document(
            systems=None, runs=1, components=components, harness={"base_url": fake.url}
        )
        file.write_text(as_toml(written))
        assert len(command(arena, "studies", "freeze", file).json["systems"]) == 4
        with arena.db.read() as tx:
            frozen, cell = get_study(tx, "trial")[0].frozen, get_system(tx, "trial/large/1@1")
        assert fake.url not in frozen.model_dump_json()
        outside = client.post("/api/v1/runs", json={"board": "trial"}, headers=bearer(arena, cell))
        assert outside.json()["code"] == "not_randomized"
        assert refusal(Builder, arena, cell, board="trial", task="hut").code == "not_randomized"

        assert len(command(arena, "studies", "run", file, "--parallel", 1).json["runs"]) == 16
        asked = [(one.model, "Think first." in one.text) for one in fake.requests if not one.turn]
        assert asked == [(s.system.split("/")[1], "/2@" in s.system) for s in assignment(frozen)]
        assert command(arena, "studies", "run", file).status == 0
        assert len(fake.requests) == 32
    file.write_text(as_toml(written).replace("Think first.", "Think later."))
    assert "not as it was frozen" in command(arena, "studies", "run", file).err

    trial.name = "trial"
    skill = {f"trial/{m}/{p}": 2.0 * (m == "large") for m in ("small", "large") for p in "12"}
    written = trial.collect(skill=skill).release(tmp_path / "release")
    model, prompt = written.findings.effects
    assert (model.factor, model.level, model.against) == ("model", "large", "small")
    # These voters prefer the large model 84% of the time, which is 290 points.
    assert 0 < model.low < 290 < model.high
    assert prompt.low < 0 < prompt.high
    assert "What each component is worth" in (tmp_path / "release" / "index.html").read_text()
    assert verify(tmp_path / "release").differences == []
    assert "model: large against small is worth +" in released_text(written, tmp_path, None)


def test_buildoff_run_fills_a_study_s_slots_and_no_more(arena, tmp_path):
    with provider(build) as fake:
        models = [{"model": f"openai:{name}", "base_url": fake.url} for name in ("alpha", "beta")]
        small = {"voters": {"cap": 4}, "stopping": {"votes": 32}, "runs": 1}
        (tmp_path / "s.toml").write_text(as_toml(document(systems=None, models=models, **small)))
        assert command(arena, "studies", "freeze", tmp_path / "s.toml").status == 0
        named = {"models": [one["model"] for one in models], "tasks": None}
        assert len(run(arena, fake, "--board", "trial", **named).runs) == 8
        assert "no more runs" in run(arena, fake, "--board", "trial", "--seed", 1, **named).err
    assert command(arena, "studies", "status", "trial").json["phase"] == "voting"


def test_each_salt_gives_every_system_its_slots_in_another_order(arena):
    frozen = Trial(arena).study.frozen
    one, other = (assignment(frozen.model_copy(update={"salt": salt})) for salt in "ab")
    assert [slot.system for slot in one] != [slot.system for slot in other]
    assert len({(slot.system, slot.task, slot.replicate) for slot in one}) == len(one) == 24


def test_self_submitted_systems_get_no_effects(arena, tmp_path):
    trial = Trial(arena, stopping={"votes": 24}).build().collect(1)
    trial.release(tmp_path / "release")
    assert json.loads((tmp_path / "release/results.json").read_text())["findings"]["effects"] == []
    assert "No rating is a model effect" in (tmp_path / "release/index.html").read_text()
    protocol = trial.study.protocol
    with pytest.raises(ValueError, match="not assigned at random"):
        component_effects(protocol.pool, None, protocol.intervals, 0.95)
