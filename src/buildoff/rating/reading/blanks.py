"""Rows that hold no vote: empty ones, and the headers of files that were joined end to end."""

import polars as pl

from buildoff.rating.reading.cells import Cells, Sheet, counted, quoted_list
from buildoff.rating.reading.labels import is_text, tidy

# One cell is a row number or a footnote. Two may be a vote, under other column names.
LEAST_CELLS_OF_A_VOTE = 2


def pass_over_blank_rows(cells: Cells, sheet: Sheet) -> None:
    if not all(column.has_nulls() for column in cells.columns.values()):
        return
    filled = _filled_cells(cells.columns) > 0
    if filled.all():
        return
    if others := {name: pl.String() for name in sheet.header if name and name not in cells.columns}:
        loaded = {column.name: column.alias("") for column in sheet.load(others)}
        rest = tidy({k: v.filter(~filled) for k, v in loaded.items()}, sheet.guards_formulas)
        votes = (~filled).arg_true().filter(_filled_cells(rest) >= LEAST_CELLS_OF_A_VOTE)
        cells.refuse(
            pl.repeat(False, len(cells), eager=True).scatter(votes, True),
            f"every column in use ({quoted_list(cells.columns)}) is blank, but others are not. "
            "Give all votes the same columns, or remove the row.",
        )
    cells.keep(filled)


def _filled_cells(columns: dict[str, pl.Series]) -> pl.Series:
    marks = {str(place): column.is_not_null() for place, column in enumerate(columns.values())}
    return pl.DataFrame(marks).sum_horizontal()


def pass_over_headers(cells: Cells) -> None:
    repeats = pl.repeat(True, len(cells), eager=True)
    for name, column in cells.columns.items():
        if not is_text(column) or not (repeats := repeats & column.eq_missing(name)).any():
            return
    cells.notes.append(f"Passed over {counted(int(repeats.sum()), 'repeated header')}.")
    cells.keep(~repeats)
