"""From an opened source to the validated table, step by step."""

from typing import Unpack

import polars as pl

from buildoff.errors import BadInput
from buildoff.rating.design import MAX_ROWS
from buildoff.rating.reading.blanks import pass_over_blank_rows, pass_over_headers
from buildoff.rating.reading.cells import Cells, Sheet, quoted
from buildoff.rating.reading.labels import read_groups, read_systems, tidy
from buildoff.rating.reading.numbers import read_counts, read_numbers
from buildoff.rating.reading.outcomes import read_outcomes
from buildoff.rating.reading.pooling import conditions, keep_matching, read_about
from buildoff.rating.reading.roles import ARTIFACTS, Header, Roles, assign_roles
from buildoff.rating.reading.sources import open_source
from buildoff.rating.reading.times import check_date_order, read_times
from buildoff.rating.reading.vocabulary import BOTH_BROKEN
from buildoff.rating.reading.votes import Layout, Source, Votes, covariate_names

OPTIONAL = ("voter", "task", "family", "time", "board", "track", "contract", "simulated")
MAYBE_COUNTS = ("n", "votes", "weight", "games")
TALLY_SHARES = {"wins": 1.0, "losses": 0.0, "ties": 0.5}


def read_votes(source: Source, **layout: Unpack[Layout]) -> Votes:
    """Reads a path, or a Polars or pandas frame. A `Votes` passes through unchanged."""
    if unknown := layout.keys() - Layout.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if isinstance(source, Votes):
        return source
    check_date_order(layout.get("date_order"))
    sheet = open_source(source, layout)
    header = Header(sheet.place.name, sheet.header)
    roles = assign_roles(header, layout)
    wanted = conditions(header, layout)
    cells = _load(sheet, roles, list(wanted))
    keep_matching(cells, wanted)
    _drop_blank_columns(cells, roles)
    about = read_about(cells, roles)
    table = _build(cells, roles, layout)
    if "count" not in roles and (maybe := [n for n in MAYBE_COUNTS if n in header.free]):
        name = quoted(header.free[maybe[0]][0])
        cells.notes.append(f"If {name} is how many votes a row stands for, pass --count {name}.")
    return Votes(
        table=table,
        columns={role: " + ".join(names) for role, names in roles.items()},
        notes=tuple(cells.notes),
        about=about,
        covariates=covariate_names(layout),
        sided="loser" not in roles,
    )


def _load(sheet: Sheet, roles: Roles, also: list[str]) -> Cells:
    """Reads only the columns in use, and passes over the rows that hold no vote."""
    # Categories of their own are freed with the table, and keep its codes small.
    repeating = pl.Categorical(pl.Categories.random())
    types: dict[str, pl.DataType] = dict.fromkeys(also, repeating)
    for role, names in roles.items():
        types |= dict.fromkeys(names, pl.String() if role == "time" else repeating)
    frame = sheet.load(types)
    if frame.height > MAX_ROWS:
        raise BadInput(
            f"{sheet.place.name} has {frame.height:,} rows, and at most {MAX_ROWS:,} can be rated "
            "together. Merge equal rows with a count column."
        )
    cells = Cells(sheet.place, {})
    for column in frame:
        if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
            _drop_unusable(cells, roles, column, also)
        else:
            # Polars would take a name such as ^a$ for a pattern.
            cells.columns[column.name] = column.alias("")
    cells.columns = tidy(cells.columns, sheet.guards_formulas)
    pass_over_blank_rows(cells, sheet)
    pass_over_headers(cells)
    if not len(cells):
        raise BadInput(f"{sheet.place.name} holds no votes. Add a row for each vote.")
    return cells


def _drop_unusable(cells: Cells, roles: Roles, column: pl.Series, also: list[str]) -> None:
    """A `prompt` may be a whole conversation, which is no reason to refuse the file."""
    name = column.name
    kind = "nested data" if column.dtype.is_nested() else f"{column.dtype.base_type()} values"
    uses = [role for role, names in roles.items() if name in names]
    if name in also or not set(uses) <= set(OPTIONAL):
        raise BadInput(
            f"{cells.place.name}: the column {quoted(name)} holds {kind}. "
            "It needs plain text or a number in each row."
        )
    for role in uses:
        del roles[role]
        cells.notes.append(f"{quoted(name)} holds {kind}, so it is not used as the {role}.")


