"""Each provider's own library, against a server that speaks its wire format."""

import json
import time

import pytest
from support.arenas import box
from support.commands import buildoff
from support.harness import BUILDS, FILL, FINISH, one_run, record_of, run, transcript_of
from support.providers import Fail, Say, failing_first, turns

from buildoff.harness import wording

MODELS = {
    "openai:local-model": "/chat/completions",
    "openai-responses:gpt-6.1-sol": "/responses",
    "anthropic:claude-sonnet-5-5": "/v1/messages",
    "google:gemini-3.8-flash": ":generateContent",
    "openrouter:vendor/model": "/chat/completions",
    "ollama:qwen": "/chat/completions",
}
KEY = "sk-test-0123456789abcdef"
SIGNATURE = "c2lnbmVkIHRob3VnaHQh"
every_model = pytest.mark.parametrize("model", MODELS)


@every_model
def test_a_run_survives_a_cut_off_call_and_keeps_reasoning_and_pictures(arena, fake, model):
    cut = ("fill", box(9, "blue"))
    fake.script = turns(
        Say(calls=[("fill", box()), cut], cut_off=True, thought=SIGNATURE, served="snapshot-7"),
        Say(calls=[("render", {"size": 128})], cached_tokens=800, served="snapshot-7"),
        Say(calls=[("finish", {})], served="snapshot-8"),
    )
    made = one_run(arena, fake, "--board", "open", "--price", "10,50,1", models=[model])
    record = record_of(arena, made["id"])
    assert [call["ok"] for call in record["calls"]] == [True, False, True, True]
    assert (record["termination"], record["diagnostics"]["blocks"]) == ("finished", 8)
    assert MODELS[model] in fake.requests[0].path
    assert wording.CUT_OFF_CALL in fake.requests[1].text
    assert SIGNATURE in fake.requests[2].text
    assert "iVBORw0KGgo" in fake.requests[2].text
    assert record["usage"] == {
        "replies": 3,
        "input_tokens": 3000,
        "cached_tokens": 800,
        "output_tokens": 300,
        "cost_usd": pytest.approx((2200 * 10 + 800 * 1 + 300 * 50) / 1e6),
        "unconfirmed_usd": 0,
        "served_models": ["snapshot-7", "snapshot-8"],
        "source": "built-in harness",
    }


@every_model
def test_passing_failures_are_retried_and_an_outage_is_resumed(arena, fake, model):
    failures = Fail(429, headers={"Retry-After": "0"}), Fail(503), Fail(how="drop")
    outage = turns(Say(calls=FILL.calls, thought=SIGNATURE), Fail(503, "Down for now."))
    fake.script = failing_first(outage, *failures)
    first = run(arena, fake, "--retries", 3, models=[model])
    assert (first.status, first.runs[0]["termination"]) == (1, "provider_error")
    assert "Down for now." in first.runs[0]["note"]
    assert [asked.turn for asked in fake.requests] == [0] * 4 + [1] * 4

    fake.script = BUILDS
    again = one_run(arena, fake, models=[model])
    assert (again["id"], again["termination"]) == (first.runs[0]["id"], "finished")
    assert len(fake.requests) == 9
    assert fake.requests[-1].body == fake.requests[-2].body
    assert SIGNATURE in fake.requests[-1].text


@every_model
def test_a_time_out_is_the_providers_failure_and_may_have_been_billed(arena, fake, model):
    fake.script = turns(Fail(how="hang"))
    made = one_run(
        arena, fake, "--timeout", 0.1, "--retries", 1, "--price", "0,100", models=[model]
    )
    assert made["termination"] == "provider_error"
    assert made["cost_usd"] is None
    assert made["unconfirmed_usd"] == pytest.approx(2 * 16_000 * 100 / 1e6)
    fake.script = BUILDS
    assert one_run(arena, fake, models=[model])["termination"] == "finished"


@every_model
def test_no_key_is_kept_or_printed(arena, fake, model, monkeypatch):
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    echo = Say(text=KEY, calls=[("fill", box(color=KEY))])
    fake.script = turns(echo, Fail(400, f"Bad request from {KEY}."))
    finished = run(arena, fake, "--api-key-env", "MY_KEY", models=[model])
    assert KEY in json.dumps(fake.requests[0].headers)
    assert "Bad request from [key]" in finished.err
    run_id = finished.runs[0]["id"]
    kept = json.dumps([record_of(arena, run_id), transcript_of(arena, run_id)])
    assert KEY not in finished.out + finished.err + kept


def test_retry_after_is_waited_for(arena, fake):
    times = []
    script = failing_first(BUILDS, Fail(429, headers={"Retry-After": "1"}))
    fake.script = lambda asked: times.append(time.monotonic()) or script(asked)
    assert one_run(arena, fake)["termination"] == "finished"
    assert times[1] - times[0] >= 1


