import json
import zipfile
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from support.vote_files import rows

from buildoff import BadInput
from buildoff.rating.reading import delimited, large_records, read_votes, sources, table, workbooks

CLEAN = "left,right,outcome\n007,1.10,left\n1.10,NA,0.25\nNA,007,tie\n"
EXPECTED = [("007", "1.10", 1.0), ("1.10", "NA", 0.25), ("NA", "007", 0.5)]
COLUMNS = {
    "left": ["007", "1.10", "NA"],
    "right": ["1.10", "NA", "007"],
    "outcome": ["left", "0.25", "tie"],
}
RECORDS = pl.DataFrame(COLUMNS).to_dicts()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("left\n", "left,,,\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        CLEAN.replace(",", ";").replace("0.25", "0,25"),
        CLEAN.replace("0.25", '"0,25"').rstrip(),
        'left, "right", "outcome"\n007, "1.10", "left"\n1.10, "NA", 0.25\nNA, "007", "tie"\n',
        CLEAN.upper().replace("007,1", "\u00a0007 ,1"),
        'Votes, "spring" round\n"two\nlines",,\n\n' + CLEAN,
        "id,left,right,outcome,note\n1,007,1.10,left\n2,1.10,NA,0.25\n3,NA,007,tie\n4\nThe end, , ",
        CLEAN.replace("\nNA", "\n\ufeffleft,right,outcome\nNA"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        'left,right,outcome,note\n007,1.10,left,5" tall\n1.10,NA,0.25\nNA,007,tie,"a\nb"\n',
    ],
)
def test_text_as_people_save_it(read, text):
    assert rows(read(text)) == EXPECTED


def test_another_encoding_is_named_not_guessed(read, refusal):
    data = "left,right,outcome\nZoë,Al,left\n".encode("cp1252")
    assert "--encoding cp1252" in refusal(data)
    assert rows(read(data, encoding="cp1252")) == [("Zoë", "Al", 1.0)]
    assert rows(read(CLEAN.encode("utf-16"), encoding="utf-16")) == EXPECTED
    assert "is unknown" in refusal(CLEAN, encoding="klingon")


def test_a_bad_byte_far_into_a_file(refusal):
    data = (CLEAN + "a,b,left\n" * 20_000).encode() + b"\xe9,b,left\n"
    assert "not valid UTF-8" in refusal(data)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "votes.csv is empty"),
        ("left,right,outcome\n\n", "holds no votes"),
        ("Title\n\nleft,right,outcome\n\na,b,left\na,b,lfet\n", 'row 6: outcome "lfet"'),
        ("left,right,outcome,task\na,b,left,x\na,b,tie,red, big\n", "row 3: there are more cells"),
        ('left,right,outcome\na,b,left\n"a,b,tie\na,b,tie\n', "row 3: a quoted cell"),
        ("Title\nfoo;bar;baz\n1;2;3\n", 'Its columns are "foo", "bar", "baz"'),
        ("left,right,outcome,Outcome\na,b,left,tie\n", "two columns are called"),
        ('left,right,outcome,note\na,b,left,"x\na,b,tie,y\na,b,tie,"z\n', "row 2: a quoted cell"),
        ("left,right,outcome,p,q\na,b,left,,\n,,,a,b\n", "row 3: every column in use"),
        (b"l\0e\0f\0t\0", "NUL"),
    ],
)
def test_faulty_text(refusal, text, message):
    assert message in refusal(text)


def test_rows_are_counted_across_batches(refusal, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH", 2)
    assert "row 5: a quoted cell" in refusal(CLEAN + '"a,b,tie\n')


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS, indent=2),
        json.dumps({"title": "x", "votes": RECORDS, "systems": [{"name": "007"}]}),
        json.dumps(COLUMNS),
        "\n".join(map(json.dumps, RECORDS)),
        *(pd.DataFrame(COLUMNS).to_json(orient=way) for way in ("columns", "split", "index")),
    ],
)
def test_shapes_of_json(read, text):
    assert rows(read(text, "votes.json")) == EXPECTED


@pytest.fixture
def large(monkeypatch):
    """Large files take another way through the reader."""
    monkeypatch.setattr(large_records, "QUICK_FROM", 0)
    monkeypatch.setattr(large_records, "SAMPLE", 60)


@pytest.fixture(params=["small", "large"])
def json_lines(request, read):
    if request.param == "large":
        request.getfixturevalue("large")
    return lambda *lines: read("\n".join(lines), "votes.jsonl")


PLAIN = '{"left": "a", "right": "b", "outcome": "tie"}'


