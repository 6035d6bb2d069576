"""The least growth that would confirm a gap, said in a sentence."""

from bisect import bisect_left

from buildoff.rating.planning.budget import TOGETHER, Budget, shares
from buildoff.rating.planning.records import Forecast, Separation, Size

MAX_GROWTH = 50
MAX_GROWTH_TOGETHER = 1000
# A cheaper kind of growth is advised unless it needs this many times the votes of the best.
CHEAPER_BY = 3
NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def separation(
    budget: Budget, gap: float, pair: tuple[str, str] | None = None, confirmed: bool = False
) -> Separation:
    enough = confirmed or budget.detectable_gap <= gap
    ways = [] if enough else _ways(budget, gap)
    votes_suffice = enough or budget.gap_with_endless_votes < gap
    if enough:
        advice = "The order is confirmed." if confirmed else "This size is enough."
    else:
        advice = _advice(budget.size, ways, votes_suffice)
    better, worse = pair or (None, None)
    split = shares(budget.variances)
    return Separation(
        better, worse, round(gap, 1), confirmed, split, votes_suffice, tuple(ways), advice
    )


def _ways(budget: Budget, gap: float) -> list[Forecast]:
    ways = [_least(budget, kind, gap, MAX_GROWTH) for kind in budget.kinds]
    if {"voters", "tasks"} <= set(budget.kinds):
        ways.append(_least(budget, TOGETHER, gap, MAX_GROWTH_TOGETHER))
    return [way for way in ways if way]


def _least(budget: Budget, kind: str, gap: float, most: int) -> Forecast | None:
    """Grows by whole votes, voters, runs or tasks."""
    now = getattr(budget.size, "tasks" if kind == TOGETHER else kind)
    counts = range(now + 1, now * most + 1)
    place = bisect_left(
        counts, True, key=lambda n: budget.grown(kind, n / now).detectable_gap <= gap
    )
    return budget.forecast(kind, counts[place] / now) if place < len(counts) else None


def _advice(now: Size, ways: list[Forecast], votes_suffice: bool) -> str:
    if not ways:
        return "This gap is too small to confirm at any practical size."
    fewest = min(way.size.votes for way in ways)
    best = next(way for way in ways if way.size.votes <= CHEAPER_BY * fewest)
    votes = _counted(best.size.votes - now.votes, "more vote")
    if best.grown == "votes":
        return f"Collect about {votes}."
    added = " and ".join(
        _counted(getattr(best.size, kind) - getattr(now, kind), kind.removesuffix("s"))
        for kind in best.grown.split(" and ")
    )
    each = " a task" if best.grown == "runs" else ""
    lead = "More votes alone would be slow" if votes_suffice else "More votes alone won't help"
    return f"{lead}; add {added}{each}, with {votes}."


def _counted(count: int, noun: str) -> str:
    word = NUMBERS[count] if count < len(NUMBERS) else f"{count:,}"
    return f"{word} {noun}{'' if count == 1 else 's'}"
