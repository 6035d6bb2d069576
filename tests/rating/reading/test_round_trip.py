import csv
from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from buildoff import BadInput
from buildoff.rating.reading import read_votes
from buildoff.rating.writing import csv_text, write_table

FORMATS = ["csv", "tsv", "json", "jsonl", "parquet"]
NAMES = ["=1+1", "'=1+1", "''@x", "-5", "+a", "'quoted", "007", "1.10", "NA", 'a, "b"', "a\nb", "é"]


def ring(names):
    return pl.DataFrame({"left": names, "right": names[1:] + names[:1]}).with_columns(
        outcome=pl.lit("0.6"),
        voter=pl.col("right").cast(pl.Categorical),
        time=datetime(2026, 3, 1, 12, 0, 0, 250, tzinfo=UTC),
        simulated=True,
    )


@pytest.mark.parametrize("extension", FORMATS)
def test_a_written_table_reads_back(tmp_path, extension):
    write_table(ring(NAMES), tmp_path / f"v.{extension}")
    votes = read_votes(tmp_path / f"v.{extension}")
    assert votes.table["left"].to_list() == NAMES
    assert votes.table.rows() == read_votes(ring(NAMES)).table.rows()
    assert votes.about == {"simulated": True}


@given(
    st.lists(
        st.text("'=+-@\",;\t\r\n a1", min_size=1).map(str.strip).filter(bool),
        min_size=2,
        unique=True,
    )
)
def test_any_names_read_back_from_csv(tmp_path_factory, names):
    path = tmp_path_factory.mktemp("votes") / "v.csv"
    write_table(ring(names), path)
    assert read_votes(path).table["left"].to_list() == names


def test_no_cell_is_a_formula_and_numbers_stay_numbers():
    frame = pl.DataFrame({"=h": ["=1", " +1", "\tx", "@a", "-b", "a=b"], "n": [-1.5] * 6})
    lines = list(csv.reader(csv_text(frame).splitlines()))
    assert [line[0] for line in lines] == ["'=h", "'=1", "' +1", "'\tx", "'@a", "'-b", "a=b"]
    assert lines[1][1] == "-1.5"


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "v.csv").write_text("old")
    with pytest.raises(pl.exceptions.ComputeError):
        write_table(pl.DataFrame({"nested": [[1]]}), tmp_path / "v.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["v.doc", "missing/v.csv"])
def test_a_path_that_cannot_be_written(tmp_path, name):
    with pytest.raises(BadInput, match=name):
        write_table(ring(NAMES), tmp_path / name)
