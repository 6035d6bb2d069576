"""Which confirmed claims hang on one task, the prior, a stretch of time or a few voters."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from buildoff.errors import BadInput
from buildoff.rating.analysis.listing import affordable, claims, reversals
from buildoff.rating.analysis.records import View
from buildoff.rating.arrays import Codes, Floats, Mask, ratio, total
from buildoff.rating.clusters import Cells
from buildoff.rating.comparisons import Comparisons
from buildoff.rating.estimate import Estimate, estimate, workable
from buildoff.rating.fit import POINTS
from buildoff.rating.methods import RESAMPLED
from buildoff.rating.noise import TASK, Groupings
from buildoff.rating.options import Options
from buildoff.rating.result import shown

LeftOut = pl.Expr | pl.Series | Sequence[bool] | Mask

PRIOR_FACTORS = (0.1, 10)
TIME_SHARE = 0.25
HEAVY_VOTERS = 0.05
REFIT_WORK = 6e6
LEAST_REFITS = 3
MAX_TASK_VIEWS = 1000
MAX_PAIRS_COMPARED = 4e7


class Sensitivity:
    """Makes views of one estimate. `robust` keeps the claims that every view so far confirms."""

    def __init__(self, found: Estimate, table: pl.DataFrame) -> None:
        self.found, self.votes, self.table = found, found.votes, table
        self.counted = table["share"].is_not_null().to_numpy()
        self.robust = found.confirmed.copy()
        self.notes: list[str] = []

    def standard(self, groups: Groupings) -> list[View]:
        if not len(self.votes):
            return []
        return [*self._tasks(groups), *self._priors(), *self._times(), *self._voters()]

    def without_marked(self, name: str, marks: LeftOut) -> View:
        if isinstance(marks, pl.Expr):
            marks = self.table.with_columns(marked=marks)["marked"]
        marked = np.asarray(marks)
        if marked.shape != self.counted.shape or (marked.size and marked.dtype != bool):
            raise BadInput(
                f"leave_out {name!r} needs true or false for each of the {len(self.counted):,} "
                "rows of the vote table."
            )
        return self._without("custom", name, marked.astype(bool)[self.counted])

    def refit(
        self, kind: str, name: str, votes: Comparisons, options: Options | None = None
    ) -> View:
        other = estimate(votes, workable(votes, options or self.found.options))[0]
        codes = {system: code for code, system in enumerate(votes.systems)}
        # A system that the view lacks gets the code of the blank row and column added here.
        theirs = np.array([codes.get(name, votes.size) for name in self.votes.systems], dtype=int)
        theta = np.append(np.where(votes.games.any(axis=1), other.theta, np.nan), np.nan)[theirs]
        confirmed = np.pad(other.confirmed, (0, 1))[np.ix_(theirs, theirs)]
        left_out = max(self.votes.count.sum() - votes.count.sum(), 0)
        return self._view(kind, name, left_out, theta, confirmed, refitted=True)

    def _without(self, kind: str, name: str, dropped: Mask) -> View:
        return self.refit(kind, name, self.votes.only(~dropped))

    def _view(
        self, kind: str, name: str, left_out: float, theta: Floats, confirmed: Mask, refitted: bool
    ) -> View:
        found = self.found
        self.robust &= confirmed
        rated = np.flatnonzero(np.isfinite(theta - found.theta) & self.votes.games.any(axis=1))
        moved = (theta - found.theta)[rated]
        shifts = POINTS * np.abs(moved - moved.mean()).round(9) if len(rated) else np.zeros(0)
        return View(
            kind=kind,
            name=name,
            votes_left_out=round(left_out),
            largest_shift=shown(shifts.max(initial=0)),
            most_shifted=self.votes.systems[rated[shifts.argmax()]] if shifts.any() else None,
            lost=claims(found, found.confirmed & ~confirmed),
            reversed=reversals(found, theta),
            gained=claims(found, confirmed & ~found.confirmed),
            refitted=refitted,
        )

    def _tasks(self, groups: Groupings) -> Iterator[View]:
        """Most influential first. Past a budget, one Newton step stands in for a full refit."""
        tasks = self.votes.labels.get("task")
        if tasks is None or len(tasks.names) < 2:
            return
        cells = groups[TASK]
        assert isinstance(cells, Cells)
        pull = ratio(cells.residual, np.maximum(1 - cells.share, 0.01))
        moves = pull / groups.linear.information[cells.system]
        influence = total(cells.cluster, moves**2, len(tasks.names))
        sizes = total(tasks.codes, self.votes.count, len(tasks.names))
        refits, limit = self._task_budget(len(sizes))
        for place, task in enumerate(np.argsort(-influence.round(12), kind="stable")[:limit]):
            name = f"Without the task {tasks.names[int(task)]}"
            if place < refits:
                yield self._without("task", name, tasks.codes == task)
                continue
            own = slice(*np.searchsorted(cells.cluster, [task, task + 1]))
            theta = self.found.theta - pull[own] @ groups.linear.bread[cells.system[own]]
            confirmed = theta[:, None] - theta > self.found.joint_margins
            yield self._view("task", name, sizes[task], theta, confirmed, refitted=False)

    def _task_budget(self, tasks: int) -> tuple[int, int]:
        """How many tasks are refitted, and how many get a view at all."""
        work = REFIT_WORK / (10 if self.found.options.method in RESAMPLED else 1)
        refits = max(affordable(work, len(self.votes), self.votes.size), LEAST_REFITS)
        limit = max(min(MAX_TASK_VIEWS, int(MAX_PAIRS_COMPARED / self.votes.size**2)), refits)
        if tasks > limit:
            self.notes.append(f"Of {tasks:,} tasks, only the {limit:,} most influential are tried.")
        if tasks > refits:
            self.notes.append(
                f"The {refits:,} most influential tasks are each left out by a full refit. For "
                "the others the ratings move by one Newton step, and the margins stay as they are."
            )
        return refits, limit

    def _priors(self) -> Iterator[View]:
        options = self.found.options
        for factor in PRIOR_FACTORS:
            prior = (options.prior or Options.prior) * factor
            name = f"With a prior of {prior:g}"
            yield self.refit("prior", name, self.votes, replace(options, prior=prior))

    def _times(self) -> Iterator[View]:
        if "time" not in self.table:
            return
        times = self.table["time"].to_physical().to_numpy()[self.counted]
        for name, signed in (("earliest", times), ("latest", -times)):
            cut = np.quantile(signed, TIME_SHARE, weights=self.votes.count, method="inverted_cdf")
            # Votes cast at one moment stay together, as where only dates are known.
            dropped = signed <= cut if cut < signed.max() else signed < cut
            if dropped.any():
                share = self.votes.count[dropped].sum() / self.votes.count.sum()
                yield self._without("time", f"Without the {name} {share:.0%} of votes", dropped)

    def _voters(self) -> Iterator[View]:
        voters = self.votes.codes("voter")
        if voters is None or not voters.any():
            return
        heaviest: Codes = np.argsort(-np.bincount(voters, self.votes.count), kind="stable")
        for count in sorted({1, math.ceil(HEAVY_VOTERS * len(heaviest))}):
            who = "the heaviest voter" if count == 1 else f"the {count:,} heaviest voters"
            yield self._without("voters", f"Without {who}", np.isin(voters, heaviest[:count]))
