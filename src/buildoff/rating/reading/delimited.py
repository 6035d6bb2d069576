"""CSV and TSV: find the header and its separator, then let Polars read the rows."""

import csv
import io
import mmap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from buildoff.errors import BadInput
from buildoff.rating.reading.cells import Place, Sheet
from buildoff.rating.reading.roles import header_score
from buildoff.rating.reading.votes import Layout

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = ",\t;|"
MAX_TITLE_ROWS = 50
MAX_CELL = 2**26
SAMPLE = 2**17
BATCH = 50_000
OVERFLOW = "\0overflow"


@dataclass(frozen=True)
class _Start:
    """A row that may be the header, with the rows and the lines up to and including it."""

    separator: str
    header: list[str]
    rows: int
    lines: int


def open_delimited(path: Path, layout: Layout) -> Sheet:
    encoding = layout["encoding"]
    with path.open(encoding=encoding, newline="") as file:
        sample = file.read(SAMPLE)
    if "\0" in sample:
        raise BadInput(
            f"{path.name} holds NUL characters, so it is not plain text. Save it as CSV in UTF-8, "
            "or name its encoding, as in --encoding utf-16-le."
        )
    start = _find_header(path, sample, layout)
    place = Place(path.name, first=start.rows + 1)
    # Polars reads only UTF-8 with line feeds, and keeps the quotes of a cell after a space.
    plain = encoding == "utf-8-sig" and "\n" in sample and f'{start.separator} "' not in sample

    def load(types: Mapping[str, pl.DataType]) -> pl.DataFrame:
        frame = None
        if plain:
            with suppress(pl.exceptions.PolarsError):
                frame = _read_quickly(path, start, types)
        if frame is None or _may_have_lost_rows(path, start, frame.height):
            frame = _read_by_row(path, encoding, start, place, types)
        overflow = frame[OVERFLOW].cast(pl.String).str.strip_chars() != ""
        if overflow.any():
            raise BadInput(
                f"{place.at(overflow.arg_true()[0])}: there are more cells than the header has. "
                f"Put quotes around a value that holds {start.separator!r}."
            )
        return frame.drop(OVERFLOW)

    return Sheet(place, start.header, load, guards_formulas=True)


def _rows(lines: Iterable[str], separator: str, *, strict: bool = False) -> "Reader":
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_header(path: Path, sample: str, layout: Layout) -> _Start:
    """The first row that names the columns needed; failing that, the first of the widest."""
    widest, most = None, 0
    for start in _starts(sample):
        fits, cells = header_score(start.header, layout)
        if fits:
            return start
        if cells > most:
            widest, most = start, cells
    if widest is None:
        raise BadInput(f"{path.name} is empty. It needs a header and a row for each vote.")
    return widest


def _starts(sample: str) -> Iterator[_Start]:
    for separator in SEPARATORS:
        reader = _rows(io.StringIO(sample, newline=""), separator)
        for number, row in enumerate(islice(reader, MAX_TITLE_ROWS + 1), 1):
            yield _Start(separator, [name.strip() for name in row], number, reader.line_num)


def _read_quickly(path: Path, start: _Start, types: Mapping[str, pl.DataType]) -> pl.DataFrame:
    """One column more than the header has catches a row that an unquoted separator has shifted."""
    names = [name if name in types else f"\0{i}" for i, name in enumerate(start.header)]
    wanted = {**types, OVERFLOW: pl.Categorical(pl.Categories.random())}
    rows = pl.scan_csv(
        path.absolute(),
        has_header=False,
        separator=start.separator,
        skip_lines=start.lines,
        schema={name: wanted.get(name, pl.String()) for name in [*names, OVERFLOW]},
        missing_columns="insert",
        truncate_ragged_lines=True,
        glob=False,
    )
    return rows.select(pl.selectors.by_name(list(wanted))).collect(engine="streaming")


def _may_have_lost_rows(path: Path, start: _Start, height: int) -> bool:
    """Polars takes all that lies between two stray quotes for one cell, whole rows included."""
    with path.open("rb") as file:
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if content.find(b'"') < 0:
                return False
        if sum(1 for _ in file) == start.lines + height:
            return False
    with path.open(encoding="utf-8-sig", newline="") as lines, suppress(csv.Error):
        rows = _rows(islice(lines, start.lines, None), start.separator, strict=True)
        return sum(1 for _ in rows) != height
    return True


def _read_by_row(
    path: Path, encoding: str, start: _Start, place: Place, types: Mapping[str, pl.DataType]
) -> pl.DataFrame:
    """Slower, but it takes a stray quote inside a cell, and can name the row that it fails on."""
    width = len(start.header)
    positions = [start.header.index(name) for name in types]
    schema = {**types, OVERFLOW: pl.String()}
    frames, batch = [], []
    with path.open(encoding=encoding, newline="") as file:
        try:
            for row in _rows(islice(file, start.lines, None), start.separator, strict=True):
                row += [""] * (width - len(row))
                batch.append([*(row[i] for i in positions), "".join(row[width:])])
                if len(batch) == BATCH:
                    frames.append(pl.DataFrame(batch, schema, orient="row"))
                    batch = []
        except csv.Error as error:
            raise BadInput(
                f"{place.at(len(frames) * BATCH + len(batch))}: a quoted cell does not end where "
                'it should. Close its quote, and write a quote inside a cell as "".'
            ) from error
    return pl.concat([*frames, pl.DataFrame(batch, schema, orient="row")])
