import pytest
from support.commands import buildoff
from support.vote_tables import simulated


@pytest.fixture
def file(tmp_path):
    simulated().rename({"task": "brief_no"}).write_csv(tmp_path / "votes.csv")
    return tmp_path / "votes.csv"


def test_a_design_gives_the_gap_that_it_could_detect():
    few, many = (buildoff("plan", "--tasks", n, "--format", "json").json for n in (4, 40))
    assert many["size"] == {"votes": 1200, "voters": 12, "runs": 3, "tasks": 40}
    assert many["detectable_gap"] < few["detectable_gap"]


def test_it_can_say_that_more_votes_will_not_help():
    design = ("--voters", 100, "--votes", 5000, "--run-sd", 0.9, "--task-sd", 0.1)
    out = buildoff("plan", *design, "--gap", 108).out
    assert "More votes alone won't help; add two runs a task" in out


def test_a_file_is_read_with_the_layout_flags(file):
    flags = ("--task", "brief_no", "--between", "s0001", "s0000", "--format", "json")
    plan = buildoff("plan", file, *flags).json
    assert (plan["scope"], plan["size"]["tasks"], len(plan["systems"])) == ("tasks", 6, 5)
    (pair,) = plan["separations"]
    assert {pair["better"], pair["worse"]} == {"s0000", "s0001"}


def test_a_name_cannot_drive_the_terminal(tmp_path):
    (tmp_path / "v.csv").write_text("left,right,outcome,count\n[red]a\x1b[2J,b,0.6,30\n")
    out = buildoff("plan", tmp_path / "v.csv").out
    assert "[red]a" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--systems", 1), "systems must be a whole number from 2"),
        (("--voters", 0), "voters must be"),
        (("--power", 80), "power must be"),
        (("--gap", "nan"), "gap must be"),
        (("--between", "a", "b"), "--between needs a vote file"),
        (("votes.csv", "--runs", 2), "--runs describes a design"),
    ],
)
def test_bad_input_exits_2_with_the_cause(arguments, message):
    finished = buildoff("plan", *arguments)
    assert finished.status == 2
    assert message in finished.err


def test_a_source_that_was_not_estimated_shows_no_share(tmp_path):
    simulated().select("left", "right", "outcome", "task").write_csv(tmp_path / "v.csv")
    lines = buildoff("plan", tmp_path / "v.csv").out.splitlines()
    assert next(line for line in lines if line.startswith("A typical")).count("%") == 2
