"""Before a freeze: whether the gates can be met at all, and what the design could detect."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from buildoff.rating import Scope
from buildoff.rating.planning import Design, plan_design
from buildoff.rules.protocol import MAX_VOTES, Protocol
from buildoff.rules.stopping import look_levels

MAX_SLOTS = 20_000


@dataclass(frozen=True)
class Outlook:
    """Gaps are in rating points, for a close field with the usual noise."""

    runs: int
    votes: int
    voters: int
    votes_per_voter: int
    power: float
    detectable_gap: float
    gap_with_endless_votes: float
    gaps_at_looks: list[float]


def outlook(protocol: Protocol) -> Outlook:
    voters, votes = protocol.voters.expected, protocol.planned_votes
    looks = zip(protocol.stopping.sizes, look_levels(protocol), strict=True)
    plans = [
        plan_design(
            Design(len(protocol.pool), _effective_tasks(protocol), protocol.runs, voters, size),
            scope=protocol.intervals.scope,
            level=level,
        )
        for size, level in list(looks) or [(votes, protocol.intervals.level)]
    ]
    return Outlook(
        runs=protocol.slots,
        votes=votes,
        voters=voters,
        votes_per_voter=math.ceil(votes / voters),
        power=plans[-1].power,
        detectable_gap=plans[-1].detectable_gap,
        gap_with_endless_votes=plans[-1].gap_with_endless_votes,
        gaps_at_looks=[plan.detectable_gap for plan in plans],
    )


def _effective_tasks(protocol: Protocol) -> int:
    """Unequal weights leave as much task noise as fewer equal tasks would."""
    weights = [task.weight for task in protocol.tasks]
    even = round(sum(weights) ** 2 / sum(weight**2 for weight in weights))
    return max(even, min(2, len(weights)))


def obstacles(protocol: Protocol) -> Iterator[str]:
    for what, names in (("system", protocol.systems), ("task", [t.id for t in protocol.tasks])):
        yield from (f'the {what} "{n}" is there twice' for n, k in Counter(names).items() if k > 1)
    for id_ in _repeated_briefs(protocol):
        yield f'the task "{id_}" has the same brief as another'
    scope, one_task = protocol.intervals.scope, len(protocol.tasks) == 1
    if one_task and (scope is Scope.TASKS or (scope is Scope.RUNS and protocol.runs == 1)):
        yield f"the scope {scope} needs more than one task"
    yield from (problem for holds, problem in _limits(protocol) if not holds)


def _repeated_briefs(protocol: Protocol) -> list[str]:
    last = {task.prompt: task.id for task in protocol.tasks}
    return [task.id for task in protocol.tasks if last[task.prompt] != task.id]


def _limits(protocol: Protocol) -> Iterator[tuple[bool, str]]:
    gates, voters, votes = protocol.gates, protocol.voters, protocol.planned_votes
    size, tasks = len(protocol.pool), protocol.tasks
    matchups = math.comb(size, 2) * len(tasks) * protocol.runs**2
    yield (
        protocol.slots <= MAX_SLOTS,
        f"{protocol.slots:,} runs are past the limit of {MAX_SLOTS:,}",
    )
    yield votes <= MAX_VOTES, f"{votes:,} votes are past the limit of {MAX_VOTES:,}"
    yield (
        votes <= voters.expected * voters.cap,
        f"{voters.expected} voters with a cap of {voters.cap} cannot cast {votes:,} votes",
    )
    yield (
        voters.cap + voters.checks <= matchups,
        f"voters.cap and the checks come to more than the {matchups:,} pairs of artifacts",
    )
    answers = max((len(stratum.answers) for stratum in voters.strata), default=1)
    most = {
        "comparisons": 2 * votes // size,
        "tasks": len(tasks),
        "families": len({task.family for task in tasks}),
        "runs": protocol.runs,
        "voters": voters.expected,
        "stratum_voters": voters.expected // answers,
    }
    for name, limit in most.items():
        yield getattr(gates, name) <= limit, f"gates.{name} can be {limit:,} at most"
    weights = [task.weight for task in tasks]
    least = {"task_share": max(weights) / sum(weights), "voter_share": min(voters.cap / votes, 1)}
    for name, share in least.items():
        needed = math.ceil(share * 100 - 1e-9) / 100
        yield getattr(gates, name) >= share, f"gates.{name} must be at least {needed:g}"
