"""What a report or a board page shows. `dataclasses.asdict` of any record is plain JSON data.

Ratings, differences and shifts are in rating points. Chances and shares run from 0 to 1.
"""

from dataclasses import dataclass

from buildoff.rating.options import Options, Scope
from buildoff.rating.reading import About
from buildoff.rating.result import Tally


@dataclass(frozen=True)
class SystemRating:
    """A row of `Ratings.table`. `flag` is undefeated, winless, isolated or disconnected."""

    system: str
    rating: float
    low: float | None
    high: float | None
    rank_low: int
    rank_high: int
    rank_group: int
    comparisons: int
    wins: int
    losses: int
    ties: int
    skips: int
    tasks: int | None
    standard_error: float | None
    diagnostic_half_width: float | None
    component: int
    flag: str | None


@dataclass(frozen=True)
class Difference:
    """A row of `Ratings.differences()`; those with comparisons are the graph's edges.

    `robust` says that the order is confirmed, and stays confirmed in every sensitivity view.
    """

    system: str
    opponent: str
    difference: float
    low: float | None
    high: float | None
    joint_low: float | None
    joint_high: float | None
    confirmed: bool
    win_probability: float
    win_low: float | None
    win_high: float | None
    comparisons: int
    wins: int
    losses: int
    ties: int
    robust: bool


@dataclass(frozen=True)
class Point:
    """A system's rating in some other view than the headline."""

    system: str
    rating: float


@dataclass(frozen=True)
class SliceRating:
    system: str
    rating: float
    low: float | None
    high: float | None
    comparisons: int
    flag: str | None


@dataclass(frozen=True)
class Slice:
    """One task or family, fitted alone. Its systems keep the average of their headline ratings."""

    name: str
    votes: int
    scope: Scope | None
    ratings: tuple[SliceRating, ...]


@dataclass(frozen=True)
class Claim:
    better: str
    worse: str


@dataclass(frozen=True)
class Claims:
    """`shown` lists the first of them, starting with the best systems."""

    count: int
    shown: tuple[Claim, ...]


@dataclass(frozen=True)
class View:
    """The ratings under one change, against the headline.

    `kind` is task, prior, time, voters or custom, and `name` reads "Without the task castle".
    `lost` are confirmed claims that this view does not confirm, `reversed` those among them whose
    ratings even change places, and `gained` claims that only this view confirms. A view that is
    not `refitted` moves the ratings by one Newton step and keeps the headline's margins.
    """

    kind: str
    name: str
    votes_left_out: int
    largest_shift: float
    most_shifted: str | None
    lost: Claims
    reversed: Claims
    gained: Claims
    refitted: bool


@dataclass(frozen=True)
class Effect:
    """A term added to the model, in rating points. `clear` says that its interval excludes 0."""

    points: float
    low: float | None
    high: float | None
    clear: bool


@dataclass(frozen=True)
class SideBias:
    """What being on the left is worth. `effect` is None if sides and systems are confounded.

    `left_share` is the left side's mean share. `most_one_sided` is the system whose share of
    comparisons on the left, `its_left_share`, is furthest from a half.
    """

    effect: Effect | None
    left_share: float
    most_one_sided: str
    its_left_share: float
    ratings: tuple[Point, ...]


@dataclass(frozen=True)
class Covariate:
    """What one `unit` more of it is worth. `effect` is None if it only varies between systems."""

    name: str
    unit: str
    effect: Effect | None


@dataclass(frozen=True)
class CovariateView:
    """`ratings` hold the covariates equal. They never replace the headline."""

    covariates: tuple[Covariate, ...]
    ratings: tuple[Point, ...]


@dataclass(frozen=True)
class TieModel:
    """Rao and Kupper (1967). Equal systems tie with chance `(theta - 1) / (theta + 1)`.

    `reversed` are the confirmed claims whose ratings change places under this model.
    """

    theta: float
    tie_share: float
    tie_chance_of_equals: float
    log_likelihood: float
    ratings: tuple[Point, ...]
    reversed: Claims


@dataclass(frozen=True)
class Concentration:
    """`effective_voters` is how many equally active voters would spread the votes as widely."""

    voters: int
    effective_voters: float
    heaviest_share: float
    heaviest_tenth_share: float
    voters_for_half: int


@dataclass(frozen=True)
class Reliability:
    """Krippendorff's alpha on the `pairs` of artifacts that several voters saw.

    `alpha` uses the distance between shares, and `nominal_alpha` only left, tie or right. Both
    are None if no vote differs from any other. `agreement` is how often two voters chose alike.
    """

    alpha: float | None
    nominal_alpha: float | None
    agreement: float
    pairs: int
    votes: int


@dataclass(frozen=True)
class Analysis:
    """A part is None or empty when the votes lack what it needs.

    `scope` is the scope given, and `options.scope` the one asked for. `start` and `end` are the
    ISO times of the first and last counted vote.
    """

    options: Options
    scope: Scope | None
    scope_sentence: str
    notes: tuple[str, ...]
    about: About
    columns: dict[str, str]
    tally: Tally
    start: str | None
    end: str | None
    ratings: tuple[SystemRating, ...]
    differences: tuple[Difference, ...]
    components: tuple[tuple[str, ...], ...]
    confirmed_claims: int
    robust_claims: int
    tasks: tuple[Slice, ...]
    families: tuple[Slice, ...]
    sensitivity: tuple[View, ...]
    tie_model: TieModel | None
    side_bias: SideBias | None
    concentration: Concentration | None
    reliability: Reliability | None
    covariates: CovariateView | None
