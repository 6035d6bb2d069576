import tomllib
from functools import cache
from importlib.resources import files

import pytest
from support.sites import LoggedSite

from buildoff.demo.builders import BUILDERS
from buildoff.errors import BadInput
from buildoff.voxel.diagnostics import diagnose
from buildoff.voxel.replay import state_sha256
from buildoff.voxel.toolsets import tool_set

PACK = tomllib.loads((files("buildoff") / "arena/packs/starter.toml").read_text())
TASKS = {task["id"]: task for task in PACK["tasks"] if not task.get("challenge")}
SEEDS = range(4)
each_builder = pytest.mark.parametrize("builder", BUILDERS, ids=lambda builder: builder.name)


@cache
def built(builder, task, seed):
    run, calls = LoggedSite(), list(builder.calls(task, seed))
    outcomes = [run.call(tool, arguments, blocks_per_call=100_000) for tool, arguments in calls]
    assert len(calls) <= 70
    assert {tool for tool, _ in calls} <= {tool.name for tool in tool_set("structured").tools}
    assert [outcome.finished for outcome in outcomes].index(True) == len(calls) - 1
    return run.site.snapshot()


def test_every_builder_task_and_seed_gives_its_own_build_on_the_ground():
    builds = [built(b, task, seed) for b in BUILDERS for task in TASKS for seed in SEEDS]
    assert len({state_sha256(build) for build in builds}) == 5 * 4 * len(SEEDS)
    assert {build.origin[1] for build in builds} == {0}


@each_builder
def test_a_seed_repeats(builder):
    assert list(builder.calls("dragon", 7)) == list(builder.calls("dragon", 7))


@each_builder
def test_the_skilled_builders_keep_the_doorway_open(builder):
    for seed in SEEDS:
        found = diagnose(built(builder, "lighthouse", seed), TASKS["lighthouse"]["keep_empty"])
        if builder.skill > 0:
            assert found.blocks_in_regions == {"doorway": 0}
        elif builder.name == "box-script":
            assert found.blocks_in_regions["doorway"] > 0


def test_an_unknown_task_is_refused():
    with pytest.raises(BadInput, match="lighthouse, dragon"):
        BUILDERS[0].calls("challenge-1", 0)
