import json
from dataclasses import asdict
from datetime import UTC, datetime

import polars as pl
import pytest
from pydantic import TypeAdapter
from support.vote_tables import records, simulated

import buildoff
from buildoff.rating import Analysis, analyse
from buildoff.rating.analysis import sensitivity, slices
from buildoff.rating.analysis.records import Claim

A_OVER_B = (Claim("a", "b"),)


def views(analysis, kind):
    return [view for view in analysis.sensitivity if view.kind == kind]


def lopsided(column, usual, odd):
    """a leads b, but only through the votes marked `odd`."""
    parts = ((records(("a", "b", 140, 160)), usual), (records(("a", "b", 95, 5)), odd))
    return pl.concat(votes.with_columns(pl.lit(mark).alias(column)) for votes, mark in parts)


def test_the_record_survives_json():
    analysis = analyse(simulated().with_columns(family=pl.col("task") < "t0003"))
    text = json.dumps(asdict(analysis), allow_nan=False)
    assert TypeAdapter(Analysis).validate_json(text) == analysis


def test_an_empty_board_has_an_empty_analysis():
    analysis = analyse(pl.DataFrame(), leave_out={"Without flagged votes": []})
    assert (analysis.ratings, analysis.tasks, analysis.side_bias) == ((), (), None)


def test_a_claim_that_hangs_on_one_task_is_named():
    analysis = analyse(lopsided("task", "castle", "dragon"), scope="voters")
    lost = {view.name: view.reversed.shown for view in views(analysis, "task")}
    assert lost == {"Without the task dragon": A_OVER_B, "Without the task castle": ()}
    assert (analysis.confirmed_claims, analysis.robust_claims) == (1, 0)
    assert not analysis.differences[0].robust


def test_a_claim_that_hangs_on_one_stretch_of_time_is_named():
    early, late = datetime(2026, 1, 1, tzinfo=UTC), datetime(2026, 6, 1, tzinfo=UTC)
    analysis = analyse(lopsided("time", early, late))
    assert {view.name: view.lost.shown for view in views(analysis, "time")} == {
        "Without the earliest 75% of votes": (),
        "Without the latest 25% of votes": A_OVER_B,
    }
    assert (analysis.start, analysis.end) == (early.isoformat(), late.isoformat())


def test_a_claim_that_hangs_on_the_heaviest_voter_is_named():
    crowd = [("a", "b", ("left", "right")[k % 2], 1, f"v{k}") for k in range(200)]
    fan = records(("a", "b", 90, 0)).with_columns(voter=pl.lit("fan"))
    votes = pl.concat([fan, pl.DataFrame(crowd, schema=fan.schema, orient="row")])
    heaviest = views(analyse(votes, method="sandwich"), "voters")[0]
    assert (heaviest.votes_left_out, heaviest.lost.shown) == (90, A_OVER_B)


def test_a_claim_that_a_stronger_prior_undoes_is_named():
    weaker, stronger = views(analyse(records(("a", "b", 16, 4))), "prior")
    assert (weaker.name, weaker.lost.count) == ("With a prior of 0.1", 0)
    assert (stronger.name, stronger.lost.shown) == ("With a prior of 10", A_OVER_B)


def test_a_clear_lead_is_robust():
    analysis = analyse(simulated(systems=2, skills=(2.0, -1.0), tasks=12, votes=2000))
    assert analysis.differences[0].robust


def test_a_view_is_the_rating_of_the_votes_that_remain():
    votes = simulated(votes=3000, skill_sd=1.2)
    marks = votes["voter"] < "v0012"
    rest = buildoff.rate(votes.filter(~marks))
    analysis = analyse(
        votes,
        leave_out={"by row": list(marks), "by rule": pl.col("voter").cast(pl.String) < "v0012"},
        alternatives={"by table": votes.filter(~marks)},
    )
    before = {row.system: row.rating for row in analysis.ratings}
    shift = max(abs(rating - before[name]) for name, rating in rest.table[:, :2].rows())
    assert [view.name for view in views(analysis, "custom")] == ["by row", "by rule", "by table"]
    for view in views(analysis, "custom"):
        assert view.largest_shift == pytest.approx(shift, abs=1e-4)
        assert view.votes_left_out == marks.sum()
        claims = analysis.confirmed_claims - view.lost.count + view.gained.count
        assert claims == rest.differences()["confirmed"].sum()


def test_a_view_may_leave_out_everything():
    analysis = analyse(records(("a", "b", 90, 10)), leave_out={"all": pl.lit(True)})
    assert views(analysis, "custom")[0].lost.shown == A_OVER_B


def test_marks_of_the_wrong_length_are_refused():
    with pytest.raises(buildoff.BadInput, match="each of the 600 rows"):
        analyse(simulated(), leave_out={"flagged": [True]})


def test_past_the_budget_one_step_stands_in_for_a_refit(monkeypatch):
    votes = simulated(systems=8, tasks=20, votes=8000)
    exact = {view.name: view.largest_shift for view in views(analyse(votes), "task")}
    monkeypatch.setattr(sensitivity, "REFIT_WORK", 0)
    analysis = analyse(votes)
    stepped = views(analysis, "task")
    assert [view.refitted for view in stepped] == [True] * 3 + [False] * 17
    assert {view.name: view.largest_shift for view in stepped} == pytest.approx(exact, rel=0.1)
    assert "one Newton step" in analysis.notes[-1]


def test_each_task_and_family_is_rated_on_its_own_votes():
    votes = simulated(votes=2000).with_columns(family=pl.col("task").is_in(["t0000", "t0001"]))
    analysis = analyse(votes)
    alone = buildoff.rate(votes.filter(task="t0002")).table
    task = next(part for part in analysis.tasks if part.name == "t0002")
    assert [row.high for row in task.ratings] == pytest.approx(list(alone["high"]), abs=1e-4)
    assert (len(analysis.tasks), task.scope) == (6, "runs")
    assert sum(family.votes for family in analysis.families) == 2000


def test_past_the_budget_tasks_lose_their_intervals_and_a_note_says_so(monkeypatch):
    monkeypatch.setattr(slices, "INTERVAL_WORK", 0)
    analysis = analyse(simulated(tasks=14, votes=3000))
    assert [task.ratings[0].low is None for task in analysis.tasks] == [False] * 12 + [True] * 2
    assert "intervals for the 12 with most votes, of 14" in analysis.notes[-1]
