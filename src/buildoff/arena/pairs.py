"""Coverage: how often each pair of systems has been dealt, and on which sides."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, update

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
    for pair in ordered:
        first, second = (
            _without(roster.holdings[system], barred) for system in (pair.first_id, pair.second_id)
        )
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


def refresh_pairs(arena: Arena, tx: Connection, board_id: int, system_id: int) -> None:
    """Makes a system's pairs dealable exactly where it shares an active lock with the other."""
    active = entries.c.board_id == board_id, entries.c.active
    own_locks = select(entries.c.lock).where(*active, entries.c.system_id == system_id)
    sharing = select(entries.c.system_id).where(*active, entries.c.lock.in_(own_locks)).distinct()
    rivals = set(tx.scalars(sharing)) - {system_id}
    own = select(pairs.c.id, pairs.c.first_id, pairs.c.second_id, pairs.c.dealable).where(
        pairs.c.board_id == board_id,
        (pairs.c.first_id == system_id) | (pairs.c.second_id == system_id),
    )
    known = {row.first_id + row.second_id - system_id: row for row in tx.execute(own)}
    for rival, row in known.items():
        if row.dealable != (rival in rivals):
            tx.execute(_COUNT, {"pair_id": row.id, "dealable": rival in rivals})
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
