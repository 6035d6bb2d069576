"""What the reader takes and what it gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

import polars as pl

# Before Python 3.12, Pydantic can check only this TypedDict, and `About` travels in cached JSON.
from typing_extensions import TypedDict

if TYPE_CHECKING:
    import pandas as pd


class Layout(TypedDict, total=False):
    """How to read a table that is not recognised. The command's flags have the same names."""

    left: str | Sequence[str]
    right: str | Sequence[str]
    outcome: str
    winner: str | Sequence[str]
    loser: str | Sequence[str]
    wins: str
    losses: str
    ties: str
    left_score: str
    right_score: str
    count: str
    voter: str | Sequence[str]
    task: str | Sequence[str]
    family: str | Sequence[str]
    left_artifact: str | Sequence[str]
    right_artifact: str | Sequence[str]
    time: str
    covariates: Sequence[str]
    outcome_values: str | Mapping[Any, str | float]
    skip_blank: bool
    where: str | Sequence[str] | Mapping[str, object]
    ignore: str | Sequence[str]
    date_order: str
    sheet: str
    encoding: str


class About(TypedDict, total=False):
    """What all of a table's votes are about. `simulated` is true if any vote is."""

    board: str
    track: str
    contract: str
    simulated: bool


@dataclass(frozen=True)
class Votes:
    """A validated vote table.

    `table` has `left` and `right` (String or Categorical, one type for both), `share` (the left
    side's, null for a skip or both_broken), `both_broken` and `count`. Where the source has them,
    it also has `voter`, `task`, `family`, `left_artifact` with `right_artifact`, `time` (UTC), and
    `left_NAME` with `right_NAME` for each covariate. Only `share` holds nulls.

    `columns` maps each role to the source's column. `sided` is false for a winner-and-loser table,
    whose left is just the winner, so that it says nothing of side bias.
    """

    table: pl.DataFrame
    columns: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    about: About = field(default_factory=About)
    covariates: tuple[str, ...] = ()
    sided: bool = True


Source: TypeAlias = "str | PathLike[str] | pl.DataFrame | pl.LazyFrame | pd.DataFrame | Votes"


def listed(value: str | Sequence[str] | None) -> list[str]:
    """A layout keyword that takes one value or several, as a list."""
    return [] if value is None else [value] if isinstance(value, str) else list(value)


def covariate_names(layout: Layout) -> tuple[str, ...]:
    names = (name.strip() for item in listed(layout.get("covariates")) for name in item.split(","))
    return tuple(dict.fromkeys(filter(None, names)))
