"""The flags that say how to read a vote file, for every command that takes one."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

COLUMNS = "Columns, where the file is not recognised"
READING = "Reading the file"


def _flag(name: str, kind: Any, metavar: str | None, text: str, panel: str) -> inspect.Parameter:
    option = typer.Option(
        f"--{name.replace('_', '-')}", metavar=metavar, help=text, rich_help_panel=panel
    )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if kind is bool else None,
        annotation=Annotated[kind if kind is bool else kind | None, option],
    )


_LABELS = {
    "left": "The left system. Join two columns with +, as in model_a+harness_a.",
    "right": "The right system.",
    "winner": "The name of the system that won.",
    "loser": "The name of the system that lost, in place of --left and --right.",
    "voter": "Who voted.",
    "task": "The task that both systems were given.",
    "family": "The task's family.",
    "left_artifact": "Which of the left system's artifacts was shown.",
    "right_artifact": "Which of the right system's artifacts was shown.",
}
_VALUES = {
    "outcome": "Who won: left, right, tie, skip, both_broken, a name, or the left side's share.",
    "wins": "How many times the left system won, in place of --outcome.",
    "losses": "How many times it lost.",
    "ties": "How many times the two tied; beside an outcome, whether they did.",
    "left_score": "The left system's score, in place of --outcome. The higher score wins.",
    "right_score": "The right system's score.",
    "count": "How many such votes the row stands for.",
    "time": "When the vote was cast.",
}
_READING = [
    ("outcome_values", str, "CODES", "What outcome codes mean, as in 1=left,2=right,0=tie."),
    ("skip_blank", bool, None, "Skip and count rows whose outcome is blank."),
    ("where", list[str], "COLUMN=VALUE", "Use only these rows. Can be repeated."),
    ("ignore", list[str], "COLUMN", "Do not recognise this column. Can be repeated."),
    ("date_order", str, "ORDER", "dmy, mdy or ymd, for dates such as 01/02/2026."),
    ("sheet", str, "NAME", "Which sheet of a workbook holds the votes."),
    ("encoding", str, "NAME", "The encoding of a text file that is not UTF-8."),
]
FLAGS = [
    *(_flag(name, list[str], "COLUMN", text, COLUMNS) for name, text in _LABELS.items()),
    *(_flag(name, str, "COLUMN", text, COLUMNS) for name, text in _VALUES.items()),
    *(_flag(*flag, READING) for flag in _READING),
]


def takes_layout(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the flags, and hands it those that were used as its `layout` argument.

    Put it below `@app.command()`. The result can go straight to `read_votes(file, **layout)`.
    """
    signature = inspect.signature(command)
    own = [parameter for name, parameter in signature.parameters.items() if name != "layout"]

    @functools.wraps(command)
    def with_layout(**arguments: Any) -> None:
        given = {flag.name: arguments.pop(flag.name) for flag in FLAGS}
        command(layout={name: value for name, value in given.items() if value}, **arguments)

    with_layout.__signature__ = signature.replace(parameters=[*own, *FLAGS])  # type: ignore[attr-defined]
    with_layout.__annotations__ = {flag.name: flag.annotation for flag in [*own, *FLAGS]}
    return with_layout