def test_a_refused_key_stops_that_system_at_once(arena, fake):
    fake.script = lambda asked: Fail(401, "sk-ab***yz") if asked.model == "alpha" else BUILDS(asked)
    models = ["openai:alpha", "openai:beta"]
    finished = run(arena, fake, "--runs", 2, "--parallel", 1, models=models)
    endings = [made["termination"] for made in finished.runs]
    assert endings == ["provider_error", "finished", None, "finished"]
    assert [asked.model for asked in fake.requests].count("alpha") == 1
    assert "refused the key" in finished.err
    assert "sk-ab" not in finished.err


def test_a_vendors_key_is_not_sent_to_another_server(arena, fake, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    one_run(arena, fake)
    assert KEY not in json.dumps(fake.requests[0].headers)


def test_a_gateway_gets_the_vendors_key_and_list_price(arena, fake, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", fake.url)
    fake.script = turns(FILL, Say(calls=FINISH.calls, cached_tokens=900))
    options = "--tasks", "dragon", "--data", arena.settings.data, "--format", "json"
    made = buildoff("run", "--model", "anthropic:claude-sonnet-4-5", *options).json["runs"][0]
    assert KEY in json.dumps(fake.requests[0].headers)
    assert "cache_control" in fake.requests[0].text
    assert made["cost_usd"] == pytest.approx((1100 * 3 + 900 * 0.3 + 200 * 15) / 1e6)


def test_a_full_context_is_the_systems_own_failure(arena, fake):
    error = {"message": "Too long.", "code": "context_length_exceeded"}
    fake.script = turns(FILL, Fail(400, body={"error": error}))
    made = one_run(arena, fake)
    assert (made["termination"], made["note"]) == (
        "over_budget",
        "The model's context window is full.",
    )


def test_a_call_that_google_could_not_parse_goes_back_as_an_error(arena, fake):
    body = {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}], "modelVersion": "g"}
    fake.script = failing_first(None, Fail(body=body), Fail(body=body), FILL, FINISH)
    assert one_run(arena, fake, models=["google:gemini-3.8-flash"])["termination"] == "finished"
    assert wording.MALFORMED_CALL in fake.requests[1].text


def test_a_call_that_llama_cpp_could_not_parse_is_no_outage(arena, fake):
    unread = Fail(500, 'Failed to parse input at pos 22: <tool_call>\n{"name": <function-name>')
    fake.script = turns(unread, FILL, FINISH)
    made = one_run(arena, fake, "--retries", 0)
    assert (made["termination"], made["turns"]) == ("finished", 3)
    said, told = (message["content"] for message in fake.requests[1].body["messages"][-2:])
    assert (said, told) == ('<tool_call>\n{"name": <function-name>', wording.MALFORMED_CALL)


def test_what_openrouter_billed_is_taken_over_any_price(arena, fake):
    def billed(asked):
        body = json.loads(asked.wire.encode(BUILDS(asked), asked)[1])
        return Fail(body=body | {"usage": body["usage"] | {"cost": 0.25}})

    fake.script = billed
    made = one_run(arena, fake, "--price", "1,1", models=["openrouter:vendor/model"])
    assert made["cost_usd"] == 0.5


def test_broken_text_and_impossible_counts_do_not_stop_a_run(arena, fake):
    odd = Say(text="\ud83d\0", calls=FILL.calls, cached_tokens=5000, served="a\x1bb")
    fake.script = turns(odd, FINISH)
    made = one_run(arena, fake, "--retries", 0, "--price", "1,1")
    assert (made["termination"], made["served_models"]) == ("finished", ["ab", "alpha"])
    assert made["unconfirmed_usd"] > 0


def test_a_setting_that_would_be_dropped_is_refused(arena, fake):
    settings = "--thinking", "High", "--temperature", 0.2
    refused = run(arena, fake, *settings, models=["openai-responses:gpt-5"])
    assert refused.status == 2
    assert "would not be sent temperature" in refused.err
    assert fake.requests == []
    one_run(arena, fake, *settings)
    assert fake.requests[0].body.items() >= {("reasoning_effort", "high"), ("temperature", 0.2)}


def test_a_model_that_needs_responses_gets_them_behind_a_gateway(arena, fake):
    assert one_run(arena, fake, models=["openai:gpt-6.1-sol"])["termination"] == "finished"
    assert {asked.path for asked in fake.requests} == {"/responses"}


def test_a_request_that_the_library_will_not_send_is_not_tried_again(arena, fake, monkeypatch):
    monkeypatch.setattr("buildoff.harness.endpoints._can_chat", lambda model: True)
    refused = run(arena, fake, "--price", "1,1", models=["openai:gpt-6.1-sol"])
    assert (refused.status, fake.requests) == (1, [])
    assert "rejects tools" in refused.err
    assert "trying again" not in refused.err
    assert "up to $" not in refused.err
