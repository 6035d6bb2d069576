"""Columns of text: names of systems, voters, tasks and artifacts."""

import re
import unicodedata

import polars as pl

from buildoff.errors import BadInput
from buildoff.rating.reading.cells import Cells, counted, distinct, quoted, quoted_list, spread
from buildoff.rating.reading.roles import ARTIFACTS, Roles
from buildoff.rating.writing import FORMULA

BLANK = "(blank)"
JOINER = " / "
MAX_NAME = 300
_PADDING = r"^[\s\ufeff\u200b]+|[\s\ufeff\u200b]+$"
_NO_BREAK_SPACE = r"[\u00a0\u202f]"
# Anything but a visible ASCII character at either end, or an apostrophe that may guard a formula.
_MAY_NEED_TIDYING = rf"^[^!-&(-~]|[^!-~]$|^$|{_NO_BREAK_SPACE}"


def is_text(column: pl.Series) -> bool:
    # A Categorical with its own categories does not equal `pl.Categorical`.
    return isinstance(column.dtype, pl.String | pl.Categorical)


def tidy(columns: dict[str, pl.Series], guards_formulas: bool) -> dict[str, pl.Series]:
    """Text loses its stray spaces, and a blank of any kind becomes null."""
    types = {column.dtype for column in columns.values()}
    texts = [column for column in columns.values() if column.dtype == pl.String]
    texts += [dtype.categories.to_series() for dtype in types if isinstance(dtype, pl.Categorical)]
    untidy = bool(texts) and pl.concat(texts).str.contains(_MAY_NEED_TIDYING).any()
    tidied = dict(columns)
    for name, column in columns.items():
        if column.dtype.is_float():
            tidied[name] = column.fill_nan(None)
        elif untidy and is_text(column):
            tidied[name] = _tidy_text(column, guards_formulas)
    return tidied


def _tidy_text(column: pl.Series, guards_formulas: bool) -> pl.Series:
    values = column if column.dtype == pl.String else distinct(column)
    tidied = values.str.replace(f"^'({FORMULA})", "$1") if guards_formulas else values
    tidied = tidied.str.replace_all(_PADDING, "").str.replace_all(_NO_BREAK_SPACE, " ")
    tidied = tidied.replace("", None)
    if tidied.equals(values):
        return column
    return tidied if values is column else spread(column, values, tidied.cast(column.dtype))


def as_text(column: pl.Series) -> pl.Series:
    if is_text(column):
        return column
    text = column.cast(pl.String)
    # One blank turns a pandas column of whole numbers into floats.
    return text.str.strip_suffix(".0") if column.dtype.is_float() else text


def label(cells: Cells, columns: list[str]) -> pl.Series:
    """A label that may be spread over several columns. It is blank where the first is."""
    first, *rest = (as_text(cells[name]) for name in columns)
    if not rest:
        return first
    parts = [pl.lit(part.cast(pl.String)) for part in (first, *rest)]
    joined = pl.concat_str(parts, separator=JOINER, ignore_nulls=True)
    return pl.select(pl.when(parts[0].is_not_null()).then(joined)).to_series()


def alike(one: pl.Series, other: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Two text columns in one type, so that they can be compared or stacked."""
    return (one, other) if one.dtype == other.dtype else (one.cast(str), other.cast(str))


def read_systems(cells: Cells, sides: list[list[str]]) -> tuple[pl.Series, pl.Series, list[str]]:
    """The left and right columns, and the names that they hold."""
    left, right = alike(*(label(cells, columns) for columns in sides))
    for side, columns in zip((left, right), sides, strict=True):
        if side.has_nulls():
            problem = f"the name in {quoted(columns[0])} is blank. Fill it in or remove the row."
            cells.refuse(side.is_null(), problem)
    cells.refuse(
        left == right,
        lambda row: (
            f"{quoted(left[row])} is compared with itself. Remove the row. If another column "
            "tells the two apart, name both columns, as in --left model_a+harness_a."
        ),
    )
    names = sorted({*distinct(left), *distinct(right)})
    if len(longest := max(names, key=len)) > MAX_NAME:
        raise BadInput(
            f"{cells.place.name}: the name {quoted(longest)} is over {MAX_NAME} characters long. "
            "Give the columns that name the systems with --left and --right."
        )
    _note_lookalikes(cells, names)
    return left, right, names


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _note_lookalikes(cells: Cells, names: list[str]) -> None:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(re.sub(r"^(\d+)\.0$", r"\1", folded(name)), []).append(name)
    if similar := [name for group in groups.values() if len(group) > 1 for name in group]:
        cells.notes.append(
            "Some names differ only in letter case, spacing, encoding or a final .0, and are "
            f"rated as separate systems: {quoted_list(similar)}."
        )


def read_groups(cells: Cells, roles: Roles, table: dict[str, pl.Series]) -> None:
    """Adds the voters, tasks, families and artifacts to the table.

    Blanks count as one voter (or task, or family): taking them for many would claim an
    independence that the file does not show.
    """
    for role in ("voter", "task", "family"):
        if role in roles:
            table[role] = column = label(cells, roles[role])
            if column.has_nulls():
                table[role] = column.fill_null(BLANK)
                rows = counted(column.null_count(), "row")
                cells.notes.append(f"The {role} is blank in {rows}, taken as one unknown {role}.")
    if ARTIFACTS[0] in roles:
        _read_artifacts(cells, roles, table)


def _read_artifacts(cells: Cells, roles: Roles, table: dict[str, pl.Series]) -> None:
    artifacts = alike(*(label(cells, roles[role]) for role in ARTIFACTS))
    blanks = sum(column.null_count() for column in artifacts)
    for side, column in zip(("left", "right"), artifacts, strict=True):
        if blanks:
            owners = [pl.lit(table[role].cast(str)) for role in (side, "task") if role in table]
            stand_in = pl.concat_str(pl.lit(BLANK), *owners, separator=JOINER)
            column = pl.select(pl.lit(column.cast(str)).fill_null(stand_in)).to_series()
        table[f"{side}_artifact"] = column
    if blanks:
        cells.notes.append(
            f"The artifact is blank in {counted(blanks, 'cell')}, "
            "taken as one unknown artifact for each system and task."
        )