def _drop_blank_columns(cells: Cells, roles: Roles) -> None:
    for group in (*((role,) for role in OPTIONAL), ARTIFACTS):
        if all(
            role in roles and cells[roles[role][0]].null_count() == len(cells) for role in group
        ):
            for role in group:
                del roles[role]


def _build(cells: Cells, roles: Roles, layout: Layout) -> pl.DataFrame:
    sides = ("winner", "loser") if "loser" in roles else ("left", "right")
    left, right, names = read_systems(cells, [roles[side] for side in sides])
    tallied = "wins" in roles
    nothing = pl.Series([0.0]).new_from_index(0, len(cells))
    outcomes = nothing if tallied else read_outcomes(cells, roles, layout, (left, right), names)
    uncounted = outcomes < 0
    table = {
        "left": left,
        "right": right,
        "share": outcomes.set(uncounted, None) if uncounted.any() else outcomes,
        "both_broken": outcomes == BOTH_BROKEN,
        "count": pl.Series([1]).new_from_index(0, len(cells)),
    }
    if "count" in roles:
        table["count"] = read_counts(cells, roles["count"][0])
    read_groups(cells, roles, table)
    _add_times(cells, roles, layout, table)
    for name in covariate_names(layout):
        for role in (f"left_{name}", f"right_{name}"):
            table[role] = _covariate(cells, roles[role][0], uncounted)
    frame = pl.DataFrame(table)
    if tallied:
        frame = _expand_tallies(cells, roles, frame)
    if tallied or "count" in roles:
        frame = frame.filter(frame["count"] > 0)
    if frame.is_empty():
        raise BadInput(f"{cells.place.name} holds no votes: every count is 0.")
    return frame


def _add_times(cells: Cells, roles: Roles, layout: Layout, table: dict[str, pl.Series]) -> None:
    """Ratings do not depend on times, so a column that nobody asked for cannot stop them."""
    if "time" not in roles:
        return
    try:
        table["time"] = read_times(cells, roles["time"][0], layout.get("date_order"))
    except BadInput as error:
        if layout.get("time") or layout.get("date_order"):
            raise
        del roles["time"]
        cells.notes.append(f"Times are not used, so there is no check by time window. {error}")


def _covariate(cells: Cells, name: str, uncounted: pl.Series) -> pl.Series:
    numbers = read_numbers(cells, name)
    cells.refuse(
        numbers.is_null() & ~uncounted,
        f"{quoted(name)} is blank. A covariate needs a number in every counted vote.",
    )
    return numbers.fill_null(0)


def _expand_tallies(cells: Cells, roles: Roles, frame: pl.DataFrame) -> pl.DataFrame:
    """A row of wins, losses and ties becomes a row for each."""
    tallies = {
        share: read_counts(cells, roles[role][0])
        for role, share in TALLY_SHARES.items()
        if role in roles
    }
    if "count" in roles:
        cells.refuse(
            pl.DataFrame({str(share): n for share, n in tallies.items()}).sum_horizontal()
            != frame["count"],
            f"wins, losses and ties do not add up to {quoted(roles['count'][0])}. Give the column "
            f"of ties with --ties, or pass --ignore {quoted(roles['count'][0])}.",
        )
    _note_mirror_rows(cells, frame, tallies[1.0], tallies[0.0])
    return pl.concat(
        frame.with_columns(share=pl.lit(share), count=counts) for share, counts in tallies.items()
    )


def _note_mirror_rows(
    cells: Cells, frame: pl.DataFrame, wins: pl.Series, losses: pl.Series
) -> None:
    """A table made from a matrix of wins has each pair from both sides."""
    rows = frame.select(pl.col("left", "right").cast(str), wins=wins, losses=losses)
    mirror = rows.select(left="right", right="left", wins="losses", losses="wins")
    if (wins > 1).any() and rows.sort(rows.columns).equals(mirror.sort(rows.columns)):
        cells.notes.append(
            "Every row has a mirror image, with the sides and the counts swapped. If these are the "
            "same votes, each counts twice and the intervals are too narrow: keep one of each two."
        )
