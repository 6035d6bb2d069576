"""Which rows are rated together, and what they are about."""

from collections.abc import Mapping

import polars as pl

from buildoff.errors import BadInput
from buildoff.rating.reading.cells import Cells, counted, distinct, quoted, quoted_list
from buildoff.rating.reading.labels import as_text
from buildoff.rating.reading.numbers import read_yes_or_no
from buildoff.rating.reading.roles import Header, Roles
from buildoff.rating.reading.votes import About, Layout, listed

Conditions = dict[str, list[str]]


def conditions(header: Header, layout: Layout) -> Conditions:
    """For each column that `where` names, the values that a row may have."""
    where = layout.get("where")
    if isinstance(where, Mapping):
        pairs = [
            (name, str(value))
            for name, values in where.items()
            for value in (values if isinstance(values, list | tuple | set) else [values])
        ]
    else:
        if faulty := [item for item in listed(where) if "=" not in item]:
            raise BadInput(f"--where {quoted(faulty[0])} needs a value, as in --where track=open.")
        pairs = [item.partition("=")[::2] for item in listed(where)]
    found: Conditions = {}
    for name, value in pairs:
        found.setdefault(header.find(name, "where"), []).append(value.strip())
    return found


def keep_matching(cells: Cells, wanted: Conditions) -> None:
    before = len(cells)
    for name, values in wanted.items():
        column = as_text(cells[name]).cast(pl.String).fill_null("")
        present = distinct(column).sort().to_list()
        matching: list[str] = []
        for value in values:
            loosely = [text for text in present if text.casefold() == value.casefold()]
            if not loosely:
                raise BadInput(
                    f"{cells.place.name}: no row has {quoted(value)} in {quoted(name)}. "
                    f"Give --where one of {quoted_list(present)}."
                )
            matching += [value] if value in loosely else loosely
        cells.keep(column.is_in(matching))
    if wanted:
        test = " and ".join(
            f"{name} is {' or '.join(map(quoted, values))}" for name, values in wanted.items()
        )
        cells.notes.append(f"Kept {len(cells):,} of {counted(before, 'row')}, where {test}.")


def read_about(cells: Cells, roles: Roles) -> About:
    about = About()
    for role in ("board", "track", "contract"):
        if role not in roles:
            continue
        name = roles[role][0]
        values = sorted(value or "" for value in as_text(cells[name]).unique())
        if len(values) == 1:
            about[role] = values[0]
        elif role == "board":
            cells.notes.append(f"The votes of several boards are pooled: {quoted_list(values)}.")
        else:
            raise BadInput(
                f"{cells.place.name} mixes {role}s, whose votes cannot be rated together: "
                f"{quoted_list(values)}. Pick one, as in --where {quoted(f'{name}={values[-1]}')}. "
                f"If the column means something else, pass --ignore {quoted(name)}."
            )
    if "simulated" in roles:
        simulated = read_yes_or_no(cells, roles["simulated"][0])
        about["simulated"] = bool(simulated.any())
        if simulated.any() and not simulated.all():
            cells.notes.append(
                f"{simulated.sum():,} of {counted(len(cells), 'row')} are simulated. "
                f"To leave them out, pass --where {roles['simulated'][0]}=false."
            )
    return about
