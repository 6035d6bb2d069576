"""Tables to files that are safe to open in a spreadsheet, and that read back as they were."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import IO

import polars as pl

from buildoff.atomic import replace_file
from buildoff.errors import BadInput

# What a spreadsheet would run. Text that already starts with apostrophes gets one more, so that
# the reader can always take exactly one off.
FORMULA = r"['\s]*[=+\-@]|'*[\t\r]"


def csv_text(frame: pl.DataFrame) -> str:
    return _guarded(frame).write_csv()


def write_table(frame: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Writes the format that the extension names. A failed write leaves an older file as it was."""
    path = Path(path)
    writers: dict[str, Callable[[IO[bytes]], object]] = {
        ".csv": lambda file: _guarded(frame).write_csv(file),
        ".tsv": lambda file: _guarded(frame).write_csv(file, separator="\t"),
        ".json": lambda file: file.write(frame.write_json().encode()),
        ".jsonl": frame.write_ndjson,
        ".parquet": frame.write_parquet,
    }
    if path.suffix.lower() not in writers:
        raise BadInput(f"{path}: cannot write this format. End the name in {', '.join(writers)}.")
    replace_file(path, writers[path.suffix.lower()])


def _guarded(frame: pl.DataFrame) -> pl.DataFrame:
    texts = pl.selectors.by_dtype(pl.String) | pl.selectors.categorical() | pl.selectors.enum()
    guarded = frame.with_columns(_guard(texts.cast(pl.String)))
    guarded.columns = pl.select(_guard(pl.lit(pl.Series(frame.columns)))).to_series().to_list()
    return guarded


def _guard(text: pl.Expr) -> pl.Expr:
    return text.str.replace(f"^({FORMULA})", "'$1")
