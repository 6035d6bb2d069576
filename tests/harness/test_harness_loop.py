import asyncio
from dataclasses import dataclass, field, replace

import pytest
from support.arenas import box, set_terms
from support.harness import FILL, FINISH, one_run, record_of, run, transcript_of
from support.providers import Fail, Say, turns

from buildoff.client import Answer
from buildoff.harness import wording
from buildoff.harness.matrix import Matrix
from buildoff.harness.planning import plan
from buildoff.harness.spec import SystemSpec
from buildoff.harness.staging import local_stage

TALK = Say(text="What a fine brief.")


def test_the_model_is_told_the_brief_the_size_and_the_colours(arena, fake):
    set_terms(arena, size=(20, 30, 40), palette={"rust": "#aa4400", "red": "#ff0000"})
    made = one_run(arena, fake)
    body, record = fake.requests[0].body, record_of(arena, made["id"])
    system, brief = (message["content"] for message in body["messages"])
    assert system == record["attested"]["prompts"]
    assert brief.startswith(record["task"]["prompt"])
    assert "[19, 29, 39]" in brief
    assert "rust (#aa4400)" in brief
    assert body["seed"] == record["seed"]
    assert {"render", "script"}.isdisjoint(tool["function"]["name"] for tool in body["tools"])
    kinds = [entry["kind"] for entry in transcript_of(arena, made["id"])]
    assert kinds == ["request", "response", "request", "response", "request"]


def test_a_silent_model_is_nudged_once_and_its_run_is_not_tried_again(arena, fake):
    fake.script = turns(TALK, FILL, TALK, TALK)
    finished = run(arena, fake)
    assert (finished.status, finished.runs[0]["termination"]) == (0, "stalled")
    assert [asked.text.count(wording.NUDGE) for asked in fake.requests] == [0, 1, 1, 2]
    assert one_run(arena, fake)["termination"] == "stalled"
    assert len(fake.requests) == 4


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (("fill", '{"from": [0, 0'), wording.MALFORMED_CALL),
        (("fill", '{"from": NaN}'), wording.MALFORMED_CALL),
        (("finish", "[]"), wording.MALFORMED_CALL),
        (("paint\0" + "!" * 300, {}), "There is no such tool"),
        (("render", {}), "There is no such tool"),
        (("fill", box(99)), "outside the arena"),
    ],
)
def test_a_bad_call_goes_back_as_an_error_and_is_logged(arena, fake, call, error):
    fake.script = turns(FILL, Say(calls=[call]), FINISH)
    record = record_of(arena, one_run(arena, fake)["id"])
    assert [call["ok"] for call in record["calls"]] == [True, False, True]
    assert error in fake.requests[2].body["messages"][-1]["content"]


def test_a_model_that_only_fails_is_stopped(arena, fake):
    fake.script = turns(Say(calls=[("fill", box(99))]))
    assert one_run(arena, fake)["termination"] == "stalled"
    assert len(fake.requests) == wording.MAX_FRUITLESS_TURNS


def test_a_spec_sets_the_prompt_and_withholds_tools(arena, fake, tmp_path):
    (tmp_path / "prompt.txt").write_text("Build in straight lines.")
    line = ("line", {"from": [0, 0, 0], "to": [4, 0, 0], "color": "red"})
    fake.script = turns(Say(calls=[("fill", box()), line]), FINISH)
    made = one_run(arena, fake, "--prompt", tmp_path / "prompt.txt", "--tools", "line")
    body, record = fake.requests[0].body, record_of(arena, made["id"])
    assert body["messages"][0]["content"] == record["attested"]["prompts"]
    assert record["attested"]["prompts"] == "Build in straight lines."
    assert [tool["function"]["name"] for tool in body["tools"]] == ["line", "finish"]
    assert (record["attested"]["tool_policy"], record["diagnostics"]["blocks"]) == (
        "line, finish",
        5,
    )


@pytest.mark.parametrize(("last", "ending"), [(FINISH, "finished"), (FILL, "over_budget")])
@pytest.mark.parametrize("budget", [{"turns": 3}, {"actions": 2}, {"tokens": 2000}, None])
def test_a_spent_budget_leaves_one_turn_to_finish(arena, fake, budget, last, ending):
    set_terms(arena, budgets=budget or {})
    fake.script = turns(FILL, FILL, last)
    made = one_run(arena, fake, *([] if budget else ["--turns-per-run", 3]))
    assert made["termination"] == ending
    assert [wording.LAST_TURN in asked.text for asked in fake.requests] == [False, False, True]


def test_one_turn_means_one_request(arena, fake):
    assert one_run(arena, fake, "--turns-per-run", 1)["termination"] == "over_budget"
    assert len(fake.requests) == 1


def test_a_slow_model_runs_out_of_time_but_an_outage_does_not(arena, fake):
    set_terms(arena, budgets={"seconds": 1})
    fake.script = turns(Fail(how="hang"))
    assert one_run(arena, fake)["termination"] == "timed_out"
    set_terms(arena, budgets={"seconds": 60})
    fake.script = turns(Fail(429, headers={"Retry-After": "90"}))
    assert one_run(arena, fake)["termination"] == "provider_error"


@dataclass
class Poetry:
    """Its tools run here, and it hands something in only at the end."""

    instructions: str = "Write a poem."
    lines: list = field(default_factory=list)

    @property
    def tools(self):
        schema = {"type": "object", "properties": {"line": {"type": "string"}}}
        return [{"name": n, "description": n, "input_schema": schema} for n in ("add", "finish")]

    def brief(self, run):
        return run.task.title

    def call(self, host, run, call):
        self.lines.append(call.arguments["line"])
        return Answer(ok=True, result={"lines": len(self.lines)})

    def finish(self, host, run, call):
        host.call(run.id, "fill", box(len(self.lines)), turn=call.turn, key="upload")
        return host.call(run.id, "finish", {}, turn=call.turn, key=call.key)


def test_the_loop_serves_another_kind_of_artifact(arena, fake):
    fake.script = turns(Say(calls=[("add", {"line": "a"}), ("add", {"line": "b"})]), FINISH)
    spec = SystemSpec(model="openai:poet", base_url=fake.url)
    stage = replace(local_stage(arena, "structured", [spec]), craft=Poetry())
    matrix = Matrix(stage, plan(stage, ["dragon"]))
    asyncio.run(matrix.run())
    assert stage.craft.lines == ["a", "b"]
    assert [row.termination for row in matrix.rows] == ["finished"]
