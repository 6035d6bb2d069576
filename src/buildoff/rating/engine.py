"""`rate`: a vote table in, ratings out."""

from typing import Unpack

import polars as pl

from buildoff.rating.comparisons import Comparisons
from buildoff.rating.estimate import estimate
from buildoff.rating.options import Options
from buildoff.rating.reading import Layout, Source, Votes, read_votes
from buildoff.rating.result import Ratings

NO_VOTES = pl.Schema({"left": str, "right": str, "share": float, "both_broken": bool, "count": int})


def rate(
    votes: Source,
    *,
    prior: float = Options.prior,
    scope: str = Options.scope,
    method: str = Options.method,
    level: float = Options.level,
    seed: int = Options.seed,
    resamples: int = Options.resamples,
    **layout: Unpack[Layout],
) -> Ratings:
    """Rates the systems in a vote file or frame, with intervals and rank sets at `level`.

    `prior` is the number of games against the virtual opponent. `scope` is what would be fresh
    on a repeat: `tasks`, `runs` or `voters`. A `method` other than the default has a scope of
    its own. The other keywords say how to read a table whose layout is not recognised.
    """
    options = Options.checked(prior, scope, method, level, seed, resamples)
    source = open_votes(votes, layout)
    return Ratings.of(source, estimate(Comparisons.of(source.table), options)[0])


def open_votes(votes: Source, layout: Layout) -> Votes:
    """A file with no votes is a mistake, but a frame with none is how every board starts."""
    if isinstance(votes, pl.DataFrame) and votes.is_empty():
        return Votes(pl.DataFrame(schema=NO_VOTES))
    return read_votes(votes, **layout)
