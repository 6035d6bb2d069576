import signal
import subprocess
import sys

import pytest
from support.arenas import Builder, box, declare, pass_time, set_terms
from support.harness import FILL, FINISH, all_runs, arguments, one_run, record_of, run
from support.providers import Fail, Say, turns
from support.servers import wait_for

from buildoff.arena.endings import EndRequest, current_run, end_overdue_runs
from buildoff.arena.runs import hear_from
from buildoff.arena.systems import get_system
from buildoff.harness.local import LocalHost

MORE = Say(calls=[("copy", {"from": [0, 0, 0], "to": [9, 1, 1], "at": [2, 0, 0]})])
WHOLE = turns(FILL, MORE, FINISH)


@pytest.mark.parametrize(
    ("stop", "status", "ending"), [(signal.SIGKILL, -9, None), (signal.SIGINT, 130, "interrupted")]
)
def test_a_killed_command_goes_on_without_paying_again(arena, fake, stop, status, ending):
    fake.script = lambda asked: Fail(how="hang") if len(fake.requests) == 6 else WHOLE(asked)
    options = "--runs", 2, "--price", "0,1000", "--max-tokens", 1000
    command = [sys.executable, "-m", "buildoff", *map(str, arguments(arena, fake, *options))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            wait_for(lambda: len(fake.requests) == 6, 120)
        finally:
            process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == status
    assert [made["termination"] for made in all_runs(arena)] == ["finished", ending]

    whole, resumed = run(arena, fake, *options).runs
    assert [asked.turn for asked in fake.requests] == [0, 1, 2, 0, 1, 2, 2]
    assert fake.requests[-1].body == fake.requests[-2].body
    assert (resumed["cost_usd"], resumed["unconfirmed_usd"]) == (whole["cost_usd"], 1)
    hashes = {record_of(arena, made["id"])["replay_sha256"] for made in (whole, resumed)}
    assert (len(hashes), len(all_runs(arena))) == (1, 2)


def test_calls_made_just_before_a_crash_are_not_applied_twice(arena, fake, monkeypatch):
    fake.script, keep = WHOLE, LocalHost.add_to_transcript

    def crash(host, run_id, position, entry):
        if position == 4:
            raise OSError("The disk is gone.")
        keep(host, run_id, position, entry)

    with monkeypatch.context() as patch:
        patch.setattr(LocalHost, "add_to_transcript", crash)
        assert run(arena, fake).status == 2
    record = record_of(arena, one_run(arena, fake)["id"])
    assert [call["tool"] for call in record["calls"]] == ["fill", "copy", "finish"]
    assert (record["counts"]["retried"], len(fake.requests)) == (1, 3)


def test_a_second_process_takes_a_run_over_without_ending_it(arena, fake):
    def overtaken(asked):
        fake.script = WHOLE
        (made,) = all_runs(arena)
        with arena.db.read() as tx:
            host = LocalHost(arena, get_system(tx, made["system"]))
        host.add_to_transcript(made["id"], 1, {"kind": "response", "parts": []})
        return FILL

    fake.script = overtaken
    finished = run(arena, fake)
    assert (finished.status, all_runs(arena)[0]["termination"]) == (1, None)
    assert "Another process" in finished.err


@pytest.mark.parametrize("tended", [False, True])
def test_a_crashed_run_keeps_its_time_however_late_it_is_resumed(arena, tended):
    system = declare(arena)
    crashed = Builder(arena, system, key="slot")
    pass_time(arena, 600)
    hear_from(arena, system, crashed.id)
    pass_time(arena, 86_400)
    if tended:
        end_overdue_runs(arena)
        assert current_run(arena, crashed.id).termination == "interrupted"
    resumed = Builder(arena, system, key="slot")
    assert 2_900 < resumed.briefing["remaining"]["seconds"] <= 3_000
    assert resumed.call("fill", box())["ok"]


@pytest.mark.parametrize("last_heard", [None, 3_590])
def test_a_run_that_was_alive_or_never_sent_heartbeats_times_out(arena, last_heard):
    system = declare(arena)
    slow = Builder(arena, system, key="slot")
    if last_heard:
        pass_time(arena, last_heard)
        hear_from(arena, system, slow.id)
    pass_time(arena, 86_400)
    Builder(arena, system, key="slot")
    assert current_run(arena, slow.id).termination == "timed_out"


def test_an_outage_gives_its_time_back_but_time_spent_calling_is_kept(arena):
    system = declare(arena, harness="buildoff")
    hit = Builder(arena, system, key="slot")
    pass_time(arena, 1_000)
    hit.fill()
    pass_time(arena, 2_500)
    current_run(arena, hit.id, end=EndRequest(reason="provider_error"))
    for _ in range(2):
        assert 2_500 < Builder(arena, system, key="slot").briefing["remaining"]["seconds"] <= 2_600
        current_run(arena, hit.id, end=EndRequest(reason="provider_error"))


def test_a_run_that_began_with_a_price_is_not_resumed_without_one(arena, fake):
    run(arena, fake, "--price", "1,1", "--max-turns", 1)
    refused = run(arena, fake)
    assert (refused.status, len(fake.requests)) == (2, 1)
    assert "Give --price" in refused.err


def test_a_new_contract_seed_or_setting_makes_new_runs(arena, fake):
    first = one_run(arena, fake)
    assert one_run(arena, fake, "--timeout", 99, "--price", "1,1") == first
    set_terms(arena, size=32)
    made = [one_run(arena, fake, *more) for more in ([], ["--seed", 1], ["--temperature", 0])]
    assert [one["system"] for one in made] == ["alpha@1", "alpha@1", "alpha@2"]
    assert len({one["id"] for one in [first, *made]}) == 4
