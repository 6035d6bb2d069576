import json

import pytest
from support.arenas import declare, token_for
from support.commands import buildoff
from support.harness import BUILDS, FILL, all_runs, one_run, record_of, transcript_of
from support.providers import Fail, turns
from support.servers import serving

from buildoff import BadInput
from buildoff.arena.systems import list_systems
from buildoff.client import Client


@pytest.fixture
def url(arena):
    with serving(arena) as address:
        yield address


def token(arena, name="mine", model="openai:alpha", harness="buildoff"):
    return token_for(arena, declare(arena, name, model=model, harness=harness))


def remote(url, fake, tokens, *more):
    options = "--url", url, "--token", tokens, "--base-url", fake.url, "--format", "json"
    return buildoff("run", "--model", "openai:alpha", *options, *more)


def labels(arena):
    with arena.db.read() as tx:
        return [system.label for system in list_systems(tx)]


def test_a_remote_run_is_recorded_under_its_true_settings_and_resumes(arena, url, fake):
    options = token(arena), "--tasks", "dragon", "--temperature", 0.5, "--retries", 0
    assert remote(url, fake, *options, "--dry-run").json["systems"][0]["runs"] == 1
    assert labels(arena) == ["mine@1"]
    fake.script = turns(FILL, Fail(503))
    assert remote(url, fake, *options).status == 1
    fake.script = BUILDS
    finished = remote(url, fake, *options)
    (made,) = finished.json["runs"]
    record = record_of(arena, made["id"])
    assert (record["system"], record["termination"]) == ("mine@2", "finished")
    assert record["attested"]["settings"]["temperature"] == 0.5
    assert record["attested"]["prompts"] == fake.requests[0].body["messages"][0]["content"]
    assert record["usage"]["source"] == "self-reported"
    assert [asked.turn for asked in fake.requests] == [0, 1, 1]
    assert len(transcript_of(arena, made["id"])) == 5
    assert "/watch/" not in finished.out + finished.err


def test_several_tokens_cover_every_task_and_challenges_are_dealt(arena, url, fake):
    tokens = f"{token(arena, 'other', 'openai:beta')},{token(arena)}"
    made = remote(url, fake, tokens, "--model", "openai:beta").json["runs"]
    assert len({(one["system"], one["task"]) for one in made}) == len(made) == 20
    assert {one["system"] for one in made} == {"mine@2", "other@2"}
    refused = remote(url, fake, tokens, "--tasks", "herons-catch")
    assert (refused.status, "two-seasons" in refused.err) == (2, False)


@pytest.mark.parametrize("declared", [{"model": "openai:bigger"}, {"harness": "curl"}])
def test_a_token_for_something_else_is_refused_with_the_way_out(arena, url, fake, declared):
    refused = remote(url, fake, token(arena, **declared))
    assert (refused.status, all_runs(arena)) == (2, [])
    assert "systems add alpha --model openai:alpha --harness buildoff --track str" in refused.err


def test_a_token_for_fixed_settings_runs_only_those(arena, url, fake):
    local = one_run(arena, fake)
    data = "--data", arena.settings.data, "--format", "json"
    fixed = buildoff("systems", "token", "alpha@1", *data).json["token"]
    assert remote(url, fake, fixed, "--tasks", "dragon").json["runs"][0]["id"] == local["id"]
    refused = remote(url, fake, fixed, "--temperature", 1)
    assert (refused.status, labels(arena)) == (2, ["alpha@1"])
    assert "other settings" in refused.err


def test_a_token_makes_few_versions_of_its_own_system_and_takes_them_with_it(arena, url):
    with Client(url, token(arena)) as first:
        declared = first.identity().declaration
        for field in ("name", "model", "harness"):
            with pytest.raises(BadInput, match=f"other {field}"):
                first.acting_as({**declared, field: "another"})
        versions = "/system/versions"
        for number in range(19):
            body = {"declaration": {**declared, "prompts": f"Prompt {number}"}}
            first.transport.request("POST", versions, json=body)
        with first.acting_as({**declared, "prompts": "The last"}) as last:
            with pytest.raises(BadInput, match="20 versions"):
                first.acting_as({**declared, "prompts": "One more"})
            with pytest.raises(BadInput, match="declared with other"):
                last.acting_as({**declared, "prompts": "A grandchild"})
            assert len(labels(arena)) == 21
            assert "The last" in json.dumps(last.identity().declaration)
            buildoff("systems", "revoke", "mine@1", "--data", arena.settings.data)
            with pytest.raises(BadInput, match="revoked"):
                last.identity()


def test_a_later_replicate_waits_for_a_stopped_run_of_its_task(arena, url, fake):
    options = token(arena), "--tasks", "dragon", "--runs", 2
    fake.script = turns(Fail(400))
    stopped, waiting = json.loads(remote(url, fake, *options).out)["runs"]
    assert (stopped["termination"], waiting["id"]) == ("provider_error", None)
    assert stopped["id"] in waiting["note"]
    fake.script = BUILDS
    assert remote(url, fake, *options).json["complete"]
    assert [made["termination"] for made in all_runs(arena)] == ["finished"] * 2