def test_json_numbers_keep_their_spelling(json_lines):
    numbers = (
        '{"left": 1.10, "right": 1.1, "outcome": 1}',
        '{"left": 2.0, "right": 2, "outcome": 0}',
    )
    votes = json_lines(PLAIN, PLAIN, *numbers, PLAIN, PLAIN)
    assert rows(votes)[2:4] == [("1.10", "1.1", 1.0), ("2.0", "2", 0.0)]


def test_nested_data_is_passed_over(json_lines):
    votes = json_lines(
        '{"left": "a", "right": "b", "outcome": "left", "chat": [{"x": 1}], "prompt": [1, "a"]}',
        "",
        '{"left": "a", "right": "b", "outcome": "tie", "chat": {"x": [NaN]}, "prompt": {}}',
    )
    assert rows(votes) == [("a", "b", 1.0), ("a", "b", 0.5)]
    assert "task" not in votes.table.columns
    assert "nested" in votes.notes[0]


def test_a_field_that_a_log_gained_late(json_lines):
    votes = json_lines(*[PLAIN] * 5, PLAIN.replace("}", ', "voter": 7}'))
    assert votes.table["voter"].to_list() == ["(blank)"] * 5 + ["7"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"left": "a",', "line 3, column 14"),
        ("[1]", "record 3: this is not an object"),
        (PLAIN.replace("tie", "lfet"), "record 3: outcome"),
        (PLAIN.replace('"a"', '{"name": "a"}'), "nested data"),
        pytest.param('{"x":' + "[" * 5_000 + "]" * 5_000 + "}", "nested too deeply", id="deep"),
    ],
)
def test_faulty_json_lines(json_lines, line, message):
    with pytest.raises(BadInput, match=message):
        json_lines(PLAIN, PLAIN, line, PLAIN, PLAIN)


def test_a_field_that_only_the_middle_of_a_file_has(json_lines):
    votes = json_lines(*[PLAIN] * 5, PLAIN.replace("}", ', "Judge ID": 7}'), *[PLAIN] * 5)
    assert votes.table["voter"][5] == "7"


def test_votes_under_other_field_names_are_not_passed_over(json_lines):
    other = '{"model_a": "a", "model_b": "b", "winner": "tie"}'
    for lines in ([PLAIN] * 5 + [other], [PLAIN] * 5 + [other] + [PLAIN] * 5):
        with pytest.raises(BadInput, match="record 6: every column in use"):
            json_lines(*lines)


def test_two_records_on_one_line_are_not_taken_for_one(json_lines):
    with pytest.raises(BadInput, match="line 6"):
        json_lines(*[PLAIN] * 5, PLAIN + PLAIN, *[PLAIN] * 5)


@pytest.mark.usefixtures("large")
@pytest.mark.parametrize("indent", [None, 2])
def test_a_large_json_list_needs_no_exact_reading(read, monkeypatch, indent):
    monkeypatch.delattr("buildoff.rating.reading.records._sheet")
    text = json.dumps([json.loads(PLAIN) | {"chat": [{"text": "x\ny"}]}] * 9, indent=indent)
    assert rows(read(text, "votes.json")) == [("a", "b", 0.5)] * 9


@pytest.mark.usefixtures("large")
def test_large_json_of_other_kinds(read):
    for shape in (RECORDS, COLUMNS):
        assert rows(read(json.dumps(shape), "votes.json")) == EXPECTED
    assert rows(read("[" + " " * 99 + '{"winner": 1.10, "loser": 2}]', "v.json"))[0][0] == "1.10"


def test_a_json_list_that_is_cut_short(refusal):
    assert "line 2, column 46" in refusal(f"[{PLAIN},\n{PLAIN}", "votes.json")


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, lines in sheets.items():
            sheet = book.add_worksheet(name)
            for number, line in enumerate(lines):
                sheet.write_row(number, 1, line)
    return path


GRID = [[], ["Spring round"], [], ["Left", "Right", "Outcome"], *(r.values() for r in RECORDS)]


def test_a_workbook_finds_its_sheet_and_keeps_names(tmp_path):
    grid = [*GRID, [], ["NULL", 42, 0.75]]
    votes = read_votes(workbook(tmp_path / "v.xlsx", Notes=[["Read me"]], Empty=[], Votes=grid))
    assert rows(votes) == [*EXPECTED, ("NULL", "42", 0.75)]


def test_a_workbook_names_its_own_row(tmp_path):
    with pytest.raises(BadInput, match='sheet "Votes", row 8: outcome "x"'):
        read_votes(workbook(tmp_path / "v.xlsx", Votes=[*GRID, ["a", "b", "x"]]))


def test_votes_on_two_sheets_need_a_choice(tmp_path):
    path = workbook(tmp_path / "v.xlsx", One=GRID[:5], Two=GRID)
    with pytest.raises(BadInput, match="--sheet"):
        read_votes(path)
    assert rows(read_votes(path, sheet="two")) == EXPECTED


