"""Opens a frame, or a file by its extension."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from buildoff.errors import BadInput
from buildoff.rating.reading.cells import Place, Sheet, quoted
from buildoff.rating.reading.delimited import open_delimited
from buildoff.rating.reading.large_records import open_json, open_json_lines
from buildoff.rating.reading.votes import Layout
from buildoff.rating.reading.workbooks import open_workbook

GIB = 2**30
CATEGORIES_PAY_FROM = 50_000
FRAME = Place("the frame", "row index", 0)


def open_source(source: Any, layout: Layout) -> Sheet:
    if isinstance(source, str | PathLike):
        return _open_file(Path(source), layout)
    if isinstance(source, pl.LazyFrame):
        return _open_lazy(source, FRAME)
    if isinstance(source, pl.DataFrame):
        return Sheet(FRAME, source.columns, lambda types: _from_polars(source, types))
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return _open_pandas(source)
    raise BadInput(
        f"Cannot read votes from a {type(source).__name__}. "
        "Give a path, or a Polars or pandas frame."
    )


def _open_file(path: Path, layout: Layout) -> Sheet:
    if not path.is_file():
        problem = "is not a file" if path.exists() else "does not exist"
        raise BadInput(f"{path} {problem}. Give the path of a vote file.")
    if path.suffix.lower() not in FORMATS:
        raise BadInput(
            f"{path.name}: the extension {quoted(path.suffix)} is unknown. "
            f"Use one of {', '.join(FORMATS)}."
        )
    opener, limit = FORMATS[path.suffix.lower()]
    if path.stat().st_size > limit * GIB:
        raise BadInput(
            f"{path.name} is over {limit} GiB, the limit for its format. "
            "Save only the columns that describe the votes, as Parquet."
        )
    encoding = layout.get("encoding") or "utf-8-sig"
    try:
        "".encode(encoding)
    except LookupError:
        raise BadInput(f"--encoding {quoted(encoding)} is unknown. Try cp1252 or utf-16.") from None
    with _explained(path, encoding):
        sheet = opener(path, layout | {"encoding": encoding})
    return replace(sheet, load=_explained(path, encoding)(sheet.load))


@contextmanager
def _explained(path: Path, encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise BadInput(
            f"{path.name} is not valid {encoding.removesuffix('-sig').upper()}. Save it as "
            "UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from error
    except pl.exceptions.PolarsError as error:
        reason = str(error).partition("\n")[0]
        raise BadInput(
            f"{path.name} cannot be read as a {path.suffix} file ({reason}). Export it again."
        ) from error


def _open_parquet(path: Path, _: Layout) -> Sheet:
    return _open_lazy(pl.scan_parquet(path.absolute(), glob=False), Place(path.name))


def _open_lazy(frame: pl.LazyFrame, place: Place) -> Sheet:
    schema = frame.collect_schema()

    def load(types: Mapping[str, pl.DataType]) -> pl.DataFrame:
        return frame.select(
            pl.nth(schema.names().index(name)).cast(str).cast(text)
            if isinstance(schema[name], pl.String | pl.Categorical | pl.Enum)
            else pl.nth(schema.names().index(name))
            for name, text in types.items()
        ).collect(engine="streaming")

    return Sheet(place, schema.names(), load)


def _from_polars(frame: pl.DataFrame, types: Mapping[str, pl.DataType]) -> pl.DataFrame:
    columns = {name: frame.get_column(name) for name in types}
    for name, column in columns.items():
        large_text = column.dtype == pl.String and frame.height >= CATEGORIES_PAY_FROM
        if large_text or isinstance(column.dtype, pl.Enum):
            columns[name] = column.cast(pl.String).cast(types[name])
    return pl.DataFrame(columns)


def _open_pandas(frame: Any) -> Sheet:
    """A named index counts as a column, since `groupby` and `set_index` put voters there."""
    if levels := [n for n in frame.index.names if n is not None and n not in frame.columns]:
        frame = frame.reset_index(level=levels)
    header = [str(name) for name in frame.columns]

    def load(types: Mapping[str, pl.DataType]) -> pl.DataFrame:
        columns = {name: frame.iloc[:, header.index(name)] for name in types}
        return pl.DataFrame({name: _from_pandas(columns[name], types[name]) for name in types})

    return Sheet(FRAME, header, load)


def _from_pandas(column: Any, text: pl.DataType) -> pl.Series:
    """Through NumPy, because `pl.from_pandas` needs pyarrow for text."""
    if column.dtype.kind == "M":
        return pl.Series(column.to_numpy(dtype="datetime64[us]"))
    if column.dtype.kind == "f":
        return pl.Series(column.to_numpy(dtype="float64", na_value=float("nan")))
    try:
        codes, values = column.factorize()
    except TypeError:  # Lists and dicts cannot be hashed.
        return pl.Series([[0]]).new_from_index(0, len(column))
    # As in a column of floats, 2.0 is the 2 of another column.
    spelt = [str(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in values.tolist()]
    texts = pl.Series([*spelt, None], dtype=pl.String)
    return texts.cast(text).gather(codes % len(texts))


# Each extension's opener, and its size limit in GiB.
FORMATS: dict[str, tuple[Callable[[Path, Layout], Sheet], int]] = {
    ".csv": (open_delimited, 16),
    ".tsv": (open_delimited, 16),
    ".txt": (open_delimited, 16),
    ".json": (open_json, 4),
    ".jsonl": (open_json_lines, 16),
    ".ndjson": (open_json_lines, 16),
    ".parquet": (_open_parquet, 16),
    ".xlsx": (open_workbook, 1),
}
