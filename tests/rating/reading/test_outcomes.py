import polars as pl
import pytest
from support.vote_files import rows

from buildoff import BadInput
from buildoff.rating.reading import read_votes


def shares(votes):
    return votes.table["share"].to_list()


def column(name, *outcomes):
    return f"left,right,{name}\n" + "".join(f"x,y,{outcome}\n" for outcome in outcomes)


def test_the_vote_tables_own_outcomes(read):
    votes = read(column("outcome", "left", "Right ", "TIE", "skip", "Both broken", 0.2, 1, 0))
    assert shares(votes) == [1, 0, 0.5, None, None, 0.2, 1, 0]
    assert votes.table["both_broken"].arg_true().to_list() == [4]


def test_both_bad_is_a_tie_unless_told_otherwise(read):
    text = column("winner", "model_a", "Model B", "tie (bothbad)", "both_bad")
    assert shares(read(text)) == [1, 0, 0.5, 0.5]
    assert "counted as a tie" in read(text).notes[0]
    assert shares(read(text, outcome_values="both_bad=skip")) == [1, 0, 0.5, None]


def test_sides_named_as_their_columns(read):
    assert shares(read("home,away,result\nx,y,home\nx,y,Away\nx,y,draw\n")) == [1, 0, 0.5]


def test_the_winners_name(read):
    text = "left,right,winner\nAnn,Bob,Bob\nBob,Cy,BOB\nCy,Ann,tie\ncy,Cy,Cy\n"
    assert shares(read(text)) == [0, 1, 0.5, 0]
    assert "differ only in letter case" in read(text).notes[0]


def test_names_that_look_like_numbers(read):
    assert shares(read("left,right,winner\n007,7,7\n1.10,1.1,1.10\n")) == [0, 1]


def test_a_winner_who_did_not_play(refusal):
    assert 'row 3: outcome "Cy" is unknown' in refusal("left,right,winner\nAnn,Cy,Cy\nAnn,Bob,Cy\n")


def test_systems_called_a_and_b(read, refusal):
    text = "left,right,winner\nA,B,A\nB,A,A\n"
    assert 'row 3: outcome "A" is ambiguous' in refusal(text)
    assert shares(read(text, winner="winner")) == [1, 0]
    assert shares(read(text, outcome_values="A=left,B=right")) == [1, 1]
    assert shares(read(text + "C,A,C\n")) == [1, 0, 1]
    assert shares(read(text + "C,D,B\n")) == [1, 1, 0]
    assert "ambiguous" in refusal(text + "C,A,C\nC,D,B\n")


def test_systems_called_left_or_tie(read, refusal):
    assert shares(read("left,right,outcome\nx,left,left\nx,tie,tie\nx,y,right\n")) == [1, 0.5, 0]
    assert "ambiguous" in refusal("left,right,winner\nx,tie,tie\nx,y,y\n")


@pytest.mark.parametrize(
    "text",
    [
        column("winner", 1, 2, 0),
        column("winner", 1, 0),
        column("winner", 1, 0.5, 0),
        column("result", 1, 0),
        column("outcome", 1, -1),
        column("outcome", 0, 1, 2),
        column("outcome", "true", "false"),
        "model_a,model_b,outcome\nx,y,1\nx,y,0\n",
    ],
)
def test_bare_codes_are_never_guessed(refusal, text):
    assert "--outcome-values" in refusal(text)
    assert "bare code" in refusal(text)


@pytest.mark.parametrize(
    "codes", ["1=left, 2=Right, 0=tie, -1=0.25", {1: "left", 2.0: 0, "0": "tie", -1: 0.25}]
)
def test_codes_once_explained(read, codes):
    votes = read(column("winner", 1, "2.0", 0, -1, "tie"), outcome_values=codes)
    assert shares(votes) == [1, 0, 0.5, 0.25, 0.5]


def test_a_code_left_unexplained_is_not_a_share(refusal):
    assert "row 3" in refusal(column("outcome", 1, 0), outcome_values="1=left,2=right")


@pytest.mark.parametrize("codes", ["1", "1=lfet", "1=left,1.0=right", "=left", "1=2"])
def test_faulty_explanations(refusal, codes):
    assert refusal(column("winner", 1), outcome_values=codes).startswith("--outcome-values")


def test_fractions_are_shares_under_another_name(read):
    votes = read(column("result", 1, 0.5, 0))
    assert shares(votes) == [1, 0.5, 0]
    assert "left side's share" in votes.notes[0]


