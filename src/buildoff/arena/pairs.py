"""Coverage: how often each pair of systems has been dealt, and on which sides."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cache
from itertools import permutations
from typing import Any

from sqlalchemy import Connection, Select, bindparam, insert, select, union_all, update

from buildoff.arena.core import Arena
from buildoff.arena.roster import Roster
from buildoff.rules.pairing import Holdings, first_goes_left, matchups
from buildoff.store.tables import boards, entries, pairs


@dataclass(frozen=True)
class Pair:
    id: int
    first_id: int
    second_id: int
    dealt: int
    left_lead: int
    dealt_by_artifact: dict[str, int]


@dataclass(frozen=True)
class Candidate:
    """Two artifacts that could be dealt, and the pair of systems whose coverage they add to."""

    left_id: int
    right_id: int
    pair: Pair
    first_on_left: bool


PAIRS = select(*(pairs.c[name] for name in Pair.__dataclass_fields__))
_LEAST_COVERED = PAIRS.where(
    pairs.c.board_id == bindparam("board_id"), pairs.c.dealable == bindparam("dealable", True)
).order_by(pairs.c.dealt, pairs.c.shuffle)
_PAGE = _LEAST_COVERED.limit(bindparam("size")).offset(bindparam("start"))
_COUNT = update(pairs).where(pairs.c.id == bindparam("pair_id"))
_OF_SYSTEM = union_all(
    *(
        select(pairs.c.id, pairs.c.dealable, other.label("rival")).where(
            pairs.c.board_id == bindparam("board_id"), own == bindparam("system_id")
        )
        for own, other in permutations([pairs.c.first_id, pairs.c.second_id])
    )
)


def least_covered_pairs(tx: Connection, board_id: int) -> Iterator[Pair]:
    """Read in growing pages, because the first pair nearly always serves."""
    start, size = 0, 1
    while rows := tx.execute(_PAGE, {"board_id": board_id, "start": start, "size": size}).all():
        yield from (Pair(*row) for row in rows)
        start, size = start + size, size * 8


def boards_with_pairs(tx: Connection) -> set[int]:
    has_pair = select(pairs.c.id).where(pairs.c.board_id == boards.c.id, pairs.c.dealable).exists()
    return set(tx.scalars(select(boards.c.id).where(has_pair)))


def candidates_of(
    arena: Arena, roster: Roster, ordered: Iterable[Pair], barred: Set[int]
) -> Iterator[Candidate]:
    """Each pair's artifacts in turn, leaving out the barred ones."""
    allowed = cache(lambda system: _without(roster.holdings[system], barred))
    for pair in ordered:
        first, second = allowed(pair.first_id), allowed(pair.second_id)
        if first.keys().isdisjoint(second):
            continue
        dealt = {int(artifact): count for artifact, count in pair.dealt_by_artifact.items()}
        for one, other in matchups(first, second, dealt, roster.weights, arena.rng):
            if first_goes_left(pair.left_lead, arena.rng):
                yield Candidate(one, other, pair, first_on_left=True)
            else:
                yield Candidate(other, one, pair, first_on_left=False)


def _without(holdings: Holdings, barred: Set[int]) -> Holdings:
    if not barred:
        return holdings
    kept = ((lock, [a for a in held if a not in barred]) for lock, held in holdings.items())
    return {lock: held for lock, held in kept if held}


def count_ballot(arena: Arena, tx: Connection, candidate: Candidate, step: int = 1) -> None:
    pair = candidate.pair
    by_artifact = dict(pair.dealt_by_artifact)
    for artifact in (str(candidate.left_id), str(candidate.right_id)):
        by_artifact[artifact] = by_artifact.get(artifact, 0) + step
    counts = {
        "dealt": pair.dealt + step,
        "left_lead": pair.left_lead + (step if candidate.first_on_left else -step),
        "dealt_by_artifact": by_artifact,
    }
    tx.execute(_COUNT, {"pair_id": pair.id, "shuffle": arena.rng.random(), **counts})


def uncount_ballot(arena: Arena, tx: Connection, pair_id: int, left_id: int, right_id: int) -> None:
    """A ballot that closes without a vote gives its place in the coverage back."""
    pair = Pair(*tx.execute(PAIRS.where(pairs.c.id == pair_id)).one())
    left_system = tx.scalar(select(entries.c.system_id).where(entries.c.artifact_id == left_id))
    count_ballot(arena, tx, Candidate(left_id, right_id, pair, left_system == pair.first_id), -1)


def open_pairs(arena: Arena, tx: Connection, board_id: int, system_id: int, lock: str) -> None:
    """A system that enters a lock can be dealt against every other that is on it."""
    rivals = _systems_on(tx, board_id, [lock]) - {system_id}
    known = _pairs_of(tx, board_id, system_id)
    for rival in rivals & known.keys():
        if not known[rival].dealable:
            tx.execute(_COUNT, {"pair_id": known[rival].id, "dealable": True})
    new: list[dict[str, Any]] = [
        {
            "board_id": board_id,
            "first_id": min(system_id, rival),
            "second_id": max(system_id, rival),
            "dealable": True,
            "shuffle": arena.rng.random(),
        }
        for rival in sorted(rivals - known.keys())
    ]
    if new:
        tx.execute(insert(pairs), new)


def close_pairs(tx: Connection, board_id: int, system_id: int) -> None:
    """Stops dealing a system against those with which it no longer shares an active lock."""
    own_locks = select(entries.c.lock).where(
        entries.c.board_id == board_id, entries.c.system_id == system_id, entries.c.active
    )
    rivals = _systems_on(tx, board_id, own_locks)
    for rival, pair in _pairs_of(tx, board_id, system_id).items():
        if pair.dealable and rival not in rivals:
            tx.execute(_COUNT, {"pair_id": pair.id, "dealable": False})


def _systems_on(tx: Connection, board_id: int, locks: list[str] | Select[Any]) -> set[int]:
    active = entries.c.board_id == board_id, entries.c.active
    return set(tx.scalars(select(entries.c.system_id).where(*active, entries.c.lock.in_(locks))))


def _pairs_of(tx: Connection, board_id: int, system_id: int) -> dict[int, Any]:
    """By the other system."""
    found = tx.execute(_OF_SYSTEM, {"board_id": board_id, "system_id": system_id})
    return {pair.rival: pair for pair in found}
