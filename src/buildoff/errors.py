"""The errors that every interface reports: bad input, and a store that is out of order."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

MAX_PROBLEMS_SHOWN = 5


class BadInput(ValueError):
    """The message names what is wrong, where, and the way out.

    A command prints it and exits 2. HTTP answers `status` with `{"code", "message"}`.
    """

    def __init__(self, message: str, *, code: str = "bad_input", status: int = 422) -> None:
        super().__init__(message)
        self.code = code
        self.status = status


class Unavailable(Exception):
    """The database or the blob storage failed, through no fault of the request.

    HTTP answers 503. Only an operator sees it `in_full`, since the cause may name hosts and paths.
    """

    def __init__(self, problem: str, cause: object) -> None:
        super().__init__(problem, str(cause).strip().partition("\n")[0])
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.problem}. Try again shortly."

    @property
    def in_full(self) -> str:
        return f"{self.problem}: {self.args[1]}"


def not_found(message: str) -> BadInput:
    return BadInput(message, code="not_found", status=404)


def describe_problems(problems: "Iterable[Mapping[str, Any]]") -> str:
    """Pydantic's `errors()` as one line that names each field."""
    lines = [
        ": ".join(filter(None, [_field(problem["loc"]), problem["msg"]])).replace(
            "Value error, ", ""
        )
        for problem in problems
    ]
    more = len(lines) - MAX_PROBLEMS_SHOWN
    return "; ".join(lines[:MAX_PROBLEMS_SHOWN]) + (f"; and {more} more" if more > 0 else "")


def _field(location: "Iterable[str | int]") -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part[:60]}" for part in location)
    return "".join(parts).removeprefix(".")


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wraps the import of an optional library, and names the install command if it is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise BadInput(
            f"{purpose} needs the package {error.name}. "
            f"In a clone of buildoff, run: pip install '.[{extra}]'",
            code="missing_extra",
        ) from error
