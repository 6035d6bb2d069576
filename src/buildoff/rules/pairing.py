"""Which two artifacts of a pair of systems to show next, and on which sides."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from random import Random

Holdings = Mapping[str, Sequence[int]]
"""One system's artifacts, by lock."""


def matchups(
    first: Holdings,
    second: Holdings,
    dealt: Mapping[int, int],
    weights: Mapping[str, float],
    rng: Random,
) -> Iterator[tuple[int, int]]:
    """Every artifact pair that shares a lock: least-covered task first, then least-covered runs.

    `dealt` counts this pair of systems' ballots by artifact. Adding a fraction of a ballot to
    each count breaks ties at random, and makes even the first ballots follow the tasks' weights.
    """

    def task_coverage(lock: str) -> float:
        ballots = sum([dealt.get(artifact, 0) for artifact in first[lock]])
        return (ballots + rng.random()) / weights[lock]

    def least_dealt_first(artifacts: Sequence[int]) -> list[int]:
        return sorted(artifacts, key=lambda artifact: dealt.get(artifact, 0) + rng.random())

    for lock in sorted((lock for lock in first if lock in second), key=task_coverage):
        yield from product(least_dealt_first(first[lock]), least_dealt_first(second[lock]))


def first_goes_left(left_lead: int, rng: Random) -> bool:
    """A coin decides while the sides are level, and the next ballot levels them again."""
    return rng.random() < 0.5 if left_lead == 0 else left_lead < 0
