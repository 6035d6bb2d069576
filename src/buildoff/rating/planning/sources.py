"""Budgets, from a design's assumed noise or from the noise that real votes show."""

from dataclasses import replace

import numpy as np

from buildoff.rating.arrays import Floats, ratio
from buildoff.rating.clusters import Cells
from buildoff.rating.design import Design
from buildoff.rating.estimate import Estimate
from buildoff.rating.fit import sigmoid
from buildoff.rating.linear import contrasts
from buildoff.rating.noise import NEGLIGIBLE, RUN, TASK, VOTER, Groupings, Noise
from buildoff.rating.options import Scope
from buildoff.rating.planning.budget import Budget
from buildoff.rating.planning.records import Size
from buildoff.rating.quantiles import miss_per_pair
from buildoff.rating.scope import widest
from buildoff.rating.simulate import activity, tie_band

NAMES = {VOTER: "voters", RUN: "runs", TASK: "tasks"}


def design_scope(design: Design, asked: Scope) -> Scope:
    """The scope that votes of this design could support."""
    if asked is Scope.VOTERS or design.tasks > 1:
        return asked
    return Scope.RUNS if design.runs > 1 else Scope.VOTERS


def design_budget(design: Design, scope: Scope, level: float, power: float) -> Budget:
    """For a close field, with ballots dealt evenly at random."""
    d, active = design, activity(design.voters, design.voter_skew) ** 2
    slope, dispersion = _response(design)
    variances = {"votes": 4 * dispersion * (d.systems - 1) / d.votes}
    clusters = {}
    if d.voters > 1:
        variances["voters"] = 2 * (slope * d.voter_sd) ** 2 * float(active.sum())
        clusters["voters"] = float(active.sum() ** 2 / (active @ active))
    if scope is not Scope.VOTERS:
        variances["runs"] = 2 * (slope * d.run_sd) ** 2 / (d.tasks * d.runs)
    if scope is Scope.TASKS or (scope is Scope.RUNS and d.runs == 1):
        variances["tasks"] = 2 * (slope * d.task_sd) ** 2 / d.tasks
        clusters["tasks"] = d.tasks
    elif scope is Scope.RUNS:
        clusters["runs"] = d.tasks * (d.runs - 1) + 1
    size = Size(d.votes, d.voters, d.runs, d.tasks)
    return Budget(size, d.systems, variances, clusters, miss_per_pair(1 - level, d.systems), power)


def _response(design: Design) -> tuple[float, float]:
    """How far a rating moves with a shift in log-strength, and a vote's relative variance.

    Ties and the other noise both flatten the response, so it is averaged over that noise.
    """
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    spread = np.sqrt(2 * (design.task_sd**2 + design.run_sd**2 + design.voter_sd**2))
    wins = sigmoid(spread * nodes - tie_band(design.tie_share))
    slope, decisive = np.average([4 * wins * (1 - wins), 2 * wins], axis=1, weights=weights)
    return float(slope), float(decisive)


class Observed:
    """Splits each variance of an estimate among its sources, in the pooled model's proportions."""

    def __init__(self, found: Estimate, groups: Groupings, power: float) -> None:
        self.found, self.power = found, power
        linear, fresh = groups.linear, widest(groups, found.options.scope)[0]
        fixed = [TASK] if RUN in fresh and TASK not in fresh and groups.varies(TASK) else []
        noise = Noise.estimate(groups, [*fresh, *fixed])
        parts = {"votes": max(noise.dispersion, NEGLIGIBLE) * contrasts(linear.bread)}
        for source in fresh:
            shifts = noise.variances[source] * groups.sharing(source)
            parts[NAMES[source]] = contrasts(linear.covariance_of_shifts(shifts))
        scale = ratio(found.spread.variance, np.sum(list(parts.values()), axis=0))
        self.parts = {name: part * scale for name, part in parts.items()}
        self.clusters: dict[str, Floats] = {
            NAMES[source]: ratio(1, groups[source].concentration)
            for source in fresh
            if source != RUN or TASK not in fresh
        }
        self.size = _size(found, groups)

    def variances(self, one: int, other: int) -> dict[str, float]:
        return {name: float(part[one, other]) for name, part in self.parts.items()}

    def budget(self, one: int, other: int) -> Budget:
        found = self.found
        clusters = {name: float(min(n[one], n[other])) for name, n in self.clusters.items()}
        variances, miss = self.variances(one, other), found.miss_per_pair
        budget = Budget(self.size, found.votes.size, variances, clusters, miss, self.power)
        return replace(budget, df_factor=float(found.spread.df[one, other]) / budget.df)


def _size(found: Estimate, groups: Groupings) -> Size:
    votes, runs = found.votes, None
    if votes.artifacts:
        artifacts, tasks = groups[RUN], groups[TASK]
        assert isinstance(artifacts, Cells)
        assert isinstance(tasks, Cells)
        runs = round(len(artifacts.system) / len(tasks.system))
    counts = {name: len(labels.names) for name, labels in votes.labels.items()}
    return Size(round(votes.count.sum()), counts.get("voter"), runs, counts.get("task"))
