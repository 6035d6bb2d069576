import subprocess
import sys

import polars as pl
import pytest
from support.vote_tables import by_system, mean_width, records, simulated

import buildoff


def test_the_observed_record_shows_votes_cast_against_votes_counted():
    outcomes = ["left", "left", "right", "tie", "skip", "both_broken", "0.8"]
    tasks = ["one", "one", "two", "two", "three", "three", "two"]
    result = buildoff.rate(
        pl.DataFrame({"left": "a", "right": "b", "outcome": outcomes, "task": tasks})
    )
    record = result.table.select(
        "system", "comparisons", "wins", "losses", "ties", "skips", "tasks"
    )
    assert record.rows() == [("a", 5, 3, 1, 1, 2, 2), ("b", 5, 1, 3, 1, 2, 2)]
    tally = result.tally
    assert (tally.cast, tally.counted, tally.skipped, tally.both_broken) == (7, 5, 1, 1)


def test_a_board_with_no_votes_has_an_empty_table_and_says_so():
    result = buildoff.rate(pl.DataFrame())
    assert result.table.is_empty()
    assert result.table.schema == buildoff.rate(simulated()).table.schema
    assert result.differences().is_empty()
    assert (result.scope, result.notes) == (None, ("No vote has been counted yet.",))


@pytest.mark.parametrize("outcome", ["skip", "tie", "left"])
def test_one_vote_supports_no_interval(outcome):
    result = buildoff.rate(pl.DataFrame({"left": ["a"], "right": ["b"], "outcome": [outcome]}))
    assert result.scope is None
    assert result.table.select("low", "rank_low", "rank_high").rows() == [(None, 1, 2)] * 2


def test_a_few_ties_are_no_proof_of_equality():
    assert mean_width(buildoff.rate(records(("a", "b", 0, 0, 4)))) > 100


def test_rank_groups_split_only_where_every_order_across_is_confirmed():
    close = [("a", "b", 52, 48), ("c", "d", 52, 48)]
    far = [(high, low, 90, 10) for high in "ab" for low in "cd"]
    table = buildoff.rate(records(*close, *far)).table
    assert table.select("system", "rank_low", "rank_high", "rank_group").rows() == [
        ("a", 1, 2, 1),
        ("b", 1, 2, 1),
        ("c", 3, 4, 2),
        ("d", 3, 4, 2),
    ]


def test_only_the_joint_interval_confirms_an_order():
    result = buildoff.rate(simulated(systems=12, votes=3000))
    pairs = result.differences()
    assert pairs.height == 66
    assert (pairs["joint_low"] < pairs["low"]).all()
    assert pairs["confirmed"].equals(pairs["joint_low"] > 0)
    assert 0 < pairs["confirmed"].sum() < (pairs["low"] > 0).sum()
    for name, row in by_system(result).items():
        assert row["rank_low"] == 1 + pairs.filter("confirmed", opponent=name).height
        assert row["rank_high"] == 12 - pairs.filter("confirmed", system=name).height


def test_a_higher_level_widens_the_intervals():
    widths = [mean_width(buildoff.rate(simulated(), level=level)) for level in (0.8, 0.95, 0.999)]
    assert widths[0] < widths[1] < widths[2]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("prior", -1),
        ("prior", float("nan")),
        ("prior", "1"),
        ("scope", "all"),
        ("method", "elo"),
        ("level", 95),
        ("seed", -1),
        ("resamples", 10**9),
    ],
)
def test_a_bad_option_is_refused_by_name(name, value):
    with pytest.raises(buildoff.BadInput, match=f"^{name}"):
        buildoff.rate(simulated(), **{name: value})


def test_too_many_systems_are_refused():
    names = [f"s{code}" for code in range(3001)]
    with pytest.raises(buildoff.BadInput, match="3,002 systems, and at most 3,000"):
        buildoff.rate(pl.DataFrame({"left": names, "right": "base", "outcome": "tie"}))


def test_a_large_rating_does_without_scipy(tmp_path):
    simulated(systems=20, tasks=50, voters=100, votes=5000).write_csv(tmp_path / "votes.csv")
    code = "import sys, buildoff; buildoff.rate(sys.argv[1]); sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "votes.csv"]).returncode == 0


def repeated(outcome, voters, tasks):
    votes = [("a", "b", outcome, f"v{n % voters}", f"t{n // voters % tasks}") for n in range(900)]
    return pl.DataFrame(votes, schema=["left", "right", "outcome", "voter", "task"], orient="row")


@pytest.mark.parametrize("outcome", [0.5, 0.6])
@pytest.mark.parametrize(("voters", "tasks"), [(1, 1), (3, 3), (450, 2), (3, 300)])
def test_an_answer_repeated_is_no_more_certain_than_its_voters_and_tasks(outcome, voters, tasks):
    assert mean_width(buildoff.rate(repeated(outcome, voters, tasks))) > 200


def test_ties_from_many_voters_on_many_tasks_do_show_equality():
    assert mean_width(buildoff.rate(repeated(0.5, 900, 1).with_columns(task="voter"))) < 5


@pytest.mark.parametrize("scope", ["tasks", "runs", "voters"])
def test_the_intervals_of_two_systems_are_half_that_of_their_difference(scope):
    result = buildoff.rate(simulated(systems=2, tasks=2, votes=200, run_sd=1), scope=scope)
    low, high = result.differences().select("low", "high").row(0)
    widths = result.table["high"] - result.table["low"]
    assert widths.to_list() == pytest.approx([(high - low) / 2] * 2)


def test_one_voter_with_nearly_all_votes_leaves_no_trace_of_names():
    rows = [
        ("a", "c", 0.0, 900, "w"),
        ("a", "c", 0.5, 2, "u"),
        ("c", "b", 0.5, 2, "v"),
        ("c", "b", 1.0, 900, "v"),
        ("a", "b", 0.5, 900, "w"),
    ]
    votes = pl.DataFrame(rows, schema=["left", "right", "outcome", "count", "voter"], orient="row")
    renamed = votes.reverse().with_columns(pl.col("left", "right").replace({"a": "c", "c": "a"}))
    one, other = (buildoff.rate(table).table["high"].sort().to_list() for table in (votes, renamed))
    assert one == pytest.approx(other)
