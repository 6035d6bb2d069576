"""Columns of numbers and of yes or no."""

import polars as pl

from buildoff.rating.reading.cells import Cells, distinct, quoted, spread
from buildoff.rating.reading.labels import as_text

MAX_COUNT = 10**9
YES = ("true", "yes", "y", "t", "1")
NO = ("false", "no", "n", "f", "0")


def parse_numbers(texts: pl.Series) -> pl.Series:
    """Null where the text is no finite number. A comma is a decimal comma."""
    plain = texts.str.replace_all(r"[\s'\u2019]", "").str.replace_many([",", "\u2212"], [".", "-"])
    numbers = plain.cast(pl.Float64, strict=False)
    return numbers.set(~numbers.is_finite().fill_null(True), None)


def read_numbers(cells: Cells, name: str, *, whole: bool = False) -> pl.Series:
    """A column as Float64, with its blanks null."""
    column = cells[name]
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        numbers = column.cast(pl.Float64)
    else:
        column = as_text(column)
        values = distinct(column)
        mark = "[.,]" if whole else ","
        unclear = values.str.contains(rf"^-?[1-9]\d{{0,2}}{mark}\d{{3}}$")
        if unclear.any() and (whole or not _shows_decimal_commas(values.filter(~unclear))):
            cells.refuse(
                spread(column, values, unclear),
                lambda row: (
                    f"{quoted(column[row])} in {quoted(name)} could hold a decimal mark or a "
                    "thousands separator. Save the column without thousands separators."
                ),
            )
        numbers = spread(column, values, parse_numbers(values))
    cells.refuse(
        column.is_not_null() & ~numbers.is_finite().fill_null(False),
        lambda row: f"{quoted(column[row])} in {quoted(name)} is not a number. Correct it.",
    )
    return numbers


def _shows_decimal_commas(values: pl.Series) -> bool:
    return bool(values.str.contains(r"^-?\d+,\d+$").any())


def read_counts(cells: Cells, name: str) -> pl.Series:
    numbers = read_numbers(cells, name, whole=True)
    cells.refuse(numbers.is_null(), f"{quoted(name)} is blank. Write the number of votes, or 0.")
    cells.refuse(
        (numbers < 0) | (numbers > MAX_COUNT) | (numbers != numbers.floor()),
        lambda row: (
            f"{quoted(cells[name][row])} in {quoted(name)} is not a number of votes. "
            f"Use a whole number from 0 to {MAX_COUNT:,}."
        ),
    )
    return numbers.cast(pl.Int64)


def read_yes_or_no(cells: Cells, name: str) -> pl.Series:
    """A blank is a no."""
    column = as_text(cells[name])
    values = distinct(column)
    words = values.str.to_lowercase().str.strip_suffix(".0")
    cells.refuse(
        spread(column, values, ~words.is_in([*YES, *NO])),
        lambda row: (
            f"{quoted(column[row])} in {quoted(name)} is neither true nor false. "
            f"Correct it, or leave the column out with --ignore {quoted(name)}."
        ),
    )
    return spread(column, values, words.is_in(YES)).fill_null(False)