def test_parquet_with_brackets_in_its_name_and_nested_columns(tmp_path):
    frame = pl.DataFrame(COLUMNS).with_columns(chat=pl.lit([1, 2]), task=pl.lit(3))
    frame.cast({"left": pl.Categorical}).write_parquet(tmp_path / "v.parquet")
    path = (tmp_path / "v.parquet").rename(tmp_path / "v[1].parquet")
    assert rows(read_votes(path), "task") == [(*row, "3") for row in EXPECTED]


@pytest.mark.parametrize(
    "frame",
    [
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
        pl.DataFrame(COLUMNS).cast({"left": pl.Enum(COLUMNS["left"]), "right": pl.Categorical}),
        pd.DataFrame(COLUMNS, index=[5, 3, 3]),
        pd.DataFrame(COLUMNS, dtype="category"),
        pd.DataFrame(COLUMNS | {"outcome": ["left", 0.25, "tie"], "chat": [[1], {}, None]}),
    ],
)
def test_frames(frame):
    votes = read_votes(frame)
    assert rows(votes) == EXPECTED
    assert read_votes(votes) is votes


def test_a_named_pandas_index_is_a_column():
    frame = pd.DataFrame(COLUMNS | {"judge": ["u", "u", "v"]})
    assert read_votes(frame.set_index("judge")).table["voter"].to_list() == ["u", "u", "v"]
    assert rows(read_votes(frame.set_index("left", drop=False))) == EXPECTED
    assert rows(read_votes(frame.groupby(list(COLUMNS)).size().to_frame("count"))) == EXPECTED


def test_a_whole_number_is_one_name_in_any_pandas_type():
    frame = pd.DataFrame({"winner": pd.Categorical([1.0, 2.0]), "loser": [2, 1]})
    assert rows(read_votes(frame)) == [("1", "2", 1.0), ("2", "1", 1.0)]


def test_pandas_blanks_numbers_and_zones():
    frame = pd.DataFrame(
        {
            "left": [1, 2],
            "right": [2, 3],
            "winner": [2, None],
            "voter": pd.array([7, None], dtype="Int64"),
            "time": pd.to_datetime(["2026-01-01 12:00"] * 2).tz_localize("Europe/Paris"),
        }
    )
    when = datetime(2026, 1, 1, 11, tzinfo=UTC)
    assert rows(read_votes(frame, skip_blank=True), "voter", "time") == [
        ("1", "2", 0.0, "7", when),
        ("2", "3", None, "(blank)", when),
    ]


@pytest.mark.parametrize(
    ("name", "message"),
    [("v.parquet", "cannot be read"), ("v.xlsx", "as a workbook"), ("v.doc", "Use one of .csv")],
)
def test_a_file_that_is_not_what_its_name_says(refusal, name, message):
    assert message in refusal(CLEAN, name)


def test_what_is_no_file(tmp_path):
    for source, message in [
        (tmp_path / "x.csv", "not exist"),
        (tmp_path, "not a file"),
        (1, "int"),
    ]:
        with pytest.raises(BadInput, match=message):
            read_votes(source)


def test_limits(refusal, monkeypatch, tmp_path):
    monkeypatch.setattr(table, "MAX_ROWS", 2)
    assert "3 rows, and at most 2" in refusal(CLEAN)
    monkeypatch.setattr(workbooks, "MAX_UNPACKED", 10)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w") as archive:
        archive.writestr("sheet", "x" * 11)
    assert "unpacks to over" in refusal((tmp_path / "big.xlsx").read_bytes(), "v.xlsx")
    monkeypatch.setattr(sources, "GIB", 1)
    assert "the limit for its format" in refusal(CLEAN)


@pytest.mark.parametrize(
    ("file", "votes", "systems", "columns"),
    [
        ("llmfao/votes.csv", 8_931, 59, {"voter": "worker", "task": "prompt", "left": "left"}),
        ("mtbench/votes.jsonl", 3_355, 6, {"voter": "judge", "task": "question_id"}),
        ("citations/votes.csv", 3_727, 4, {"outcome": "winner"}),
        ("baseball/votes.csv", 273, 7, {"outcome": "winner"}),
    ],
)
def test_public_votes_need_no_flags(real_data, file, votes, systems, columns):
    read = read_votes(real_data / "votes" / file)
    assert read.table["share"].count() == votes
    assert len({*read.table["left"], *read.table["right"]}) == systems
    assert columns.items() <= read.columns.items()


def test_a_time_taken_is_not_the_time_of_a_vote():
    votes = read_votes(pl.DataFrame(COLUMNS).with_columns(time=pl.duration(seconds=3)))
    assert rows(votes) == EXPECTED
    assert "not used as the time" in votes.notes[0]
