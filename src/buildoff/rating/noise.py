"""Variance components: how much of the residual noise belongs to tasks, runs and voters.

Each source is a random shift in a system's log-strength, shared by the votes of one cell: the
system on a task, one artifact, or the system before one voter. Their variances are found by
matching each grouping's sum of squared cell residuals to its expectation, allowing for the
fitted ratings (a moment estimator in the manner of Henderson 1953).

A grouping is named by the set of what its votes share. An artifact belongs to one task.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from buildoff.rating.arrays import Floats, paired, ratio
from buildoff.rating.clusters import Cells, Grouping, SingleVotes
from buildoff.rating.linear import Linear

Shared = frozenset[str]
TASK: Shared = frozenset({"task"})
RUN: Shared = frozenset({"task", "run"})
VOTER: Shared = frozenset({"voter"})
VOTE: Shared = frozenset({"task", "run", "voter", "vote"})
NEGLIGIBLE = 1e-9


class Groupings:
    """Each grouping of one fit's votes, computed when first asked for."""

    def __init__(self, linear: Linear) -> None:
        self.linear = linear
        self._found: dict[Shared, Grouping] = {}

    def __getitem__(self, shared: Shared) -> Grouping:
        if shared not in self._found:
            self._found[shared] = self._group(shared)
        return self._found[shared]

    def _group(self, shared: Shared) -> Grouping:
        if shared == VOTE:
            return SingleVotes(self.linear)
        votes = self.linear.votes
        task, voter = votes.codes("task"), votes.codes("voter")
        if "run" in shared and votes.artifacts:
            sides = list(votes.artifacts)
        else:
            sides = [task] if "task" in shared and task is not None else []
        if "voter" in shared and voter is not None:
            sides = [paired(voter, side) for side in sides] or [voter]
        return Cells.of(self.linear, *(sides or [np.zeros(len(votes), dtype=np.int64)]))

    def varies(self, source: Shared) -> bool:
        """Whether some system has two tasks, two runs on one task, or two voters."""
        votes = self.linear.votes
        if source == RUN:
            return votes.artifacts is not None and bool(self.spare_runs.any())
        if source != VOTE and not source <= votes.labels.keys():
            return False
        concentration = self[source].concentration
        return bool(((concentration > 0) & (concentration < 1 - NEGLIGIBLE)).any())

    @cached_property
    def spare_runs(self) -> Floats:
        """Each system's effective number of runs beyond one on each task."""
        runs, tasks = self[RUN].concentration, self[TASK].concentration
        gap = np.where(tasks - runs > NEGLIGIBLE * tasks, tasks - runs, 0)
        return ratio(gap, runs * tasks)

    def sharing(self, source: Shared) -> Floats:
        """For each system, the chance that two of its votes are distinct and in one cell."""
        return self[source].concentration - self[VOTE].concentration

    def sharing_seen(self, grouping: Shared, source: Shared) -> Floats:
        """What is left of `sharing(source)` in a grouping's squares once ratings are fitted."""
        own = self[grouping].concentration
        if grouping == source != VOTE:
            seen = own - 2 * self[grouping].moments[1] + own**2
        else:
            seen = self[grouping | source].concentration - own * self[source].concentration
        return seen - self[VOTE].concentration * (1 - own)


@dataclass(frozen=True)
class Noise:
    """`dispersion` is a vote's variance over `p * (1 - p)`; `variances` are in log-strength."""

    groups: Groupings
    dispersion: float
    variances: dict[Shared, float]

    @classmethod
    def estimate(cls, groups: Groupings, sources: list[Shared]) -> "Noise":
        terms = [VOTE, *sources]
        scale = ratio(1, groups.linear.information)
        matrix = np.array([[scale @ expected_squares(groups, g, s) for s in terms] for g in terms])
        observed = np.array([scale @ groups[g].squares for g in terms])
        dispersion, *variances = _solve_non_negative(matrix, observed).tolist()
        return cls(groups, dispersion, dict(zip(sources, variances, strict=True)))

    def shifts(self) -> Floats:
        """The variance that shared cells add to each system's log-strength."""
        parts = (value * self.groups.sharing(source) for source, value in self.variances.items())
        return sum(parts, np.zeros(self.groups.linear.votes.size))

    def shifts_seen(self, grouping: Shared) -> Floats:
        seen = self.groups.sharing_seen
        parts = (value * seen(grouping, source) for source, value in self.variances.items())
        return sum(parts, np.zeros(self.groups.linear.votes.size))

    def surplus(self, grouping: Shared) -> Floats:
        """Each system's sum of squares less what the pooled components lead one to expect."""
        terms = {VOTE: self.dispersion, **self.variances}
        parts = (value * expected_squares(self.groups, grouping, s) for s, value in terms.items())
        return self.groups[grouping].squares - sum(parts)


def expected_squares(groups: Groupings, grouping: Shared, source: Shared) -> Floats:
    """Each system's expected sum of squared cell residuals, for a unit variance of one source."""
    linear = groups.linear
    if source == VOTE:
        return linear.information * (1 - groups[grouping].concentration)
    own = groups.sharing_seen(grouping, source)
    # A system's residuals hold its opponents' shifts too, but not their artifacts in one piece.
    opponents = own
    if grouping == source == RUN:
        runs = ratio(groups[RUN].concentration, groups[TASK].concentration)
        opponents = groups.sharing(RUN) * (runs - groups[RUN].concentration)
    result: Floats = linear.information**2 * own + linear.pair_weights**2 @ opponents
    return result


def _solve_non_negative(matrix: Floats, observed: Floats) -> Floats:
    """Solves the moment equations, dropping any source whose variance would be negative."""
    solution = np.zeros(len(observed))
    # A source with one vote in each cell is part of the noise of single votes.
    kept = matrix.diagonal() > NEGLIGIBLE * matrix[0, 0]
    while kept.any():
        scale = matrix.diagonal()[kept]
        found = np.linalg.lstsq(matrix[np.ix_(kept, kept)] / scale, observed[kept], rcond=1e-8)[0]
        if found.min() >= 0:
            solution[kept] = found / scale
            break
        kept[np.flatnonzero(kept)[found.argmin()]] = False
    return solution
