"""A source's columns while they are checked, and the way back from a cell to its row."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import polars as pl

from buildoff.errors import BadInput

MAX_QUOTED = 60
MAX_LISTED = 12


@dataclass(frozen=True)
class Place:
    """How a source's rows are counted: `first` is the number of the first row of votes."""

    name: str
    unit: str = "row"
    first: int = 1

    def at(self, index: int) -> str:
        return f"{self.name}, {self.unit} {self.first + index}"


@dataclass(frozen=True)
class Sheet:
    """An opened source. `load` reads the named columns, with text in the given types."""

    place: Place
    header: list[str]
    load: Callable[[Mapping[str, pl.DataType]], pl.DataFrame]
    guards_formulas: bool = False


@dataclass
class Cells:
    place: Place
    columns: dict[str, pl.Series]
    notes: list[str] = field(default_factory=list)
    kept: pl.Series | None = None

    def __getitem__(self, name: str) -> pl.Series:
        return self.columns[name]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def keep(self, rows: pl.Series) -> None:
        self.kept = rows.arg_true() if self.kept is None else self.kept.filter(rows)
        self.columns = {name: column.filter(rows) for name, column in self.columns.items()}

    def refuse(self, rows: pl.Series, problem: str | Callable[[int], str]) -> None:
        """Raises for the first of the marked rows, if there is one."""
        if not rows.any():
            return
        faulty = rows.arg_true()
        first = faulty[0]
        where = self.place.at(first if self.kept is None else self.kept[first])
        if len(faulty) > 1:
            where += f" (and {len(faulty) - 1:,} more)"
        raise BadInput(f"{where}: {problem if isinstance(problem, str) else problem(first)}")


def distinct(column: pl.Series) -> pl.Series:
    """A column's values as text, once each. Work on these, and the rows cost next to nothing."""
    return (column.drop_nulls() if column.has_nulls() else column).unique().cast(pl.String)


def spread(column: pl.Series, values: pl.Series, results: pl.Series) -> pl.Series:
    """Gives each row the result for its value, where `values` is `distinct(column)`."""
    return column.replace_strict(
        values.cast(column.dtype), results, default=None, return_dtype=results.dtype
    )


def quoted(value: object) -> str:
    text = str(value).replace("\n", "\\n")
    return f'"{text[:MAX_QUOTED]}…"' if len(text) > MAX_QUOTED else f'"{text}"'


def quoted_list(values: Iterable[object]) -> str:
    texts = [quoted(value) for value in values]
    more = len(texts) - MAX_LISTED
    return ", ".join(texts[:MAX_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"
