"""A study's protocol: everything that is fixed before the first run or vote."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, BeforeValidator, Field, JsonValue, model_validator

from buildoff.rating.options import MAX_LEVEL, MAX_PRIOR, MIN_PRIOR, Method, Scope
from buildoff.rules.contract import Contract
from buildoff.validation import Line, Prose, Slug, Strict

MAX_SYSTEMS = 100
MAX_TASKS = 1_000
MAX_VOTES = 500_000

Share = Annotated[float, Field(gt=0, le=1)]
Count = Annotated[int, Field(ge=1, le=MAX_VOTES)]
Weight = Annotated[float, Field(ge=0.001, le=1_000)]


def _day_at(moment: time) -> BeforeValidator:
    """A bare date stands for that moment of the day, in UTC."""

    def widen(value: object) -> object:
        if isinstance(value, int | float):
            raise ValueError("write a date, such as 2030-01-31")
        if isinstance(value, str):
            with suppress(ValueError):
                value = date.fromisoformat(value.strip())
        return datetime.combine(value, moment, UTC) if type(value) is date else value

    return BeforeValidator(widen)


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


AnyCase = BeforeValidator(_lower)


def require_distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise ValueError(f'the {what} "{name}" is given {count} times')


class Stratum(Strict):
    id: Slug
    question: Line
    answers: tuple[Line, ...] = Field(min_length=2, max_length=30)

    @model_validator(mode="after")
    def _answers_differ(self) -> Self:
        require_distinct("answer", self.answers)
        return self


class Voters(Strict):
    population: Prose
    join: Annotated[Literal["link", "crowd"], AnyCase]
    expected: int = Field(ge=2, le=100_000)
    cap: int = Field(ge=1, le=2_000)
    """Ballots for each voter, skips included. The attention checks come on top."""
    checks: int = Field(ge=0, le=20)
    may_fail: int = Field(0, ge=0, le=20)
    completion_code: Line | None = None
    """One code for all, as some crowd platforms want. Otherwise each voter has their own."""
    strata: tuple[Stratum, ...] = Field((), max_length=10)

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        require_distinct("stratum", (stratum.id for stratum in self.strata))
        if self.checks and self.may_fail >= self.checks:
            raise ValueError("may_fail must be less than checks, or nobody could fail them")
        return self


class Rendering(Strict):
    view: Annotated[Literal["orbit", "play"], AnyCase]
    instructions: Prose
    least_seconds: float = Field(0, ge=0, le=600)


class Window(Strict):
    opens: Annotated[AwareDatetime, _day_at(time.min)]
    closes: Annotated[AwareDatetime, _day_at(time(23, 59, 59))]

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.closes <= self.opens:
            raise ValueError("closes must come after opens")
        return self


class Intervals(Strict):
    method: Annotated[Method, AnyCase]
    scope: Annotated[Scope, AnyCase]
    level: float = Field(0.95, ge=0.8, le=0.999)
    prior: float = Field(1.0, ge=MIN_PRIOR, le=MAX_PRIOR)

    @model_validator(mode="after")
    def _method_has_scope(self) -> Self:
        if self.method is Method.REFERENCE:
            raise ValueError("the method reference gives no interval, so choose another")
        by_task = self.method in (Method.TWO_WAY, Method.BOOTSTRAP_TASK)
        own = Scope.TASKS if by_task else Scope.VOTERS
        if self.method is not Method.CROSSED and self.scope is not own:
            raise ValueError(f"the method {self.method} has only the scope {own}")
        return self


class Dealer(Strict):
    pairs: Annotated[Literal["least-covered", "informative"], AnyCase] = "least-covered"
    floor: Share = 0.15
    """The least part of an even share of the ballots that the informative dealer gives a pair."""


class Stopping(Strict):
    rule: Annotated[Literal["size", "date", "looks"], AnyCase]
    votes: Count | None = None
    looks: tuple[Count, ...] | None = Field(None, min_length=2, max_length=10)
    shares: tuple[Share, ...] | None = Field(None, max_length=10)
    """Each look's part of the error rate. They are equal unless given."""
    goal: Annotated[Literal["any-order", "winner", "full-order"], AnyCase] | None = None

    @model_validator(mode="after")
    def _fits_the_rule(self) -> Self:
        needs = {"size": {"votes"}, "date": set(), "looks": {"looks", "goal"}}[self.rule]
        given = {name for name, value in self if value is not None} - {"rule"}
        for name in sorted(needs - given):
            raise ValueError(f'the rule "{self.rule}" needs {name}')
        for name in sorted(given - needs - ({"shares"} if self.looks else set())):
            raise ValueError(f'the rule "{self.rule}" takes no {name}, so remove it')
        if any(later <= earlier for earlier, later in pairwise(self.sizes)):
            raise ValueError("each look must have more votes than the one before")
        shares = self.error_shares
        if self.shares is not None and (
            len(self.shares) != len(self.sizes) or abs(sum(shares) - 1) > 1e-6
        ):
            raise ValueError("give one share for each look, and make them add up to 1")
        return self

    @property
    def sizes(self) -> tuple[int, ...]:
        """The counted votes at each look. The date rule has none."""
        return self.looks or ((self.votes,) if self.votes else ())

    @property
    def error_shares(self) -> tuple[float, ...]:
        return self.shares or tuple(1 / len(self.sizes) for _ in self.sizes)


