"""JSON and JSON Lines. Numbers are read as their text, so that a name such as 1.10 survives."""

import json
import re
from collections.abc import Generator, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from buildoff.errors import BadInput
from buildoff.rating.reading.cells import Place, Sheet
from buildoff.rating.reading.votes import Layout

BATCH = 20_000
MAX_FIELDS = 2_000
NESTED = "\0nested"
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)
_AS_TEXT: dict[Any, str | None] = {None: None, True: "true", False: "false"}
_SPACE = re.compile(r"\s*")
_AFTER_ITEM = re.compile(r"\s*(?:,\s*|(?=\]))")


def open_document(path: Path, layout: Layout) -> Sheet:
    text = path.read_text(encoding=layout["encoding"])
    return _sheet(Place(path.name, "record"), _records(path, text))


def open_lines(path: Path, layout: Layout) -> Sheet:
    return _sheet(Place(path.name, "record"), _lines(path, layout["encoding"]))


def _malformed(path: Path, error: json.JSONDecodeError | RecursionError, line: int) -> BadInput:
    if isinstance(error, RecursionError):
        return BadInput(f"{path.name} is nested too deeply. Save one flat record for each vote.")
    return BadInput(
        f"{path.name}, line {line + error.lineno - 1}, column {error.colno}: "
        f"this is not valid JSON ({error.msg}). Correct it, or export the file again."
    )


def _lines(path: Path, encoding: str) -> Iterator[Any]:
    with path.open(encoding=encoding) as file:
        for number, line in enumerate(file, 1):
            if line := line.strip("\ufeff \t\r\n"):
                try:
                    yield DECODER.decode(line)
                except (json.JSONDecodeError, RecursionError) as error:
                    raise _malformed(path, error, number) from error


def _records(path: Path, text: str) -> Iterator[Any]:
    """A list of records, records one after another, or one object that holds the table."""
    at = _past_space(text, 0)
    try:
        if text.startswith("[", at):
            at = yield from _items(text, at)
            if at < len(text):
                raise json.JSONDecodeError("Extra data", text, at)
        alone = True
        while at < len(text):
            value, at = DECODER.raw_decode(text, at)
            at = _past_space(text, at)
            alone = alone and at == len(text)
            yield from _unwrapped(value) if alone and isinstance(value, dict) else [value]
    except (json.JSONDecodeError, RecursionError) as error:
        raise _malformed(path, error, 1) from error


def _past_space(text: str, at: int) -> int:
    return space.end() if (space := _SPACE.match(text, at)) else at


def _items(text: str, at: int) -> Generator[Any, None, int]:
    """Yields a list's items one by one, since whole conversations may hang from each."""
    at = _past_space(text, at + 1)
    while not text.startswith("]", at):
        value, at = DECODER.raw_decode(text, at)
        yield value
        if not (gap := _AFTER_ITEM.match(text, at)):
            raise json.JSONDecodeError("Expecting ',' or ']'", text, at)
        at = gap.end()
    return _past_space(text, at + 1)


def _unwrapped(value: dict[str, Any]) -> Iterable[Any]:
    """`{"votes": [...]}`, a list for each column, and what pandas' `to_json` writes."""
    parts = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(rows := value.get("data"), list):
        names = [str(name) for name in value["columns"]]
        return (dict(zip(names, row, strict=False)) if type(row) is list else row for row in rows)
    tables = {
        name: part
        for name, part in value.items()
        if isinstance(part, list) and part and isinstance(part[0], dict)
    }
    if "votes" in tables or (len(tables) == 1 and not _is_columnar(parts)):
        return tables.get("votes") or next(iter(tables.values()))
    if _is_columnar(parts):
        return (dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True))
    if parts and all(isinstance(part, dict) for part in parts):
        if all(name.isdigit() for name in parts[0]):
            rows = dict.fromkeys(row for part in parts for row in part)
            return ({name: part.get(row) for name, part in value.items()} for row in rows)
        return parts
    return [value]


def _is_columnar(parts: list[Any]) -> bool:
    return len(parts) > 1 and all(type(p) is list and len(p) == len(parts[0]) for p in parts)


def _sheet(place: Place, records: Iterator[Any]) -> Sheet:
    frames: list[pl.DataFrame] = []
    while batch := list(islice(records, BATCH)):
        if strays := [i for i, record in enumerate(batch) if type(record) is not dict]:
            raise BadInput(
                f"{place.at(len(frames) * BATCH + strays[0])}: this is not an object. "
                'Write each vote as {"left": ..., "right": ..., "outcome": ...}.'
            )
        frames.append(_frame(place, batch))
    if not frames:
        raise BadInput(f"{place.name} holds no votes. Add a record for each vote.")
    frame = pl.concat(frames, how="diagonal")

    def load(types: Mapping[str, pl.DataType]) -> pl.DataFrame:
        return pl.DataFrame({name: _typed(frame[name], text) for name, text in types.items()})

    return Sheet(place, frame.columns, load)


def _frame(place: Place, batch: list[dict[str, Any]]) -> pl.DataFrame:
    names = dict.fromkeys(name for fields in dict.fromkeys(map(tuple, batch)) for name in fields)
    if not 0 < len(names) <= MAX_FIELDS:
        raise BadInput(
            f"{place.name}: its records have {len(names):,} different fields. "
            f"Give each vote the same fields, at most {MAX_FIELDS:,}."
        )
    columns = {}
    for name in names:
        values = [record.get(name) for record in batch]
        if not set(map(type, values)) <= {str, type(None)}:
            values = [
                v if type(v) is str else NESTED if type(v) in (dict, list) else _AS_TEXT[v]
                for v in values
            ]
        columns[name] = pl.Series(values, dtype=pl.String)
    return pl.DataFrame(columns)


def _typed(column: pl.Series, text: pl.DataType) -> pl.Series:
    """A column with nested data gets a nested type, as it would have in Parquet."""
    return column.reshape((-1, 1)) if (column == NESTED).any() else column.cast(text)
