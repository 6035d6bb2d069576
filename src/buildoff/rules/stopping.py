"""Where a study's looks fall in its vote log, and which votes each one counts.

A look is a place in the log, so it gives the same result whenever somebody asks for it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from buildoff.rules.collection import Collection, Vote
from buildoff.rules.protocol import Rules

COUNTED = "counted"
NO_PREFERENCE = "no preference stated"
FAILED_CHECKS = "failed the attention checks"


@dataclass(frozen=True)
class Cut:
    """The first `position` votes, with the exclusions that had been made by then."""

    position: int
    level: float
    excluded: Mapping[str, str]
    last: bool
    by_date: bool = False


def look_levels(rules: Rules) -> list[float]:
    """The looks' error rates add up to the study's (Bonferroni), however the looks correlate."""
    miss = 1 - rules.intervals.level
    return [round(1 - miss * share, 12) for share in rules.stopping.error_shares]


def remaining_level(rules: Rules, looks_taken: int) -> float:
    """A look that the closing date forces gets all of the error rate that is still unspent."""
    spent = sum(rules.stopping.error_shares[:looks_taken])
    return round(1 - (1 - rules.intervals.level) * (1 - spent), 12)


class _Count:
    """The counted votes as the log is read. An exclusion takes back the voter's earlier ones."""

    def __init__(self, collection: Collection) -> None:
        self.rules, self.position, self.total = collection.protocol, 0, 0
        self.excluded: dict[str, str] = {}
        self._counted: Counter[str] = Counter()
        self._failed: Counter[str] = Counter()
        self._due: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for voter in collection.voters:
            if voter.exclusion:
                self._due[voter.exclusion.after].append((voter.id, voter.exclusion.reason))

    def catch_up(self) -> None:
        for voter, reason in self._due.pop(self.position, []):
            self._exclude(voter, reason)

    def add(self, vote: Vote, own_fate: str) -> None:
        self.catch_up()
        self.position += 1
        self._failed[vote.voter] += vote.fails_check
        if self._failed[vote.voter] > self.rules.voters.may_fail:
            self._exclude(vote.voter, FAILED_CHECKS)
        if own_fate == COUNTED and vote.voter not in self.excluded:
            self._counted[vote.voter] += 1
            self.total += 1

    def _exclude(self, voter: str, reason: str) -> None:
        self.excluded.setdefault(voter, reason)
        self.total -= self._counted.pop(voter, 0)


def _own_fates(collection: Collection) -> Iterator[str]:
    """What becomes of each vote if its voter stays in and the study has not stopped."""
    window, cap = collection.protocol.window, collection.protocol.voters.cap
    answered: Counter[str] = Counter()
    for vote in collection.votes:
        answered[vote.voter] += not vote.instructed
        if vote.instructed:
            yield f"attention check, {'failed' if vote.fails_check else 'passed'}"
        elif not window.opens <= vote.cast_at <= window.closes:
            yield "outside the window"
        elif answered[vote.voter] > cap:
            yield "past the voter's cap"
        else:
            yield NO_PREFERENCE if vote.share is None else COUNTED


def cuts(collection: Collection) -> Iterator[Cut]:
    """Each look that the log has reached. Unless one is `last`, a cut of the whole log follows,
    which is a look only if it is `by_date`."""
    rules, count, taken = collection.protocol, _Count(collection), 0
    sizes, levels = rules.stopping.sizes, look_levels(rules)
    for vote, fate in zip(collection.votes, _own_fates(collection), strict=True):
        count.add(vote, fate)
        if sizes and count.total == sizes[taken]:
            taken += 1
            yield Cut(count.position, levels[taken - 1], {**count.excluded}, taken == len(sizes))
            if taken == len(sizes):
                return
    count.catch_up()
    closed = collection.as_of > rules.window.closes
    yield Cut(count.position, remaining_level(rules, taken), count.excluded, closed, closed)


def fates(collection: Collection, cut: Cut) -> list[str]:
    """For each vote, `COUNTED` or the reason why it is not."""
    found = []
    for place, (vote, own) in enumerate(zip(collection.votes, _own_fates(collection), strict=True)):
        if place >= cut.position:
            found.append("after the stopping point")
        elif vote.voter in cut.excluded and not vote.instructed:
            found.append(f"voter excluded: {cut.excluded[vote.voter]}")
        else:
            found.append(own)
    return found
