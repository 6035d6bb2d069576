"""`analyse`: the ratings, with every check on them."""

from collections.abc import Mapping
from typing import Unpack

import numpy as np
import polars as pl

from buildoff.rating.analysis.records import Analysis, Difference, SystemRating
from buildoff.rating.analysis.sensitivity import LeftOut, Sensitivity
from buildoff.rating.analysis.slices import slices
from buildoff.rating.analysis.terms import covariate_view, side_bias, tie_model
from buildoff.rating.analysis.voters import concentration, reliability
from buildoff.rating.arrays import Mask
from buildoff.rating.comparisons import Comparisons
from buildoff.rating.engine import open_votes
from buildoff.rating.estimate import estimate
from buildoff.rating.options import Options
from buildoff.rating.reading import Layout, Source
from buildoff.rating.result import Ratings
from buildoff.rating.threads import one_blas_thread

MAX_PAIRED_SYSTEMS = 200


@one_blas_thread()
def analyse(
    votes: Source,
    *,
    prior: float = Options.prior,
    scope: str = Options.scope,
    method: str = Options.method,
    level: float = Options.level,
    seed: int = Options.seed,
    resamples: int = Options.resamples,
    leave_out: Mapping[str, LeftOut] | None = None,
    alternatives: Mapping[str, Source] | None = None,
    **layout: Unpack[Layout],
) -> Analysis:
    """Takes the keywords of `rate`, and two that add sensitivity views under the given names.

    `leave_out` marks the votes that a view drops, by a Polars expression on the vote table or by
    one Boolean for each row. `alternatives` gives a view a whole vote table of its own.
    """
    options = Options.checked(prior, scope, method, level, seed, resamples)
    source = open_votes(votes, layout)
    found, groups = estimate(Comparisons.of(source.table), options)
    result = Ratings.of(source, found)
    counted = source.table.filter(pl.col("share").is_not_null())
    checks = Sensitivity(found, source.table)
    custom = [checks.without_marked(name, marks) for name, marks in (leave_out or {}).items()]
    for name, other in (alternatives or {}).items():
        custom.append(checks.refit("custom", name, Comparisons.of(open_votes(other, layout).table)))
    views = (*checks.standard(groups), *custom)
    del groups
    (tasks, task_notes), (families, family_notes) = slices(found, "task"), slices(found, "family")
    notes = [*result.notes, *checks.notes, *task_notes, *family_notes]
    if found.votes.size > MAX_PAIRED_SYSTEMS:
        notes.append(f"Differences are listed among the best {MAX_PAIRED_SYSTEMS} systems only.")
    times = counted["time"] if "time" in counted and counted.height else None
    return Analysis(
        options=options,
        scope=result.scope,
        scope_sentence=result.scope_sentence,
        notes=tuple(notes),
        about=source.about,
        columns=dict(source.columns),
        tally=result.tally,
        start=None if times is None else times.bottom_k(1).item().isoformat(),
        end=None if times is None else times.top_k(1).item().isoformat(),
        ratings=tuple(SystemRating(**row) for row in result.table.iter_rows(named=True)),
        differences=_differences(result, checks.robust),
        components=result.components,
        confirmed_claims=int(found.confirmed.sum()),
        robust_claims=int(checks.robust.sum()),
        tasks=tasks,
        families=families,
        sensitivity=views,
        tie_model=tie_model(found),
        side_bias=side_bias(found) if source.sided else None,
        concentration=concentration(found.votes),
        reliability=reliability(found.votes),
        covariates=covariate_view(found, counted, source.covariates),
    )


def _differences(result: Ratings, robust: Mask) -> tuple[Difference, ...]:
    order = result.estimate.order[:MAX_PAIRED_SYSTEMS]
    holds = robust[np.ix_(order, order)][np.triu_indices(len(order), 1)]
    table = result.differences(MAX_PAIRED_SYSTEMS).with_columns(robust=holds)
    return tuple(Difference(**row) for row in table.iter_rows(named=True))
