from collections import Counter

import pytest
from support.arenas import Builder, board_named, declare, finish_run, set_terms

from buildoff.arena.endings import EndRequest, current_run
from buildoff.arena.packs import STARTER, Pack, add_pack, read_pack, retire_pack
from buildoff.arena.runs import RunRequest, start_run
from buildoff.arena.tasks import tasks_of
from buildoff.errors import BadInput


def dealt(arena, system):
    return Builder(arena, system).briefing["task"]["id"]


def offered(arena, board="structured"):
    with arena.db.read() as tx:
        return {task.name: task.prompt for task in tasks_of(tx, board_named(arena, board))}


def add(arena, version=1, name="mine", **prompts):
    briefs = [{"id": id_, "prompt": prompt} for id_, prompt in prompts.items()]
    with arena.db.write() as tx:
        add_pack(arena, tx, Pack(name=name, version=version, tasks=briefs))


def test_the_starter_pack_has_four_public_briefs_and_six_challenges_in_families():
    briefs = read_pack(STARTER).tasks
    assert Counter(brief.challenge for brief in briefs) == {False: 4, True: 6}
    assert min(Counter(brief.family for brief in briefs).values()) >= 2


def test_tasks_are_dealt_evenly(arena):
    system = declare(arena)
    assert Counter(dealt(arena, system) for _ in range(20)) == dict.fromkeys(offered(arena), 2)


def test_an_abandoned_task_is_dealt_again_before_any_other(arena):
    system = declare(arena)
    run = Builder(arena, system, task="two-seasons")
    finish_run(arena, declare(arena, "rival"))
    current_run(arena, run.id, system, EndRequest())
    assert dealt(arena, system) == "two-seasons"


def test_a_task_with_a_rival_comes_first(arena):
    finish_run(arena, declare(arena, "rival"), task="sailing-ship")
    assert dealt(arena, declare(arena)) == "sailing-ship"


def test_an_agent_cannot_tell_a_challenge_from_an_unknown_task(arena):
    messages = set()
    for name in ("two-seasons", "no-such-task"):
        with pytest.raises(BadInput) as refusal:
            start_run(arena, declare(arena), RunRequest(task=name))
        messages.add(str(refusal.value).replace(name, ""))
    assert len(messages) == 1


def test_a_new_version_of_a_pack_takes_the_old_one_s_place(arena):
    add(arena, hut="A hut.", well="A well.")
    add(arena, hut="A hut.", well="A well.")
    add(arena, 2, hut="A stone hut.")
    assert offered(arena, "open")["hut"] == "A stone hut."
    assert "well" not in offered(arena)


def test_a_pack_cannot_change_silently_or_take_another_s_id(arena):
    add(arena, hut="A hut.")
    with pytest.raises(BadInput, match="Raise `version`"):
        add(arena, hut="A barn.")
    with pytest.raises(BadInput, match='"starter" already has a task "dragon"'):
        add(arena, name="other", dragon="Mine.")


def test_a_retired_pack_is_not_dealt(arena):
    add(arena, hut="A hut.")
    with arena.db.write() as tx:
        retire_pack(arena, tx, "starter")
    assert list(offered(arena)) == ["hut"]


def test_a_task_whose_region_lies_outside_the_arena_is_not_dealt(arena):
    set_terms(arena, size=16)
    assert "dragon" in offered(arena)
    assert "lighthouse" not in offered(arena)