class Gates(Strict):
    side_imbalance: float = Field(ge=0, le=0.5)
    side_advantage: float = Field(ge=0, le=1_000)
    comparisons: Count
    tasks: Count
    families: Count
    task_share: Share
    runs: Count
    replicated_share: Share
    voters: Count
    voter_share: Share
    stratum_voters: int = Field(0, ge=0, le=MAX_VOTES)
    reversals: int = Field(0, ge=0, le=MAX_VOTES)


class Rules(Strict):
    """What a study file and its frozen protocol state alike."""

    name: Slug
    title: Line
    version: int = Field(1, ge=1, le=1_000)
    changes: Prose | None = None
    track: Annotated[Literal["structured", "open"], AnyCase]
    runs: int = Field(ge=1, le=100)
    resumes: int = Field(3, ge=0, le=100)
    voters: Voters
    rendering: Rendering
    window: Window
    intervals: Intervals
    dealer: Dealer = Dealer()
    stopping: Stopping
    gates: Gates

    @model_validator(mode="after")
    def _error_rates_are_usable(self) -> Self:
        least = (1 - self.intervals.level) * min(self.stopping.error_shares, default=1)
        if 1 - least > MAX_LEVEL:
            raise ValueError(f"a look's error rate would be {least:.1g}. Give it a larger share")
        return self

    @property
    def planned_votes(self) -> int:
        return max(self.stopping.sizes, default=self.voters.expected * self.voters.cap)


class Entrant(Strict):
    system: str
    declaration: dict[str, JsonValue]
    components: dict[str, str] = Field(default_factory=dict)
    """Its level of each factor, where the built-in harness assigns them."""


class StudyTask(Strict):
    id: Slug
    title: Line
    family: Line
    prompt: Prose
    keep_empty: dict[str, Any]
    weight: Weight
    held_out: bool
    pack: str | None
    pack_version: int | None


class EarlierVersion(Strict):
    version: int
    sha256: str
    frozen_at: AwareDatetime
    changes: str | None
    runs: int
    votes: int
    released: bool


class Protocol(Rules):
    contract: Contract
    pool: tuple[Entrant, ...] = Field(min_length=2, max_length=MAX_SYSTEMS)
    tasks: tuple[StudyTask, ...] = Field(min_length=1, max_length=MAX_TASKS)
    earlier: tuple[EarlierVersion, ...] = ()
    changed: tuple[str, ...] = ()
    """The sections that differ from the version before, as found by comparing the two."""

    @property
    def systems(self) -> list[str]:
        return [entrant.system for entrant in self.pool]

    @property
    def factors(self) -> list[str]:
        return list(self.pool[0].components)

    @property
    def slots(self) -> int:
        return len(self.pool) * len(self.tasks) * self.runs


class Frozen(Strict):
    """Its JSON is what gets hashed. The salt keeps anybody from testing guesses at a brief."""

    salt: str
    frozen_at: AwareDatetime
    protocol: Protocol
