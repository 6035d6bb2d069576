import threading
from collections import Counter

import pytest
from pydantic_ai.messages import ModelRequest, ModelResponse, ToolReturnPart
from pydantic_ai.usage import RequestUsage
from support.harness import BUILDS, FILL, FINISH, all_runs, one_run, record_of, run
from support.providers import Fail, Say, turns

from buildoff.harness.conversation import Conversation
from buildoff.harness.prices import tariff_for
from buildoff.harness.spec import Price, SystemSpec

TWO = ["openai:alpha", "openai:beta"]
# Only output is priced: a request may cost $1, and a scripted one costs $0.10.
A_DOLLAR_AT_WORST = "--price", "0,1000", "--max-tokens", 1000


def spent(arena):
    return sum(made["usage"].get("cost_usd", 0) for made in all_runs(arena))


def test_runs_go_in_parallel_and_one_replicate_at_a_time(arena, fake):
    together = threading.Barrier(4, timeout=60)
    fake.script = lambda asked: (together.wait(), BUILDS(asked))[1]
    finished = run(arena, fake, "--runs", 2, "--parallel", 8, models=TWO, tasks="dragon,lighthouse")
    assert [made["termination"] for made in finished.runs] == ["finished"] * 8
    records = [record_of(arena, made["id"]) for made in finished.runs]
    assert max(r["ended_at"] for r in records[:4]) <= min(r["started_at"] for r in records[4:])
    assert Counter(Counter(record["seed"] for record in records).values()) == {2: 4}


def test_a_money_cap_holds_when_every_parallel_request_costs_its_worst(arena, fake):
    fake.script = turns(Say(calls=FILL.calls, output_tokens=1000))
    finished = run(arena, fake, *A_DOLLAR_AT_WORST, "--max-cost", 5.5, "--parallel", 8, tasks=None)
    assert (finished.status, len(fake.requests)) == (1, 5)
    assert spent(arena) == pytest.approx(5)
    assert "cap of $5.5" in finished.err
    assert {made["termination"] for made in all_runs(arena)} == {"interrupted"}


def test_a_cap_leaves_a_balanced_board_and_counts_earlier_commands(arena, fake):
    options = *A_DOLLAR_AT_WORST, "--runs", 3
    capped = run(arena, fake, *options, "--max-cost", 1.35, models=TWO)
    endings = [made["termination"] for made in capped.runs]
    assert endings[:2] == ["finished"] * 2
    assert "finished" not in endings[2:]
    run(arena, fake, *options, "--max-cost", 1.35, models=TWO)
    assert len(fake.requests) == 4
    assert run(arena, fake, *options, "--max-cost", 9, models=TWO).status == 0
    assert (len(fake.requests), spent(arena)) == (12, pytest.approx(1.2))


def test_under_a_cap_no_system_runs_ahead_of_one_whose_provider_is_down(arena, fake):
    fake.script = lambda asked: Fail(503) if asked.model == "alpha" else BUILDS(asked)
    finished = run(arena, fake, "--runs", 2, "--retries", 0, "--max-turns", 99, models=TWO)
    endings = [made["termination"] for made in finished.runs]
    assert endings == ["provider_error", "finished", None, None]


def test_a_turn_cap_is_shared(arena, fake):
    fake.script = turns(FILL)
    assert run(arena, fake, "--max-turns", 6, tasks=None).status == 1
    assert len(fake.requests) == 6


def test_a_time_cap_interrupts_requests_under_way(arena, fake):
    fake.script = turns(Fail(how="hang"))
    finished = run(arena, fake, "--max-minutes", 0.01, models=TWO)
    assert "cap of 0.01 minutes" in finished.err
    assert {made["termination"] for made in all_runs(arena)} <= {"interrupted"}
    fake.script = BUILDS
    assert run(arena, fake, models=TWO).status == 0


def test_an_unknown_price_is_never_zero(arena, fake):
    refused = run(arena, fake, "--max-cost", 5)
    assert (refused.status, fake.requests, all_runs(arena)) == (2, [], [])
    assert "price of openai:alpha is unknown" in refused.err
    finished = run(arena, fake)
    assert finished.runs[0]["cost_usd"] is None
    assert "cost unknown" in finished.err
    assert "cost_usd" not in all_runs(arena)[0]["usage"]


def test_runs_made_without_a_price_count_once_it_is_given(arena, fake):
    one_run(arena, fake, "--max-tokens", 1000)
    assert run(arena, fake, *A_DOLLAR_AT_WORST, "--runs", 2, "--max-cost", 1.1).status == 1
    assert len(fake.requests) == 2


def test_a_reply_without_usage_is_held_at_its_worst(arena, fake):
    fake.script = turns(Say(calls=FILL.calls, input_tokens=None))
    made = one_run(arena, fake, *A_DOLLAR_AT_WORST, "--max-cost", 2.5)
    assert (len(fake.requests), made["cost_usd"], made["unconfirmed_usd"]) == (2, None, 2)


def test_a_refused_request_costs_nothing_but_a_lost_reply_may(arena, fake):
    replies = [Fail(429), Fail(how="drop"), FILL, FINISH]
    fake.script = lambda _: replies.pop(0)
    made = one_run(arena, fake, *A_DOLLAR_AT_WORST)
    assert (made["cost_usd"], made["unconfirmed_usd"]) == (pytest.approx(0.2), 1)


def test_the_worst_case_allows_for_cache_writes_and_price_tiers():
    own = SystemSpec(model="openai:any", price=Price(input=4, output=10, cache_write=5))
    assert tariff_for(own).worst(10**6, 10**5) == 6
    listed = tariff_for(SystemSpec(model="anthropic:claude-sonnet-4-5"))
    assert listed.worst(300_000, 0) > 3 * listed.worst(100_000, 0)
    elsewhere = SystemSpec(model="openai:gpt-5", base_url="http://127.0.0.1:1/v1")
    assert tariff_for(elsewhere) is None


def test_the_bound_on_input_is_the_last_count_and_a_token_a_byte_since():
    talk = Conversation(None)
    talk.add(ModelRequest.user_text_prompt("é" * 5_000))
    assert talk.most_input_tokens(tool_bytes=7_000) >= 17_000
    talk.add(ModelResponse([], usage=RequestUsage(input_tokens=50_000, output_tokens=9_000)))
    talk.add(ModelRequest([ToolReturnPart("inspect", "x" * 3_000, "call")]))
    assert 62_000 <= talk.most_input_tokens(tool_bytes=7_000) < 64_000
