import pytest
from support.arenas import Builder, declare, pass_time, set_terms

from buildoff.arena.calls import GRACE_CALLS
from buildoff.arena.endings import EndRequest, current_run, end_overdue_runs
from buildoff.arena.runs import get_run
from buildoff.arena.usage import Usage, report_usage
from buildoff.errors import BadInput


def run_with(arena, **budgets):
    set_terms(arena, budgets=budgets)
    return Builder(arena, declare(arena))


@pytest.mark.parametrize("budget", ["turns", "actions"])
def test_once_turns_or_actions_are_spent_only_finish_is_accepted(arena, budget):
    run = run_with(arena, **{budget: 2})
    assert [run.fill()["remaining"][budget] for _ in range(2)] == [1, 0]
    refused = run.fill(3)
    assert (refused["ok"], refused["code"]) == (False, budget)
    assert run.call("finish")["result"] == {"blocks": 8}


def test_calls_can_share_a_turn_and_a_turn_never_goes_down(arena):
    run = run_with(arena, turns=2)
    assert all(run.fill(turn=turn)["ok"] for turn in (1, 1, 1, 2, 2))
    assert run.fill(turn=1)["code"] == "turn_order"
    assert run.fill(turn=3)["code"] == "turns"
    assert run.fill(turn=2)["code"] == "turns"


def test_a_mistyped_turn_is_refused_without_spending_the_rest(arena):
    run = run_with(arena, turns=10)
    run.fill(turn=1)
    refused = run.fill(turn=1_798_912_345)
    assert (refused["code"], refused["remaining"]["turns"]) == ("turns", 9)
    assert run.fill(turn=2)["ok"]


def test_resuming_a_run_needs_room_as_starting_one_does(arena, monkeypatch):
    monkeypatch.setattr("buildoff.arena.runs.MAX_OPEN_RUNS", 1)
    stopped = Builder(arena, declare(arena), key="first")
    current_run(arena, stopped.id, end=EndRequest(reason="interrupted"))
    Builder(arena, stopped.system)
    with pytest.raises(BadInput, match="runs open"):
        Builder(arena, stopped.system, key="first")


def test_blocks_a_call(arena):
    run = run_with(arena, blocks_per_call=8)
    assert run.fill(3)["code"] == "blocks_per_call"
    assert run.fill(2)["result"]["blocks"] == 8


def test_total_blocks(arena):
    run = run_with(arena, total_blocks=10)
    assert run.fill(2)["remaining"]["total_blocks"] == 2
    refused = run.fill(3)
    assert (refused["code"], refused["remaining"]["total_blocks"]) == ("total_blocks", 2)


def test_output_size(arena):
    run = run_with(arena, output_bytes=1_000)
    assert run.call("fill", {"color": "red" * 400})["code"] == "output_bytes"


def test_tokens_where_they_are_known(arena):
    run = run_with(arena, tokens=100)
    report_usage(arena, run.system, run.id, Usage(input_tokens=60, output_tokens=10))
    assert run.fill()["remaining"]["tokens"] == 30
    report_usage(arena, run.system, run.id, Usage(input_tokens=95))
    assert run.fill()["code"] == "tokens"
    with pytest.raises(BadInput, match="already 95"):
        report_usage(arena, run.system, run.id, Usage(input_tokens=1))


def test_a_late_call_ends_the_run_even_if_it_is_finish(arena):
    run = run_with(arena, seconds=60)
    assert 50 < run.fill()["remaining"]["seconds"] <= 60
    pass_time(arena, 61)
    with pytest.raises(BadInput, match="timed_out"):
        run.call("finish")


def test_the_server_ends_an_overdue_run_and_keeps_its_state(arena):
    run = run_with(arena, seconds=60)
    run.fill()
    pass_time(arena, 61)
    end_overdue_runs(arena)
    with arena.db.read() as tx:
        ended = get_run(tx, run.id)
    assert (ended.termination, ended.geometry["blocks"]) == ("timed_out", 8)
    assert ended.state_sha256


def test_an_empty_build_cannot_be_finished(arena):
    run = run_with(arena)
    assert run.call("finish")["code"] == "empty_build"
    assert run.fill()["ok"]


def test_a_run_that_goes_on_past_its_budget_is_ended(arena):
    run = run_with(arena, actions=1)
    for _ in range(1 + GRACE_CALLS):
        run.fill()
    assert current_run(arena, run.id).termination == "over_budget"
