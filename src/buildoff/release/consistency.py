"""Whether a release's records could have come from its protocol."""

from collections import Counter
from collections.abc import Iterator

from buildoff.release import layout
from buildoff.release.folder import Difference
from buildoff.release.layout import Facts
from buildoff.rules.assignment import is_assigned
from buildoff.rules.collection import Collection, Vote
from buildoff.rules.protocol import Frozen
from buildoff.rules.rounds import POINTS, PRIMARY, winner

_SHARES = {"left": 1.0, "right": 0.0, "tie": 0.5, "skip": None, "both_broken": None}


def vote_name(number: int, ballot: object) -> str:
    return f"vote {number} (ballot {ballot})"


def unknown_references(collection: Collection) -> Iterator[Difference]:
    """Nothing can be rated while there is one."""
    protocol, run = collection.protocol, collection.run
    systems, tasks = set(protocol.systems), {task.id for task in protocol.tasks}
    voters = {voter.id for voter in collection.voters}
    for one in collection.runs:
        if one.system not in systems or one.task not in tasks:
            yield Difference(layout.RUNS, f"the run {one.id} is of no frozen system and task")
    for number, vote in enumerate(collection.votes, 1):
        name = vote_name(number, vote.ballot)
        if vote.voter not in voters or vote.left not in run or vote.right not in run:
            yield Difference(layout.VOTES, f"{name} names a voter or a run that has no record")
        elif run[vote.left].system == run[vote.right].system:
            yield Difference(layout.VOTES, f"{name} sets a system against itself")


def broken_rules(frozen: Frozen, facts: Facts, collection: Collection) -> Iterator[Difference]:
    protocol = frozen.protocol
    for (system, task), count in Counter((r.system, r.task) for r in collection.runs).items():
        if count > protocol.runs:
            what = f"{system} has {count} runs of {task}, and {protocol.runs} slots"
            yield Difference(layout.RUNS, what)
    for one in collection.runs if protocol.factors else ():
        if not is_assigned(frozen, one.system, one.task, one.seed):
            yield Difference(layout.RUNS, f"the run {one.id} is not one that the salt assigns")
    ids = [(layout.RUNS, one.id) for one in collection.runs]
    ids += [(layout.VOTERS, one.id) for one in collection.voters]
    for (file, id_), count in Counter(ids).items():
        if count > 1:
            yield Difference(file, f"{id_} is there {count} times")
    yield from _impossible_votes(frozen, facts, collection)


def _impossible_votes(frozen: Frozen, facts: Facts, collection: Collection) -> Iterator[Difference]:
    run = collection.run
    seen: set[object] = set()
    for number, vote in enumerate(collection.votes, 1):
        keys = {vote.ballot, (vote.voter, frozenset([vote.left, vote.right]))}
        faults = {
            "is simulated, and can never be released": vote.simulated,
            "repeats a ballot, or its voter's vote on the same pair": bool(keys & seen),
            "compares runs of different tasks": run[vote.left].task != run[vote.right].task,
            "has a share that is not its choice's": not _share_fits(vote),
            "was not cast between the freeze and the release": not (
                frozen.frozen_at <= vote.cast_at <= facts.released_at
            ),
        }
        seen |= keys
        for fault in filter(faults.get, faults):
            yield Difference(layout.VOTES, f"{vote_name(number, vote.ballot)} {fault}")


def _share_fits(vote: Vote) -> bool:
    sliders = vote.detail.get("sliders")
    if vote.share is None or not isinstance(sliders, dict):
        return _SHARES.get(vote.choice, ...) == vote.share
    points = sliders.get(PRIMARY)
    scored = isinstance(points, int | float) and (winner(points), points / POINTS)
    return scored == (vote.choice, vote.share)
