from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.arenas import Builder, board_named, declare, pass_time

from buildoff.arena.audit import audit_page, audit_record
from buildoff.arena.calls import Call, call_tool
from buildoff.arena.endings import EndRequest, current_run
from buildoff.assembly import open_arena
from buildoff.errors import BadInput
from buildoff.voxel.replay import replay, replay_sha256, state_sha256


def record_of(run):
    current = current_run(run.arena, run.id)
    with run.arena.db.read() as tx:
        return audit_record(tx, current)


def cell(x):
    return {"from": [x, 0, 0], "to": [x, 0, 0], "color": "blue"}


def test_a_retried_call_applies_once_and_gets_the_first_answer(arena):
    run = Builder(arena, declare(arena))
    run.fill(2)
    run.fill(3)
    first = run.call("undo", key="k")
    assert run.call("undo", key="k") == first
    finished = run.call("finish", key="last")
    assert finished["result"] == {"blocks": 8}
    assert run.call("finish", key="last") == finished


def test_a_key_cannot_stand_for_two_calls(arena):
    run = Builder(arena, declare(arena))
    run.fill(2, key="k")
    with pytest.raises(BadInput, match="another call"):
        run.fill(3, key="k")


def test_the_record_holds_rejected_retried_and_recovered_calls(arena):
    run = Builder(arena, declare(arena), task="lighthouse")
    run.fill(99)
    run.call("no-such-tool")
    run.fill(key="k")
    run.fill(key="k")
    run.call("fill", {"from": [31, 6, 35], "to": [31, 7, 35], "color": "red"})
    run.call("finish")
    record = record_of(run)
    counts = {"accepted": 3, "rejected": 2, "retried": 1, "recovered": 1}
    assert counts.items() <= record["counts"].items()
    assert [call["ok"] for call in record["calls"]] == [False, False, True, True, True]
    assert "outside the arena" in record["calls"][0]["error"]
    assert record["diagnostics"]["blocks_in_regions"] == {"doorway": 2}
    assert (record["diagnostics"]["floating_blocks"], record["diagnostics"]["validity"]) == (2, 0.6)


def test_a_page_of_the_record_is_limited_in_size(arena, monkeypatch):
    monkeypatch.setattr("buildoff.arena.audit.MAX_PAGE_BYTES", 25_000)
    run = Builder(arena, declare(arena))
    for _ in range(3):
        run.call("finish", {"padding": "x" * 10_000})
    current = current_run(arena, run.id)
    with arena.db.read() as tx:
        assert [audit_page(tx, current, start)["next_start"] for start in (0, 2)] == [2, None]


def test_two_processes_can_take_one_run_s_calls_at_once(arena):
    run = Builder(arena, declare(arena))
    with open_arena(arena.settings) as other, ThreadPoolExecutor(6) as pool:

        def send(number):
            call = Call(tool="fill", arguments=cell(number // 2))
            return call_tool((arena, other)[number % 2], run.system, run.id, call, str(number // 2))

        answers = list(pool.map(send, range(60)))
    assert sorted(answer["result"]["blocks"] for answer in answers[::2]) == list(range(1, 31))
    assert answers[::2] == answers[1::2]


def test_an_interrupted_run_resumes_with_its_blocks_and_its_time(arena):
    system = declare(arena)
    run = Builder(arena, system, key="slot")
    run.fill()
    current_run(arena, run.id, system, EndRequest(reason="provider_error"))
    pass_time(arena, 10_000)
    again = Builder(arena, system, key="slot")
    assert again.id == run.id
    assert again.call("finish")["result"] == {"blocks": 8}


def test_an_abandoned_run_does_not_resume(arena):
    run = Builder(arena, declare(arena), key="slot")
    current_run(arena, run.id, run.system, EndRequest())
    assert Builder(arena, run.system, key="slot").briefing["termination"] == "abandoned"


def test_structured_harness_has_no_picture_and_open_harness_has(arena):
    answers = {}
    for track in ("structured", "open"):
        run = Builder(arena, declare(arena, track=track))
        run.fill()
        answers[track] = run.call("render", {"size": 128}, key="look")
    assert not answers["structured"]["ok"]
    assert answers["open"]["images"][0]["base64"].startswith("iVBOR")
    assert run.call("render", {"size": 128}, key="look") == answers["open"]


point = st.lists(st.integers(-1, 9), min_size=3, max_size=3)
shape = st.fixed_dictionaries(
    {"from": point, "to": point, "color": st.sampled_from(["red", "blue", "empty", "plaid"])}
)
call = st.tuples(st.sampled_from(["fill", "line"]), shape) | st.just(("undo", {}))


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(call, st.booleans()), max_size=12))
def test_the_record_replays_to_the_same_hashes(arena, calls):
    run = Builder(arena, declare(arena))
    for (tool, arguments), forget_the_grid in calls:
        run.call(tool, arguments)
        if forget_the_grid:
            del arena.sites
    run.call("fill", cell(20))
    run.call("finish")
    record, space = record_of(run), board_named(arena).contract.space
    log = [logged["operations"] for logged in record["calls"]]
    assert state_sha256(replay(space, log)) == record["state_sha256"]
    assert replay_sha256(space, log) == record["replay_sha256"]


def test_an_empty_key_is_no_key(arena):
    first, second = (Builder(arena, declare(arena), key="") for _ in range(2))
    assert first.id != second.id
    assert [first.fill(side, key="")["ok"] for side in (2, 3)] == [True, True]
