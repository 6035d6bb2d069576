"""Large JSON goes through Polars, wherever that gives what the exact reader in `records` would."""

import io
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

import polars as pl

from buildoff.rating.reading.cells import Place, Sheet, distinct
from buildoff.rating.reading.records import MAX_FIELDS, open_document, open_lines
from buildoff.rating.reading.roles import Header, assign_roles, number_columns
from buildoff.rating.reading.votes import Layout

SAMPLE = 2**18
QUICK_FROM = 2**21
_FRACTION_OR_NESTED = r"^(-?\d+\.\d+$|[\[{])"
# Valid JSON holds no NUL, and breaks its lines only between values.
_ONE_LINE_EACH = bytes.maketrans(b"\0\r\n", b"\n  ")


def open_json(path: Path, layout: Layout) -> Sheet:
    lines = _as_lines(path) if _is_large(path, layout) else None
    quick = lines and _open_quickly(path, lines, layout, open_document)
    return quick or open_document(path, layout)


def open_json_lines(path: Path, layout: Layout) -> Sheet:
    with path.open(encoding=layout["encoding"]) as file:
        if file.read(1) == "[":
            return open_json(path, layout)
    quick = _is_large(path, layout) and _open_quickly(path, path.absolute(), layout, open_lines)
    return quick or open_lines(path, layout)


def _is_large(path: Path, layout: Layout) -> bool:
    return path.stat().st_size >= QUICK_FROM and layout["encoding"] == "utf-8-sig"


def _as_lines(path: Path) -> bytes | None:
    """A list of records as JSON Lines, which Polars can read without holding every field."""
    import msgspec

    with suppress(ValueError, RecursionError):
        items = msgspec.json.decode(path.read_bytes(), type=list[msgspec.Raw])
        return b"\0".join(items).translate(_ONE_LINE_EACH)
    return None


def _open_quickly(
    path: Path, lines: Path | bytes, layout: Layout, exact: Callable[[Path, Layout], Sheet]
) -> Sheet | None:
    try:
        with lines.open("rb") if isinstance(lines, Path) else io.BytesIO(lines) as file:
            sample = _sample(file)
            header = list(dict.fromkeys(name for record in sample for name in record))
            if not 0 < len(header) <= MAX_FIELDS:
                return None
            height = _count_records(file, header)
    except (ValueError, RecursionError):
        return None
    exactly = cache(lambda: exact(path, layout))

    def load(types: Mapping[str, pl.DataType]) -> pl.DataFrame:
        with suppress(pl.exceptions.ComputeError):
            rows = pl.scan_ndjson(lines, schema=dict.fromkeys(types, pl.String))
            frame = rows.cast(pl.Schema(types)).collect(engine="streaming")
            numeric = number_columns(assign_roles(Header(path.name, header), layout))
            spelt = (column for column in frame if column.name not in numeric)
            if frame.height == height and not any(_may_be_respelled(c, sample) for c in spelt):
                return frame
        return exactly().load(types)

    return Sheet(Place(path.name, "record"), header, load)


def _sample(file: IO[bytes]) -> list[dict[str, Any]]:
    """Records from both ends, since a log gains its new fields at one of them."""
    lines = file.readlines(SAMPLE)
    file.seek(-SAMPLE, io.SEEK_END)
    records = [json.loads(line) for line in lines + file.readlines()[1:] if line.strip()]
    return records if all(isinstance(record, dict) for record in records) else []


def _count_records(file: IO[bytes], header: list[str]) -> int:
    """Raises ValueError at a field that is not in `header`, which Polars would pass over."""
    import msgspec

    names = {f"field{place}": name for place, name in enumerate(header)}
    fields = [(field, msgspec.Raw, msgspec.Raw()) for field in names]
    record = msgspec.defstruct("Record", fields, rename=names, forbid_unknown_fields=True, gc=False)
    decoder, count = msgspec.json.Decoder(record), 0
    file.seek(0)
    while block := file.read(SAMPLE) + file.readline():
        count += len(decoder.decode_lines(block))
    return count


def _may_be_respelled(column: pl.Series, sample: list[dict[str, Any]]) -> bool:
    """Polars turns the number 1.10 into "1.1", 2.0 into "2", and nested data into text."""
    floats = any(isinstance(record.get(column.name), float) for record in sample)
    return floats or bool(distinct(column).str.contains(_FRACTION_OR_NESTED).any())