def test_a_blank_outcome_is_skipped_only_on_request(read, refusal):
    text = column("outcome", "left", "", " ")
    assert "row 3 (and 1 more): the outcome is blank" in refusal(text)
    votes = read(text, skip_blank=True)
    assert shares(votes) == [1, None, None]
    assert votes.notes == ("Skipped 2 rows with a blank outcome.",)
    assert "blank" in refusal(column("outcome", ""))


@pytest.mark.parametrize("faulty", [float("nan"), None, 1.5, float("inf"), -1.0])
def test_faulty_shares_in_a_frame(faulty):
    frame = pl.DataFrame({"left": ["x", "x"], "right": ["y", "y"], "outcome": [0.5, faulty]})
    with pytest.raises(BadInput, match="row index 1"):
        read_votes(frame)


def test_winner_and_loser(read):
    votes = read("Loser,Winner\nx,y\n")
    assert rows(votes) == [("y", "x", 1.0)]
    assert not votes.sided
    assert shares(read("w,l,draw\nx,y,no\nx,y,YES\nx,y,\n", winner="w", loser="l")) == [1, 0.5, 1]
    assert shares(read("winner,loser,result\nx,y,win\nx,y,draw\n")) == [1, 0.5]


def test_columns_of_wins_losses_and_ties(read, refusal):
    expected = [("x", "y", 1.0, 3), ("x", "y", 0.5, 2)]
    assert rows(read("left,right,wins,losses,draws\nx,y,3,0,2\n"), "count") == expected
    flags = {"wins": "w", "losses": "l", "ties": "t"}
    assert rows(read("left,right,w,l,t,count\nx,y,3,0,2,5\n", **flags), "count") == expected
    assert "do not add up" in refusal("left,right,wins,losses,count\nx,y,3,0,5\n")
    marks = "model_a,model_b,winner_model_a,winner_model_b,winner_tie\nx,y,0,1,0\n"
    assert rows(read(marks), "count") == [("x", "y", 0.0, 1)]


def test_a_is_the_side_whose_header_says_so(read, refusal):
    assert shares(read("HomeTeam,AwayTeam,result\nx,y,H\nx,y,A\nx,y,D\n")) == [1, 0, 0.5]
    assert shares(read("hometeam,awayteam,result\nx,y,A\n")) == [0]
    swapped = {"left": "model_b", "right": "model_a"}
    assert rows(read("model_a,model_b,winner\nx,y,A\n", **swapped)) == [("y", "x", 0)]
    assert 'outcome "A" is unknown' in refusal(column("result", "H", "A"), outcome_values="H=left")


def test_two_systems_named_like_codes(read, refusal):
    text = "left,right,choice\n1,2,1\n2,1,1\n"
    assert "ambiguous" in refusal(text)
    assert shares(read(text, winner="choice")) == [1, 0]
    assert shares(read(text, outcome_values="1=left,2=right")) == [1, 1]


def test_a_loser_never_wins(read, refusal):
    assert shares(read("winner,loser,choice\nx,y,left\nx,y,right\nx,y,tie\n")) == [1, 1, 0.5]
    assert 'row 3: the outcome says that the loser, "y"' in refusal(
        "winner,loser,result\nx,y,0.5\nx,y,0\n"
    )
    assert "row 3: a tie needs the names" in refusal("winner,loser\nx,y\nDraw,y\n")


def test_a_mark_of_a_tie_beside_the_outcome(read):
    text = "left,right,winner,is_tie\nx,y,x,no\nx,y,x,yes\nx,y,,yes\nx,y,skip,yes\n"
    assert shares(read(text)) == [1, 0.5, 0.5, None]


def test_scores(read, refusal):
    text = "home_team,away_team,home_score,away_score\nx,y,10,9\nx,y,0,0\nx,y,1,3\n"
    assert shares(read(text)) == [1, 0.5, 0]
    assert shares(read(text, left_score="away_score", right_score="home_score")) == [0, 0.5, 1]
    assert "row 5: the outcome is blank" in refusal(text + "x,y,,\n")
    judged = "left,right,winner,score_a,score_b\nx,y,y,2,1\n"
    assert shares(read(judged)) == shares(read(judged, covariates="score")) == [0]


def test_counts_beside_an_overall_winner(read, refusal):
    text = "left,right,wins,losses,winner\nx,y,30,20,x\n"
    assert "one vote or many" in refusal(text)
    assert read(text, wins="wins", losses="losses").table["count"].to_list() == [30, 20]
    assert read(text, outcome="winner").table["count"].to_list() == [1]


def test_counts_listed_from_both_sides_are_pointed_out(read):
    text = "left,right,wins,losses\nx,y,3,1\ny,x,1,3\n"
    assert "counts twice" in read(text).notes[0]
    assert not read(text.replace("1,3", "1,2")).notes
