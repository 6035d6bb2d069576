import pytest
from support.vote_tables import by_system, records, simulated

import buildoff
from buildoff.rating import bootstrap

UNITS = {"vote": ("voter", "task"), "voter": ("task",), "task": ("voter",)}


@pytest.mark.parametrize(("unit", "others"), UNITS.items())
def test_with_many_clusters_the_bootstrap_agrees_with_the_sandwich(unit, others):
    votes = simulated(tasks=80, voters=80, votes=8000, task_sd=0.8, voter_sd=0.8)
    drawn = buildoff.rate(votes, method=f"bootstrap-{unit}", resamples=600).table
    formula = buildoff.rate(votes.drop(others), method="sandwich" if unit == "vote" else "two-way")
    assert list(drawn["standard_error"]) == pytest.approx(
        list(formula.table["standard_error"]), rel=0.12
    )


def test_the_seed_decides_the_draws():
    one, again, other = (
        buildoff.rate(simulated(), method="bootstrap-voter", resamples=30, seed=seed).table
        for seed in (1, 1, 2)
    )
    assert one.equals(again)
    assert not one["low"].equals(other["low"])


@pytest.mark.parametrize("prior", [0, 1])
def test_draws_that_leave_a_system_undefeated_neither_run_away_nor_collapse(prior):
    votes = records(("a", "b", 19, 1), ("b", "c", 10, 10))
    row = by_system(buildoff.rate(votes, method="bootstrap-vote", prior=prior, resamples=200))["a"]
    assert 200 < row["high"] - row["low"] < 1500


@pytest.mark.parametrize("method", ["bootstrap-voter", "bootstrap-task", "two-way"])
def test_a_method_names_the_column_that_it_needs(method):
    with pytest.raises(buildoff.BadInput, match=f"{method} needs a (task|voter)"):
        buildoff.rate(records(("a", "b", 5, 5)), method=method)


def test_one_voter_cannot_be_resampled():
    result = buildoff.rate(simulated(voters=1), method="bootstrap-voter")
    assert result.scope is None
    assert result.table["low"].is_null().all()


def test_threads_leave_no_trace(monkeypatch):
    alone = buildoff.rate(simulated(), method="bootstrap-vote", resamples=30).table
    monkeypatch.setattr(bootstrap, "PARALLEL_PAIRS", 0)
    assert buildoff.rate(simulated(), method="bootstrap-vote", resamples=30).table.equals(alone)
