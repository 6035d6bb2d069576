"""The settings of a rating. Imports no numerical library, so that commands can name them."""

from dataclasses import dataclass
from enum import StrEnum
from numbers import Integral, Real
from typing import TypeVar

from buildoff.errors import BadInput

MIN_PRIOR, MAX_PRIOR = 0.001, 1_000_000
MIN_LEVEL, MAX_LEVEL = 0.5, 0.99999
MIN_RESAMPLES, MAX_RESAMPLES = 20, 20_000


class Scope(StrEnum):
    """What would be fresh if the evaluation were repeated. Each includes those below it."""

    TASKS = "tasks"
    RUNS = "runs"
    VOTERS = "voters"


class Method(StrEnum):
    CROSSED = "crossed"
    SANDWICH = "sandwich"
    TWO_WAY = "two-way"
    BOOTSTRAP_VOTE = "bootstrap-vote"
    BOOTSTRAP_VOTER = "bootstrap-voter"
    BOOTSTRAP_TASK = "bootstrap-task"
    REFERENCE = "reference"


@dataclass(frozen=True)
class Options:
    """`prior` is each system's number of games against the virtual opponent.

    `seed` and `resamples` matter only to the bootstrap methods.
    """

    prior: float = 1.0
    scope: Scope = Scope.TASKS
    method: Method = Method.CROSSED
    level: float = 0.95
    seed: int = 0
    resamples: int = 1000

    @classmethod
    def checked(
        cls,
        prior: float = prior,
        scope: str = scope,
        method: str = method,
        level: float = level,
        seed: int = seed,
        resamples: int = resamples,
    ) -> "Options":
        return cls(
            0.0 if prior == 0 else number("prior, unless it is 0,", prior, MIN_PRIOR, MAX_PRIOR),
            choice("scope", scope, Scope),
            choice("method", method, Method),
            number("level", level, MIN_LEVEL, MAX_LEVEL),
            whole_number("seed", seed, 0, 2**64),
            whole_number("resamples", resamples, MIN_RESAMPLES, MAX_RESAMPLES),
        )


Choice = TypeVar("Choice", bound=StrEnum)


def choice(name: str, value: str, choices: type[Choice]) -> Choice:
    if value not in list(choices):
        raise BadInput(f"{name} {value!r} is unknown. Use one of: {', '.join(choices)}.")
    return choices(value)


def number(name: str, value: object, low: float, high: float) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise BadInput(f"{name} must be a number from {low:,} to {high:,}, not {value!r}.")
    return float(value)


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise BadInput(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)
