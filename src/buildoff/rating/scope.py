"""What the intervals can be about, given the columns and the votes, said in plain words."""

from dataclasses import dataclass

from buildoff.rating.noise import NEGLIGIBLE, RUN, TASK, VOTER, Groupings, Shared
from buildoff.rating.options import Scope

MEANINGS = {
    Scope.TASKS: "each system on new tasks like these, with new runs",
    Scope.RUNS: "each system on these same tasks, with new runs",
    Scope.VOTERS: "these very artifacts",
}


@dataclass(frozen=True)
class Reach:
    """The scope that intervals have, and what had to be assumed. No intervals, no scope."""

    scope: Scope | None
    sentence: str
    notes: tuple[str, ...] = ()


def reach(scope: Scope, voters: str, notes: list[str]) -> Reach:
    return Reach(scope, f"The intervals are about {MEANINGS[scope]}, {voters}.", tuple(notes))


def widest(groups: Groupings, asked: Scope) -> tuple[list[Shared], Reach]:
    """The sources of noise to allow for: those of `asked`, as far as the votes show them."""
    fresh, scope, notes = _artifact_sources(groups, asked)
    if scope is not asked:
        notes.append(f"The scope is {scope}, since these votes cannot support the scope {asked}.")
    if groups.varies(VOTER):
        return [*fresh, VOTER], reach(scope, "judged by new voters", notes)
    if "voter" not in groups.linear.votes.labels:
        notes.append("With no voter column, each vote is taken to come from a different voter.")
        return fresh, reach(scope, "judged by new voters", notes)
    notes.append("No system has two voters, so nothing is known of how voters differ.")
    return fresh, reach(scope, "judged by the same voter only", notes)


def _artifact_sources(groups: Groupings, asked: Scope) -> tuple[list[Shared], Scope, list[str]]:
    if asked is Scope.VOTERS:
        return [], asked, []
    runs = [RUN] if groups.varies(RUN) else []
    if groups.varies(TASK):
        if asked is Scope.TASKS:
            return [TASK, *runs], asked, _borrowed(groups)
        if runs:
            return runs, asked, []
        cause = "one run a task" if groups.linear.votes.artifacts else "no artifact columns"
        note = f"With {cause}, runs cannot be told from tasks, so the intervals allow for both."
        return [TASK], asked, [note]
    notes = [
        "No system has two tasks, so nothing is known of how tasks differ."
        if "task" in groups.linear.votes.labels
        else "With no task column, votes that share a task cannot be allowed for. The intervals "
        "hold for new tasks too only if every vote was on a task of its own."
    ]
    return runs, Scope.RUNS if runs else Scope.VOTERS, notes


def _borrowed(groups: Groupings) -> list[str]:
    alone = int((groups[TASK].concentration > 1 - NEGLIGIBLE).sum())
    who = "One system has" if alone == 1 else f"{alone:,} systems have"
    note = f"{who} only one task, and so the other systems' spread between tasks is assumed."
    return [note] if alone else []
