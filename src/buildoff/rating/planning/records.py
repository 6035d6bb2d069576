"""A plan. Gaps and margins are in rating points, and `dataclasses.asdict` gives plain JSON."""

from dataclasses import dataclass

from buildoff.rating.options import Scope


@dataclass(frozen=True)
class Shares:
    """How a variance divides among its sources. They add up to 1."""

    votes: float
    voters: float
    runs: float
    tasks: float


@dataclass(frozen=True)
class SystemShares:
    system: str
    half_width: float
    shares: Shares


@dataclass(frozen=True)
class Size:
    """`runs` is for each system and task. A count that the votes do not show is None."""

    votes: int
    voters: int | None
    runs: int | None
    tasks: int | None


@dataclass(frozen=True)
class Forecast:
    """An evaluation grown in one way: votes, voters, runs, tasks, or voters and tasks.

    Votes grow in step with whatever else does. An observed gap must exceed `margin` to be
    confirmed, and a true gap of `detectable_gap` is confirmed with the plan's `power`.
    """

    grown: str
    size: Size
    margin: float
    detectable_gap: float


@dataclass(frozen=True)
class Separation:
    """What it would take to confirm a gap, if it is real.

    `ways` holds the least growth of each kind that would do, and `advice` names the best one.
    `better` and `worse` are None for a gap that was asked about rather than observed.
    """

    better: str | None
    worse: str | None
    gap: float
    confirmed: bool
    shares: Shares
    more_votes_suffice: bool
    ways: tuple[Forecast, ...]
    advice: str


@dataclass(frozen=True)
class Plan:
    """`shares`, `margin`, `detectable_gap` and `doubled` are about a typical pair of systems.

    `gap_with_endless_votes` is what voters, runs and tasks would still leave undetectable.
    """

    scope: Scope
    scope_sentence: str
    level: float
    power: float
    size: Size
    shares: Shares
    margin: float
    detectable_gap: float
    gap_with_endless_votes: float
    doubled: tuple[Forecast, ...]
    systems: tuple[SystemShares, ...]
    separations: tuple[Separation, ...]
    notes: tuple[str, ...]
