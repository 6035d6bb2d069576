"""The publication gates. No figure here tells which system is ahead."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from buildoff.rating import Analysis, Ratings
from buildoff.rating.analysis.terms import side_bias
from buildoff.rules.collection import Collection
from buildoff.rules.contract import lock
from buildoff.rules.protocol import Protocol
from buildoff.rules.vote_tables import IS_COUNTED, stratum_column

Bound = Literal["at least", "at most"]

# Each check's gate, its bound, and what it measures.
CHECKS: dict[str, tuple[str, Bound, str]] = {
    "mismatched": ("isolation", "at most", "votes across locks, or on a named artifact"),
    "side_imbalance": ("side balance", "at most", "furthest that a system's sides are from even"),
    "side_advantage": ("side audit", "at most", "rating points that one side is worth"),
    "groups": ("connected graph", "at most", "groups that wins and losses leave apart"),
    "comparisons": ("connected graph", "at least", "comparisons of the least compared system"),
    "tasks": ("task breadth", "at least", "tasks voted on, for every system"),
    "families": ("task breadth", "at least", "families voted on, for every system"),
    "task_share": ("task breadth", "at most", "largest share of the votes on one task"),
    "replicated_share": ("independent runs", "at least", "share of tasks with enough runs"),
    "voters": ("voters", "at least", "voters with a counted vote"),
    "voter_share": ("voters", "at most", "largest share of the votes from one voter"),
    "stratum_voters": ("voters", "at least", "voters in the smallest stratum"),
    "unbounded": ("rank inference", "at most", "pairs with no joint interval in the scope"),
    "reversals": ("sensitivity", "at most", "most confirmed orders that one change reverses"),
}
_FIXED = {"mismatched": 0, "groups": 1, "unbounded": 0}


@dataclass(frozen=True)
class Check:
    """`value` is None where it cannot be measured, and the check is then unmet."""

    id: str
    gate: str
    measure: str
    value: float | None
    bound: Bound
    limit: float
    met: bool


def check(protocol: Protocol, name: str, value: float | None) -> Check:
    gate, bound, measure = CHECKS[name]
    limit = _FIXED[name] if name in _FIXED else getattr(protocol.gates, name)
    value = None if value is None else round(value, 6)
    met = value is not None and (value >= limit if bound == "at least" else value <= limit)
    return Check(name, gate, measure, value, bound, limit, met)


def unmet_gates(checks: list[Check]) -> list[str]:
    return list(dict.fromkeys(one.gate for one in checks if not one.met))


def collection_checks(collection: Collection, table: pl.DataFrame, rated: Ratings) -> list[Check]:
    """Every check but the sensitivity gate's. `rated` is the rating of `table`."""
    protocol, counted = collection.protocol, table.filter(IS_COUNTED)
    audit = side_bias(rated.estimate)
    values = {
        "mismatched": _mismatched(collection, set(counted["ballot"])),
        "side_advantage": abs(audit.effect.points) if audit and audit.effect else None,
        "groups": len(rated.components) + len(protocol.pool) - len(rated.table),
        "task_share": _largest_share(counted["task"]),
        "replicated_share": _replicated_share(collection, _voted_runs(counted)),
        "voters": counted["voter"].n_unique(),
        "voter_share": _largest_share(counted["voter"]),
        "unbounded": _unbounded(protocol, rated),
        **dict(_by_system(protocol, counted)),
    }
    if protocol.voters.strata:
        values["stratum_voters"] = min(stratum_sizes(protocol, counted).values())
    return [check(protocol, name, values[name]) for name in CHECKS if name in values]


def artifact_checks(collection: Collection) -> list[Check]:
    """The best that any votes could make of the checks that the artifacts set a limit to."""
    protocol, runs = collection.protocol, collection.usable_runs
    family = {task.id: task.family for task in protocol.tasks}
    made = {(run.system, run.task) for run in runs}
    # An artifact is dealt only against another system's.
    makers = Counter(task for _, task in made)
    dealt = {(system, task) for system, task in made if makers[task] > 1}
    tasks = Counter(system for system, _ in dealt)
    families = Counter(system for system, _ in {(system, family[task]) for system, task in dealt})
    values = {
        "tasks": min(tasks[system] for system in protocol.systems),
        "families": min(families[system] for system in protocol.systems),
        "replicated_share": _replicated_share(
            collection, {run.id for run in runs if makers[run.task] > 1}
        ),
    }
    return [check(protocol, name, value) for name, value in values.items()]


def sensitivity_check(protocol: Protocol, analysis: Analysis) -> Check:
    reversals = [view.reversed.count for view in analysis.sensitivity]
    return check(protocol, "reversals", max(reversals, default=None))


def _mismatched(collection: Collection, counted: set[str]) -> int:
    protocol, run = collection.protocol, collection.run
    locks = {t.id: lock(t.id, t.prompt, protocol.track, protocol.contract) for t in protocol.tasks}
    sound = {one.id for one in collection.usable_runs if one.lock == locks[one.task]}
    return sum(
        vote.named
        or not {vote.left, vote.right} <= sound
        or run[vote.left].task != run[vote.right].task
        for vote in collection.votes
        if vote.ballot in counted
    )


def _by_system(protocol: Protocol, counted: pl.DataFrame) -> Iterator[tuple[str, float | None]]:
    """The worst figure of any system in the pool, voted on or not."""
    sides = pl.concat(
        counted.select("task", "family", system=side, on_left=side == "left")
        for side in ("left", "right")
    )
    found = sides.group_by("system").agg(
        comparisons=pl.len(),
        tasks=pl.col("task").n_unique(),
        families=pl.col("family").n_unique(),
        side_imbalance=(pl.col("on_left").mean() - 0.5).abs(),
    )
    yield "side_imbalance", max(found["side_imbalance"], default=None)
    for name in ("comparisons", "tasks", "families"):
        yield name, min(found[name]) if len(found) == len(protocol.pool) else 0


def _largest_share(column: pl.Series) -> float | None:
    return max(column.unique_counts()) / len(column) if len(column) else None


def _voted_runs(counted: pl.DataFrame) -> set[str]:
    return {*counted["left_artifact"].unique(), *counted["right_artifact"].unique()}


def _replicated_share(collection: Collection, among: set[str]) -> float:
    """For the system that has least: its share of tasks with enough separately seeded runs."""
    protocol = collection.protocol
    seeds: dict[tuple[str, str], set[int]] = defaultdict(set)
    for run in collection.usable_runs:
        if run.id in among:
            seeds[run.system, run.task].add(run.seed)
    enough = Counter(cell[0] for cell, own in seeds.items() if len(own) >= protocol.gates.runs)
    return min(enough[system] for system in protocol.systems) / len(protocol.tasks)


def stratum_sizes(protocol: Protocol, counted: pl.DataFrame) -> dict[tuple[str, str], int]:
    """Voters by stratum and answer."""
    voters = counted.unique("voter")
    return {
        (stratum.id, answer): int((voters[stratum_column(stratum.id)] == answer).sum())
        for stratum in protocol.voters.strata
        for answer in stratum.answers
    }


def _unbounded(protocol: Protocol, rated: Ratings) -> int:
    size, bounded = len(protocol.pool), 0
    if rated.scope is protocol.intervals.scope:
        bounded = int(np.triu(np.isfinite(rated.estimate.joint_margins), 1).sum())
    return size * (size - 1) // 2 - bounded
