from collections import Counter

from support.arenas import Builder, bearer, declare
from support.studies import SECRETS, Trial, command, refusal

from buildoff.arena.dealer import deal
from buildoff.arena.endings import EndRequest, current_run
from buildoff.arena.moderation.actions import act, undo
from buildoff.release.verifying import verify


def stop(run, reason):
    current_run(run.arena, run.id, run.system, EndRequest(reason=reason))


def test_a_run_that_is_given_up_has_used_its_slot(arena):
    trial, dealt = Trial(arena), Counter()
    for _ in range(8):
        stop(run := trial.start(), "abandoned")
        dealt[run.briefing["task"]["id"]] += 1
    assert set(dealt.values()) == {2}
    assert refusal(trial.start).code == "no_slot"
    assert trial.status().runs["failed"] == 8


def test_only_frozen_systems_enter_and_none_can_ask_for_a_held_out_task(arena, client):
    trial = Trial(arena)
    for outsider in (declare(arena, "delta"), declare(arena, "alpha", planner="A newer one")):
        assert refusal(Builder, arena, outsider, board="trial").code == "not_in_study"
    asked = {"board": "trial", "task": SECRETS[0]}
    answer = client.post("/api/v1/runs", json=asked, headers=bearer(arena, trial.systems["beta"]))
    assert answer.status_code == 404
    assert SECRETS[1] not in answer.text


def test_a_task_s_runs_cannot_share_a_seed(arena):
    trial = Trial(arena)
    trial.start(task="hut", seed=7)
    assert refusal(trial.start, task="hut", seed=7).code == "seed_used"
    assert trial.start(task="hut", seed=8).briefing["seed"] == 8


def test_an_outage_resumes_in_the_same_slot_with_its_blocks_but_not_for_ever(arena):
    trial = Trial(arena, resumes=2)
    first = trial.start(key="k", task="hut")
    first.fill(3)
    trial.start(task="hut")
    for key in ("k", None):
        stop(first, "provider_error")
        assert trial.status().runs["resumable"] == 1
        again = trial.start(key=key, task="hut")
        assert (again.id, again.briefing["termination"]) == (first.id, None)
        assert again.fill(1, "blue")["result"]["blocks"] == 27
    stop(first, "provider_error")
    assert trial.start(key="k", task="hut").briefing["termination"] == "provider_error"
    assert refusal(trial.start, task="hut").code == "no_slot"


def test_voting_waits_for_the_runs_or_for_the_operator_to_give_them_up(arena):
    trial = Trial(arena).build(("alpha", "beta"))
    who, running = trial.join("ada"), trial.start("gamma", key="k")
    assert "not opened yet" in str(refusal(deal, arena, "trial", who))
    assert "under way: 1" in command(arena, "studies", "open", "trial").err
    stop(running, "interrupted")
    refused = command(arena, "studies", "open", "trial").err
    assert "no votes could meet these gates: task breadth, independent runs" in refused
    assert trial.status().phase == "building"
    assert command(arena, "studies", "open", "trial", "--force").json["slots_given_up"] == 8
    assert len(trial.vote("ada")) == 1
    assert refusal(trial.start, "gamma").code == "no_slot"
    assert trial.start("gamma", key="k").briefing["termination"] == "interrupted"


def test_failed_runs_are_reported_and_an_order_that_rests_on_them_is_not_claimed(arena, tmp_path):
    """Alpha keeps one run of each task and gives up the other."""
    trial = Trial(arena, stopping={"votes": 190}).build(("beta", "gamma")).build(("alpha",), each=2)
    for _ in range(2):
        stop(trial.start(), "abandoned")
    trial.build(("alpha",), each=2)
    for _ in range(2):
        stop(trial.start(), "stalled")
    findings = (
        trial.collect(8, skill={"alpha": 3, "beta": 0, "gamma": -1})
        .release(tmp_path / "r")
        .findings
    )
    alpha = findings.completion[0]
    assert (alpha.artifacts, alpha.failures) == (4, {"abandoned": 2, "stalled": 2})
    assert findings.analysis.ratings[0].system == "alpha@1"
    assert alpha.rating_with_losses < findings.analysis.ratings[0].rating - 200
    assert "alpha@1" in {claim.better for claim in findings.withheld}
    assert "alpha@1" not in {claim.better for claim in findings.claims}


def test_hiding_an_artifact_is_disclosed_and_costs_the_votes_that_it_missed(arena, tmp_path):
    trial = Trial(arena, stopping={"votes": 48}).build()
    first, second, *_ = (run["id"] for run in command(arena, "runs", "list").json["runs"])
    hiding = act(arena, None, "hide", first, "Poor.")
    trial.collect(2)
    undo(arena, None, hiding.id, "Fine after all.")
    written = trial.release(tmp_path / "r")
    assert written.remarks == {"hidden by a moderator": {"alpha@1": 1}}
    alpha, best = written.findings.completion[0], written.findings.analysis.ratings[0]
    assert (best.system, alpha.failures) == ("alpha@1", {})
    assert alpha.rating_with_losses < best.rating - 50
    page = (tmp_path / "r" / "index.html").read_text()
    assert "Hidden by a moderator: 1 by alpha@1." in page
    assert (f'src="pictures/{first}' in page, f'src="pictures/{second}' in page) == (False, True)
    assert verify(tmp_path / "r").differences == []
    act(arena, None, "hide", second, "Later.")
    assert trial.release(tmp_path / "again").digest == written.digest
