"""`plan_design` and `plan_votes`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Unpack

import numpy as np

from buildoff.errors import BadInput
from buildoff.rating.comparisons import Comparisons
from buildoff.rating.design import POWER, Design
from buildoff.rating.engine import open_votes
from buildoff.rating.estimate import Estimate, estimate
from buildoff.rating.fit import POINTS
from buildoff.rating.options import Options, number
from buildoff.rating.planning.advice import separation
from buildoff.rating.planning.budget import Budget, shares
from buildoff.rating.planning.records import Plan, Separation, SystemShares
from buildoff.rating.planning.sources import Observed, design_budget, design_scope
from buildoff.rating.reading import Layout, Source
from buildoff.rating.scope import Reach, reach
from buildoff.rating.threads import one_blas_thread

CLOSE_PAIRS = 5
MAX_GAP = 10_000


def plan_design(
    design: Design,
    *,
    gap: float | None = None,
    scope: str = Options.scope,
    level: float = Options.level,
    power: float = POWER,
) -> Plan:
    """The gap that a design could detect, and what it would take to detect `gap`."""
    options = Options.checked(scope=scope, level=level)
    given = design_scope(design, options.scope)
    notes = [
        f"Assumed, in log-strength: a spread of {design.task_sd:g} between tasks, "
        f"{design.run_sd:g} between runs and {design.voter_sd:g} between voters, with "
        f"{design.tie_share:.0%} ties and a close field. A pilot's votes would replace these."
    ]
    if given is not options.scope:
        notes.append(f"The scope is {given}, since one task cannot support the scope {scope}.")
    voters = "judged by new voters" if design.voters > 1 else "judged by the same voter only"
    budget = design_budget(design, given, options.level, number("power", power, 0.5, 0.999))
    return _plan(budget, reach(given, voters, notes), options.level, gap)


@one_blas_thread()
def plan_votes(
    votes: Source,
    *,
    between: Sequence[str] | None = None,
    gap: float | None = None,
    prior: float = Options.prior,
    scope: str = Options.scope,
    level: float = Options.level,
    power: float = POWER,
    **layout: Unpack[Layout],
) -> Plan:
    """Where the uncertainty in these votes comes from, and what would reduce it.

    It advises on the two systems in `between`, or else on the best unconfirmed neighbours.
    """
    options = Options.checked(prior=prior, scope=scope, level=level)
    power = number("power", power, 0.5, 0.999)
    source = open_votes(votes, layout)
    found, groups = estimate(Comparisons.of(source.table), options)
    known = np.isfinite(found.standard_errors)
    pairs = np.argwhere(np.triu(known, 1))
    if not len(pairs):
        raise BadInput(
            "These votes support no interval yet, so they say nothing of the noise. Collect more, "
            "or plan from a design: systems, tasks, runs and voters."
        )
    observed = Observed(found, groups, power)
    by_error = np.argsort(found.standard_errors[*pairs.T].round(10), kind="stable")
    typical = observed.budget(*pairs[by_error[len(pairs) // 2]])
    notes = [*source.notes, *found.notes]
    if "tasks" in observed.parts and "runs" not in observed.parts:
        notes.append("The share of tasks includes that of runs, until some task has two runs.")
    widths = POINTS * found.half_widths
    systems = [
        SystemShares(
            found.votes.systems[i], round(float(widths[i]), 1), shares(observed.variances(i, i))
        )
        for i in found.order
        if known[i, i]
    ]
    asked = [_named_pair(found, between)] if between else _close_pairs(found)
    given = Reach(found.reach.scope, found.reach.sentence, tuple(notes))
    separations = [_separation(observed, *pair) for pair in asked]
    return _plan(typical, given, options.level, gap, systems, separations)


def _plan(
    budget: Budget,
    given: Reach,
    level: float,
    gap: float | None,
    systems: Sequence[SystemShares] = (),
    separations: Sequence[Separation] = (),
) -> Plan:
    assert given.scope
    wanted = [] if gap is None else [separation(budget, number("gap", gap, 0, MAX_GAP))]
    return Plan(
        scope=given.scope,
        scope_sentence=given.sentence,
        level=level,
        power=budget.power,
        size=budget.size,
        shares=shares(budget.variances),
        margin=round(budget.margin, 1),
        detectable_gap=round(budget.detectable_gap, 1),
        gap_with_endless_votes=round(budget.gap_with_endless_votes, 1),
        doubled=tuple(budget.forecast(kind, 2) for kind in budget.kinds),
        systems=tuple(systems),
        separations=(*wanted, *separations),
        notes=given.notes,
    )


def _separation(observed: Observed, one: int, other: int) -> Separation:
    found, names = observed.found, observed.found.votes.systems
    gap = POINTS * float(found.theta[one] - found.theta[other])
    confirmed = bool(found.confirmed[one, other])
    return separation(observed.budget(one, other), gap, (names[one], names[other]), confirmed)


def _close_pairs(found: Estimate) -> list[tuple[int, int]]:
    open_pairs = np.isfinite(found.standard_errors) & ~found.confirmed
    return [pair for pair in pairwise(found.order.tolist()) if open_pairs[pair]][:CLOSE_PAIRS]


def _named_pair(found: Estimate, between: Sequence[str]) -> tuple[int, int]:
    names = found.votes.systems
    if isinstance(between, str) or len(between) != 2 or between[0] == between[1]:
        raise BadInput("between needs the names of two different systems.")
    for name in between:
        if name not in names:
            raise BadInput(f"between: these votes have no system {name!r}. Spell it as they do.")
    one, other = sorted(map(names.index, between), key=found.order.tolist().index)
    if np.isnan(found.standard_errors[one, other]):
        raise BadInput(
            f"Wins and losses do not yet connect {between[0]!r} and {between[1]!r} well enough "
            "for an interval. Collect votes between the two first."
        )
    return one, other
