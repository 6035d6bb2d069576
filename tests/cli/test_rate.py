import io
import re
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from support.analyses import simulated_votes
from support.commands import buildoff
from typer.main import get_command

from buildoff import rate
from buildoff.cli import rate as command

EVERYTHING = ["--pairs", "--by-task", "--sensitivity", "--audits", "--covariates", "blocks"]


@pytest.fixture(scope="module")
def votes(tmp_path_factory):
    path = tmp_path_factory.mktemp("rate") / "votes.csv"
    simulated_votes(4, 600, tasks=3).rename({"voter": "judge"}).write_csv(path)
    return path


def test_json_matches_python(votes):
    printed = buildoff("rate", votes, "--format", "json").json
    assert printed["ratings"] == rate(votes).table.to_dicts()
    assert printed["about"] == {"board": "main", "track": "open", "simulated": True}
    assert (printed["scope"], printed["columns"]["voter"]) == ("tasks", "judge")
    assert not printed.keys() & {"differences", "sensitivity", "side_bias", "tasks"}


@pytest.mark.parametrize(
    "options",
    [
        {"prior": 20, "scope": "voters", "level": 0.8},
        {"method": "bootstrap-voter", "resamples": 50, "seed": 7},
        {"method": "reference"},
    ],
)
def test_options_reach_the_engine(votes, options):
    flags = [f"--{name}={value}" for name, value in options.items()]
    printed = buildoff("rate", votes, *flags, "--format", "json").json
    assert printed["ratings"] == rate(votes, **options).table.to_dicts()
    assert options.items() <= printed["options"].items()


def test_text_says_what_the_numbers_are(votes):
    out = buildoff("rate", votes).out
    best = rate(votes).table.row(0, named=True)
    assert re.search(rf"s3 +{best['rating']:.0f} +{best['low']:.0f} to {best['high']:.0f}", out)
    for text in [
        "Simulated votes",
        "board main, track open",
        "voter = judge",
        "new tasks like these",
        *("Observed record:", "Point rating:", "Diagnostic:", "Confirmed ordering:"),
    ]:
        assert text in out


def test_parts_on_request(votes):
    printed = buildoff("rate", votes, *EVERYTHING, "--format", "json").json
    assert (len(printed["differences"]), len(printed["tasks"])) == (6, 3)
    assert {view["kind"] for view in printed["sensitivity"]} == {"task", "prior", "time", "voters"}
    assert printed["covariates"]["covariates"][0]["effect"]["clear"]
    out = buildoff("rate", votes, *EVERYTHING).out
    for text in ["Head to head", "By family", "Without the heaviest voter", "doubling of blocks"]:
        assert text in out
    assert f"alpha is {printed['reliability']['alpha']:.2f}" in out


def test_parts_that_a_bare_file_cannot_give(tmp_path):
    (tmp_path / "v.csv").write_text("winner,loser\na,b\nb,a\nc,a\n")
    out = buildoff("rate", tmp_path / "v.csv", *EVERYTHING[:4]).out
    assert out.count("not checked") == 4
    assert re.search(r"c +\d+ +undefeated", out)
    assert "2. c\n" in out


def test_csv_is_one_table_whose_rows_say_what_they_are_about(votes):
    done = buildoff("rate", votes, "--format", "csv")
    table = pl.read_csv(io.StringIO(done.out))
    assert table["rating"].to_list() == rate(votes).table["rating"].to_list()
    assert table.select("scope", "track", "simulated").unique().rows() == [("tasks", "open", True)]
    assert "voter = judge" in done.err
    assert buildoff("rate", votes, "--format", "csv", "--pairs").out.count("\n") == 7


def test_layout_flags(tmp_path):
    path = tmp_path / "v.csv"
    path.write_text("m;h;other;r;set\nx;1;y;1;a\nx;1;y;0;a\nx;1;y;;a\nx;1;y;2;b\n")
    flags = "--left m --left h --right other --outcome r --skip-blank --where set=a --format json"
    printed = buildoff("rate", path, *flags.split(), "--outcome-values", "1=left,0=tie").json
    best = printed["ratings"][0]
    assert [best[name] for name in ("system", "wins", "ties", "skips")] == ["x / 1", 1, 1, 1]


def test_names_stay_text(tmp_path):
    path = tmp_path / "v.csv"
    path.write_text("left,right,outcome\n[red]a\x1b[2J,=b(),left\n=b(),[red]a\x1b[2J,tie\n")
    assert "[red]a\\x1b[2J" in buildoff("rate", path).out
    table = pl.read_csv(io.StringIO(buildoff("rate", path, "--format", "csv").out))
    assert table["system"].to_list() == ["[red]a\x1b[2J", "'=b()"]


def test_a_report_leaves_json_alone(votes, tmp_path):
    done = buildoff("rate", votes, "--report", tmp_path / "r.html", "--format", "json")
    assert len(done.json["ratings"]) == 4
    assert "<h1>Ratings from votes.csv</h1>" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--report {votes}", "End its name in .html"),
        ("--report {votes}/r.html", "Cannot write"),
        ("--format csv --audits", "no room for --audits"),
        ("--level 95", "level must be"),
        ("--voter who", 'no column "who"'),
        ("--covariates height", "left_height"),
    ],
)
def test_bad_input_exits_2(votes, flags, message):
    done = buildoff("rate", votes, *(flag.format(votes=votes) for flag in flags.split()))
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_declaring_the_command_loads_no_heavy_library():
    code = "import sys, buildoff.cli.rate; print({'numpy', 'polars', 'jinja2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_flag_is_documented():
    manual = (Path(__file__).parents[2] / "docs/vote-files.md").read_text("utf-8")
    flags = {name for option in get_command(command.app).params for name in option.opts}
    undocumented = {flag for flag in flags if flag.startswith("--") and f"`{flag}" not in manual}
    assert undocumented <= {"--install-completion", "--show-completion"}
