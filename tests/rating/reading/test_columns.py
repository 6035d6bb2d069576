from datetime import UTC, datetime

import pytest
from support.vote_files import rows

from buildoff.cli.layout import FLAGS
from buildoff.rating.reading import Layout


def with_column(name, *values):
    return f"left;right;outcome;{name}\n" + "".join(f"x;y;left;{value}\n" for value in values)


def test_chatbot_arenas_columns(read):
    votes = read("Question ID,prompt,Model A,modelB,winner,judge,tstamp\n1,hi,x,y,tie,j,1.7e9\n")
    assert votes.columns == {
        "left": "Model A",
        "right": "modelB",
        "outcome": "winner",
        "voter": "judge",
        "task": "Question ID",
        "time": "tstamp",
    }


def test_flags_come_before_known_names(read):
    votes = read("p,right,res,judge,track\nx,y,left,j,t\n", left="P", outcome="res", task="track")
    assert rows(votes, "task", "voter") == [("x", "y", 1.0, "t", "j")]
    assert votes.about == {}


@pytest.mark.parametrize("left", ["m1+h1", "m1,h1", ["m1", "h1"]])
def test_a_name_over_two_columns(read, left):
    votes = read("m1,h1,m2,h2,winner\ngpt,cli,gpt,,left\n", left=left, right="m2+h2")
    assert rows(votes) == [("gpt / cli", "gpt", 1.0)]
    assert votes.columns["left"] == "m1 + h1"


@pytest.mark.parametrize(
    ("text", "layout", "message"),
    [
        ("left,right,outcome\nx,y,tie\n ,y,tie\n", {}, 'row 3: the name in "left" is blank'),
        ("left,right,outcome\nx,y,tie\nx ,x,tie\n", {}, 'row 3: "x" is compared with itself'),
        (f"left,right,outcome\n{'x' * 301},y,tie\n", {}, "over 300 characters"),
        ("left,right,score\nx,y,1\n", {}, "no column that says who won"),
        ("p,q,outcome\nx,y,tie\n", {"left": "p"}, "--left and --right go together"),
        (with_column("z", 1), {"voter": "who"}, 'no column "who" for --voter'),
        (with_column("z", 1), {"outcome": "outcome", "wins": "z"}, "only one of"),
        (with_column("z", 1), {"covariates": ["size"]}, "left_size and right_size"),
        (with_column("z", 1), {"where": "z"}, "needs a value"),
        (with_column("z", 1), {"where": "z=2"}, 'Give --where one of "1"'),
        (with_column("count", 1, 2.5), {}, "row 3"),
        (with_column("count", -1), {}, "whole number"),
        (with_column("count", "1e30"), {}, "whole number"),
        (with_column("count", "1.000"), {}, "thousands separator"),
        (with_column("count", 1, ""), {}, "is blank"),
        (with_column("count", 0), {}, "every count is 0"),
        (with_column("simulated", "perhaps"), {}, "neither true nor false"),
    ],
)
def test_faults_are_named(refusal, text, layout, message):
    assert message in refusal(text, **layout)


def test_a_misspelt_keyword(read):
    with pytest.raises(TypeError, match="votre"):
        read(with_column("z", 1), votre="z")


def test_every_keyword_has_a_flag():
    assert {flag.name for flag in FLAGS} | {"covariates"} == Layout.__optional_keys__


def test_counts(read):
    assert read(with_column("count", "2.0", 0, "1 200")).table["count"].to_list() == [2, 1200]
    assert '--count "N"' in read(with_column("N", 2)).notes[0]


def test_blank_voters_are_one_voter_and_a_blank_column_is_none(read):
    votes = read(with_column("voter;task", "v;", ";", ";"))
    assert votes.table["voter"].to_list() == ["v", "(blank)", "(blank)"]
    assert "blank in 2 rows" in votes.notes[0]
    assert "task" not in votes.table.columns
    assert "task" not in votes.columns


def test_blank_artifacts_are_not_shared_between_systems_or_tasks(read):
    table = read(with_column("task;left_artifact;right_artifact", "s;;", "t;;r", "t;;")).table
    assert table["left_artifact"][1] == table["left_artifact"][2]
    assert len({*table["left_artifact"], *table["right_artifact"]}) == 5


def test_covariates(read, refusal):
    votes = read(with_column("Size A;Size B", "1,5;2", "1,250;1e3"), covariates=["size"])
    assert votes.table.select("left_size", "right_size").rows() == [(1.5, 2), (1.25, 1000)]
    for cell, message in [("1,250", "thousands"), ("", "blank"), ("inf", "not a number")]:
        assert message in refusal(with_column("size_a;size_b", f"{cell};2"), covariates=["size"])


def test_what_the_votes_are_about(read):
    votes = read(with_column("board;track;contract;simulated", "b;open;c;false", "b;open;c;TRUE"))
    assert votes.about == {"board": "b", "track": "open", "contract": "c", "simulated": True}
    assert "1 of 2 rows are simulated" in votes.notes[0]


@pytest.mark.parametrize("role", ["track", "contract"])
def test_tracks_and_contracts_are_not_pooled(read, refusal, role):
    text = with_column(role, "one", "two", "two")
    assert f'--where "{role}=two"' in refusal(text)
    for where in (f"{role}=two", {role.upper(): "Two"}):
        votes = read(text, where=where)
        assert (votes.table.height, votes.about) == (2, {role: "two"})
        assert "Kept 2 of 3 rows" in votes.notes[0]
    assert read(text, ignore=role).table.height == 3


def test_rows_keep_their_numbers_after_a_filter(refusal):
    text = "left,right,outcome,z\nx,x,tie,1\n\nx,y,tie,2\nx,y,huh,3\n"
    assert 'row 5: outcome "huh"' in refusal(text, where=["z=2", "z=3"])


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-14T15:30:00Z",
        "2026-03-14T16:30:00.000+01:00",
        "2026-03-14 10:00:00-0530",
        "2026-03-14 15:30",
        "2026/03/14 15:30:00 UTC",
        "14.03.2026 15:30",
        "3/14/26 3:30 PM",
        "March 14, 2026 at 3:30 p.m.",
        "Sat, 14 Mar 2026 17:30:00 +0200",
        "1773502200",
        "1773502200000",
        "46095,6458333",
    ],
)
def test_spellings_of_a_time(read, spelling):
    times = read(with_column("time", spelling)).table["time"]
    assert times.to_list() == [datetime(2026, 3, 14, 15, 30, tzinfo=UTC)]


def test_the_column_decides_the_order_of_day_and_month(read):
    for other, month in [("13/02/2026", 2), ("02/13/2026", 1)]:
        assert read(with_column("date", "01/02/2026", other)).table["time"][0].month == month


def test_an_ambiguous_date_is_not_guessed(read, refusal):
    text = with_column("date", "01/02/2026")
    assert "time" not in read(text).table.columns
    assert "row 2" in read(text).notes[0]
    assert "--date-order" in refusal(text, time="date")
    assert read(text, date_order="mdy").table["time"][0].day == 2
    assert "is not a time" in refusal(with_column("date", "2026-02-30"), time="date")


def test_a_no_break_space_does_not_split_a_system(read):
    votes = read("left,right,outcome\nGPT\u00a04,y,left\nGPT 4,y,left\n")
    assert votes.table["left"].to_list() == ["GPT 4", "GPT 4"]
