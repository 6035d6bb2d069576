"""The options and the printing that commands share."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rich.table import Table
    from sqlalchemy import Connection

    from buildoff.arena.core import Arena


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]
DataOption = Annotated[
    Path,
    typer.Option("--data", envvar="BUILDOFF_DATA", help="The arena's folder, made if need be."),
]
DEFAULT_DATA = Path("buildoff-data")


@contextmanager
def transaction(data: Path) -> Iterator[tuple["Arena", "Connection"]]:
    """The arena in `data`, with one write transaction for the whole command."""
    from buildoff.assembly import open_arena

    with open_arena(data) as arena, arena.db.write() as tx:
        yield arena, tx


def printable(text: object) -> str:
    """Users' text with its control characters spelled out, so that it cannot drive a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in str(text))


def say(text: object, *, err: bool = False) -> None:
    typer.echo(printable(text), err=err)


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2, default=str, allow_nan=False))


def report(output: Format, value: Any, text: str) -> None:
    """Prints a result as JSON or as a sentence."""
    if output is Format.JSON:
        print_json(value)
    else:
        say(text)


def report_rows(output: Format, name: str, rows: Sequence[dict[str, Any]], if_none: str) -> None:
    """Prints a list as `{name: rows}` or as a table."""
    if output is Format.JSON:
        print_json({name: rows})
    elif rows:
        print_table([key.replace("_", " ") for key in rows[0]], [[*row.values()] for row in rows])
    else:
        say(if_none)


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def make_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> "Table":
    """A header that starts with `>` marks a column of numbers, aligned to the right."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        numbers = header.startswith(">")
        title = Text(printable(header.removeprefix(">")))
        table.add_column(title, justify="right" if numbers else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else printable(cell)) for cell in row))
    return table


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console

    console = Console()
    if not console.is_terminal:
        console.width = 10_000  # A pipe has no width to fold at.
    console.print(make_table(headers, rows))
