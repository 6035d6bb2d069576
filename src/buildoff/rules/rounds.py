"""How a game round is scored, after WorldBuild Bench's published rules."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

PRIMARY = "keep_playing"
CATEGORIES = ("game_feel", "world_design", "presentation", "completeness")
SLIDERS = (PRIMARY, *CATEGORIES)
POINTS = 5.0
CENTRE = POINTS / 2
REVIEW_SECONDS = 20
REVEAL_SECONDS = 5
MAX_REPORT_GAP_SECONDS = 3.0
MIN_COMPARISONS = 50

Pair = tuple[str, str]


def credit(since_last_report: float) -> float:
    """Play is the time between two reports on one side. After a silence, nothing is known."""
    return since_last_report if 0 <= since_last_report <= MAX_REPORT_GAP_SECONDS else 0.0


def is_reviewed(left_seconds: float, right_seconds: float) -> bool:
    return min(left_seconds, right_seconds) >= REVIEW_SECONDS


def may_reveal(left_seconds: float, right_seconds: float) -> bool:
    return min(left_seconds, right_seconds) >= REVEAL_SECONDS


def winner(left_points: float) -> str:
    return "tie" if left_points == CENTRE else "left" if left_points > CENTRE else "right"


def is_connected(models: Collection[str], compared: Iterable[Pair]) -> bool:
    """Whether comparisons link all the models, if need be through ones that have since left."""
    rivals = defaultdict(set)
    for one, other in compared:
        rivals[one].add(other)
        rivals[other].add(one)
    reached = frontier = set(sorted(models)[:1])
    while frontier:
        frontier = {rival for model in frontier for rival in rivals[model]} - reached
        reached = reached | frontier
    return len(models) > 1 and reached.issuperset(models)


def gate_is_open(comparisons: Mapping[str, int], compared: Iterable[Pair]) -> bool:
    """`comparisons` has the counted ones of every active model."""
    enough = all(count >= MIN_COMPARISONS for count in comparisons.values())
    return enough and is_connected(comparisons, compared)


@dataclass(frozen=True)
class Need:
    votes: int
    voters: int
    """The fewest who could cast them, since nobody votes twice on the same two games."""


def still_needed(comparisons: Mapping[str, int], matchups: Mapping[Pair, int]) -> Need:
    """If pairs are dealt in turn, and every vote counts. `matchups` counts each pair's games."""
    offered: Counter[str] = Counter()
    for pair, count in matchups.items():
        offered.update(dict.fromkeys(pair, count))
    short = {model: MIN_COMPARISONS - comparisons.get(model, 0) for model in offered}
    voters = max((math.ceil(short[model] / offered[model]) for model in offered), default=0)
    waiting, votes = {model for model in short if short[model] > 0}, 0
    while waiting:
        for pair in matchups:
            if waiting:
                votes += 1
                short.update({model: short[model] - 1 for model in pair})
                waiting -= {model for model in pair if short[model] <= 0}
    return Need(votes, max(voters, 0))
