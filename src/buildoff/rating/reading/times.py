"""The time of a vote, in the spellings that programs and spreadsheets save."""

import re
from contextlib import suppress
from datetime import date

import polars as pl

from buildoff.errors import BadInput
from buildoff.rating.reading.cells import Cells, distinct, quoted, spread
from buildoff.rating.reading.labels import as_text

UTC = pl.Datetime("us", "UTC")
DATE_ORDERS = ("dmy", "mdy", "ymd")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# A spreadsheet counts days from 1900. These are 1970, and the span from 1982 to 2064.
SPREADSHEET_1970 = 25_569
SPREADSHEET_DAYS = (30_000, 60_000)
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d:\d\d(?:\.\d+)?(Z|[+-]\d\d:?\d\d)?")
_DAY_AND_CLOCK = (
    r"(?i)^(?<day>.+?)(?:(?:T|,?\s+(?:at\s+)?)(?<hour>\d{1,2}):(?<minute>[0-5]\d)"
    r"(?::(?<second>[0-5]\d(?:[.,]\d+)?))?\s*(?:(?<half>[ap])\.?m\.?)?\s*(?:Z|UTC|GMT)?"
    r"(?:(?<sign>[+-])(?<zone_hour>\d\d):?(?<zone_minute>\d\d)?)?)?$"
)


def check_date_order(order: str | None) -> None:
    if order is not None and order not in DATE_ORDERS:
        raise BadInput(f"--date-order {quoted(order)} is unknown. Use dmy, mdy or ymd.")


def read_times(cells: Cells, name: str, order: str | None) -> pl.Series:
    """A time with no zone is taken as UTC."""
    column = cells[name]
    cells.refuse(column.is_null(), f"the time in {quoted(name)} is blank. Fill it in.")
    if isinstance(column.dtype, pl.Datetime | pl.Date):
        return column.cast(UTC)
    times = _quickly(column)
    if times is None or times.has_nulls():
        times = _from_any_spelling(cells, as_text(column).cast(pl.String), order)
    cells.refuse(
        times.is_null(),
        lambda row: (
            f"{quoted(column[row])} in {quoted(name)} is not a time. "
            "Write it as 2026-03-31 14:05, or as seconds since 1970."
        ),
    )
    return times


def _quickly(column: pl.Series) -> pl.Series | None:
    """The spellings of large files: ISO 8601, and plain numbers."""
    if iso := _ISO.fullmatch(str(column[0])):
        spelling = f"%Y-%m-%d{iso[1]}%H:%M:%S%.f{'%#z' if iso[2] else ''}"
        return column.cast(str).str.to_datetime(spelling, strict=False, cache=False).cast(UTC)
    if not re.fullmatch(r"(\d{5}|\d{9,19})([.,]\d+)?|[\d.]+e\+?\d+", str(column[0])):
        return None
    if not column.dtype.is_numeric():
        column = column.cast(str).str.replace(",", ".", literal=True)
    numbers = column.cast(pl.Float64, strict=False)
    number = pl.lit(numbers)
    if numbers.is_between(*SPREADSHEET_DAYS).all():
        micros = ((number - SPREADSHEET_1970) * 86_400).round() * 1e6
    else:
        # Seconds, or thousandths, millionths or billionths of them: from 1973 to 2286 they differ.
        micros = pl.coalesce(
            pl.when(number.is_between(1e8 * unit, 1e10 * unit)).then(number * (1e6 / unit))
            for unit in (1, 1e3, 1e6, 1e9)
        )
    return pl.select(micros.round().cast(pl.Int64, strict=False).cast(UTC)).to_series()


def _from_any_spelling(cells: Cells, column: pl.Series, order: str | None) -> pl.Series:
    parts = column.str.extract_groups(_DAY_AND_CLOCK).struct.unnest()
    days = _read_days(cells, parts["day"], order)

    def number(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)

    half = pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(number("hour"))
    hours = hour.otherwise(number("hour") % 12 + 12 * (half == "p"))
    zone = pl.when(pl.col("sign") == "-").then(-60).otherwise(60)
    seconds = hours * 3600 + number("minute") * 60 + number("second")
    seconds -= zone * (number("zone_hour") * 60 + number("zone_minute"))
    clock = pl.duration(microseconds=(seconds * 1e6).round().cast(pl.Int64))
    return parts.select(pl.when(number("hour") <= 24).then(days.cast(UTC) + clock)).to_series()


def _read_days(cells: Cells, column: pl.Series, order: str | None) -> pl.Series:
    """The whole column decides whether the day or the month comes first."""
    values = distinct(column)
    readings = [
        pl.Series([_day(value, tried) for value in values], dtype=pl.Date)
        for tried in ([order] if order else DATE_ORDERS[:2])
    ]
    best, *others = sorted(readings, key=pl.Series.null_count)
    if others and not others[0].has_nulls():
        cells.refuse(
            spread(column, values, best != others[0]),
            lambda row: (
                f"the date {quoted(column[row])} could have the day or the month first. "
                "Pass --date-order dmy or --date-order mdy."
            ),
        )
    return spread(column, values, best)


def _day(text: str, order: str) -> date | None:
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text.lower())
    numbers = re.findall(r"\d+", text)
    named = [
        MONTHS.index(word[:3]) + 1 for word in re.findall("[a-z]+", text) if word[:3] in MONTHS
    ]
    if len(named) > 1 or len(numbers) + len(named) != 3:
        return None
    if len(numbers[0]) == 4:
        order = "ymd"
    fields = dict(zip(order.replace("m", "") if named else order, numbers, strict=True))
    with suppress(ValueError, OverflowError):
        year = int(fields["y"])
        if len(fields["y"]) == 2:
            year += 2000 if year < 69 else 1900
        if year >= 1000:
            return date(year, named[0] if named else int(fields["m"]), int(fields["d"]))
    return None
