from dataclasses import asdict, replace

import pytest
from sqlalchemy import update
from support.arenas import board_named, pass_time
from support.studies import Trial, command, refusal

from buildoff.arena.dealer import deal
from buildoff.arena.votes import cast
from buildoff.release.verifying import verify
from buildoff.rules.claims import course_of
from buildoff.rules.collection import Exclusion
from buildoff.rules.findings import findings_of
from buildoff.rules.stopping import cuts, look_levels
from buildoff.store.tables import votes
from buildoff.studies.collecting import read_collection

LOOKS = {"rule": "looks", "votes": None, "looks": [96, 144, 192], "goal": "any-order"}
EQUAL = dict.fromkeys(["alpha", "beta", "gamma"], 0)


def collection_of(trial):
    with trial.arena.db.read() as tx:
        board = board_named(trial.arena, "trial")
        return read_collection(tx, trial.study, board, trial.arena.clock())


def test_a_fixed_size_stops_at_its_last_vote_and_not_before(arena, tmp_path):
    trial = Trial(arena).build().collect(5)
    trial.vote(5, 23)
    assert refusal(trial.release, tmp_path / "r").code == "not_stopped"
    assert trial.status().stopping["counted"] == 143
    late = trial.join("late")
    held = deal(arena, "trial", late).ballot
    trial.vote(5)
    assert refusal(cast, arena, held.id, late, {"choice": "tie"}).code == "board_closed"
    assert trial.release(tmp_path / "r").findings.votes == {"counted": 144}


def test_a_look_is_at_its_frozen_size_however_late_somebody_asks(arena, tmp_path):
    trial = Trial(arena, stopping=LOOKS).build()
    for label in range(10, 22):
        trial.vote(label, 8)
    prompt = findings_of(course_of(collection_of(trial)))
    for label in range(4, 7):
        trial.vote(label, 24, {"alpha": -9, "beta": 0, "gamma": 9})
    late = trial.release(tmp_path / "r").findings
    assert late.votes == {"counted": 96, "after the stopping point": 72}
    assert late.claims
    assert late.analysis == prompt.analysis
    assert late.analysis.options.level == pytest.approx(1 - 0.05 / 3)
    assert verify(tmp_path / "r").differences == []


def test_the_server_takes_a_look_when_it_is_due_and_goes_on_if_it_confirms_nothing(arena):
    trial = Trial(arena, stopping=LOOKS).build().collect(3, choice="tie")
    kind = arena.kind(board_named(arena, "trial"))

    def due():
        with arena.db.read() as tx:
            return list(kind.due_jobs(arena, tx, board_named(arena, "trial")))

    assert due() == []
    trial.vote(3, 24, choice="tie")
    kind.run_job(arena, board_named(arena, "trial"), *due())
    assert due() == []
    stopping = trial.status().stopping
    assert (stopping["met"], stopping["looks_taken"], stopping["next_look"]) == (False, 1, 144)


def test_the_looks_share_the_error_rate_and_the_closing_date_gets_what_is_left(arena):
    trial = Trial(arena, stopping={**LOOKS, "shares": [0.1, 0.3, 0.6]}).build()
    assert look_levels(trial.study.protocol) == pytest.approx([0.995, 0.985, 0.97])
    trial.collect(5, skill=EQUAL)
    pass_time(arena, 11 * 86_400)
    found = [(cut.position, cut.level, cut.by_date) for cut in cuts(collection_of(trial))]
    assert found == [(96, 0.995, False), (120, 0.955, True)]


def test_an_exclusion_after_a_look_leaves_that_look_as_it_was(arena):
    collection = collection_of(Trial(arena, stopping=LOOKS).build().collect(8, skill=EQUAL))

    def positions(after):
        exclusion, first = Exclusion(after=after, reason="x"), collection.votes[0].voter
        voters = [
            one.model_copy(update={"exclusion": exclusion}) if one.id == first else one
            for one in collection.voters
        ]
        return [cut.position for cut in cuts(replace(collection, voters=voters))][:2]

    assert (positions(95), positions(96)) == ([120, 168], [96, 168])


def test_status_is_the_same_whoever_is_ahead(arena):
    trial = Trial(arena, stopping={**LOOKS, "goal": "full-order"}).build()
    before = asdict(trial.collect(5, skill={"alpha": 2, "beta": 2, "gamma": 0}).status())
    with arena.db.write() as tx:
        tx.execute(update(votes).values(share=1 - votes.c.share))
    assert asdict(trial.status()) == before
    assert (before["phase"], before["stopping"]["looks_taken"]) == ("voting", 1)
    assert "alpha" not in str(before)


def test_status_gives_each_open_gate_its_cheapest_remedy(arena):
    gates = {"comparisons": 50, "voters": 5, "runs": 2, "replicated_share": 1, "voter_share": 0.2}
    trial = Trial(arena, gates=gates).build(("alpha", "beta")).build(("gamma",), each=7)

    def remedies():
        return {gate["id"]: gate["remedy"] for gate in trial.status().gates if not gate["met"]}

    assert remedies()["replicated_share"] == "Finish the runs: 1 slot to go."
    command(arena, "studies", "open", "trial", "--force")
    trial.collect(2)
    found = remedies()
    assert "cannot close it" in found["replicated_share"]
    assert found["comparisons"] == "Collect about 27 more votes."
    assert found["voters"] == "Get a vote from 3 new voters."
    assert found["voter_share"].startswith("Collect about 72 more votes from voters other")
    assert "Voters to add for that: at least 4" in trial.status().next_step


@pytest.mark.parametrize("voters", [0, 4])
def test_a_date_stops_the_study_and_an_unmet_gate_is_named(arena, tmp_path, voters):
    trial = Trial(arena, stopping={"rule": "date", "votes": None}, gates={"voters": 5}).build()
    trial.collect(voters)
    assert refusal(trial.release, tmp_path / "r").code == "not_stopped"
    pass_time(arena, 11 * 86_400)
    assert trial.vote(0) == [] if voters else refusal(trial.join, 0).code == "board_closed"
    findings = trial.release(tmp_path / "r").findings
    assert (findings.conclusive, findings.claims) == (False, [])
    assert "voters" in findings.unmet_gates
    page = (tmp_path / "r" / "index.html").read_text()
    assert "confirmed as the" not in page
    assert verify(tmp_path / "r").differences == []
    if voters:
        assert "Inconclusive: the gate voters is unmet" in page
        assert findings.withheld
        assert {(row.rank_low, row.rank_high) for row in findings.analysis.ratings} == {(1, 3)}


def test_a_release_may_confirm_no_order(arena, tmp_path):
    findings = Trial(arena).build().collect(skill=EQUAL).release(tmp_path / "r").findings
    assert (findings.conclusive, findings.claims) == (True, [])


def test_simulated_votes_are_never_released(arena, tmp_path):
    trial = Trial(arena, stopping={"votes": 24}).build().collect(1)
    with arena.db.write() as tx:
        tx.execute(update(votes).where(votes.c.id == 3).values(simulated=True))
    assert "never be released" in str(refusal(trial.release, tmp_path / "r"))
    assert (trial.status().phase, (tmp_path / "r").exists()) == ("stopped", False)
