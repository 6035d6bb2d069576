"""Writes simulated systems, artifacts and votes straight into an arena, for `load.py`."""

import random
import secrets
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any

from sqlalchemy import Connection, Table, insert, select, update

from buildoff.arena.ballots import matchup, new_ballot_id
from buildoff.arena.boards import Board, get_board, mark_changed
from buildoff.arena.core import Arena, new_id
from buildoff.arena.packs import Pack, add_pack
from buildoff.arena.systems import Declaration, declare_system, issue_token
from buildoff.rules.contract import lock
from buildoff.store import tables

BOARD = "structured"
VOTES_EACH = 50


@dataclass(frozen=True)
class Field:
    systems: int
    tasks: int
    votes: int

    def __str__(self) -> str:
        artifacts = self.systems * self.tasks
        return f"{self.votes:,} votes, {self.systems} systems, {artifacts:,} artifacts"


def fill(arena: Arena, field: Field, regular: str, regular_votes: int) -> str:
    """The voter `regular` has cast that many of the votes, and has asked for the names each time.

    Gives the first system's token.
    """
    blob = arena.blobs.put(b"never shown")
    with arena.db.rebuild() as tx:
        board = get_board(tx, BOARD)
        token, made = _artifacts(arena, tx, board, field, blob)
        _votes(tx, board, made, field.votes, [regular] * regular_votes)
        tx.execute(
            update(tables.boards).where(tables.boards.c.id == board.id), {"votes": field.votes}
        )
        mark_changed(tx, board.id, roster=True)
        if tx.dialect.name == "postgresql":
            tx.exec_driver_sql("ANALYZE")  # As autovacuum would have, long since.
    return token


def _insert(tx: Connection, table: Table, rows: Any) -> None:
    rows = iter(rows)
    while batch := list(islice(rows, 20_000)):
        tx.execute(insert(table), batch)


def _artifacts(
    arena: Arena, tx: Connection, board: Board, field: Field, blob: str
) -> tuple[str, dict[int, list[tuple[int, int]]]]:
    """Also gives each system's artifact and task ids, in the order of the tasks."""
    briefs = [{"id": f"task-{n}", "prompt": f"Build thing {n}."} for n in range(field.tasks)]
    tasks = add_pack(arena, tx, Pack(name="load", tasks=briefs))
    locks = {task.id: lock(task.name, task.prompt, board.track, board.contract) for task in tasks}
    names = (f"system-{n}" for n in range(field.systems))
    declared = (Declaration(name=n, track=board.track, model=n, harness="none") for n in names)
    systems = [declare_system(arena, tx, declaration) for declaration in declared]
    owners = [
        {"board_id": board.id, "system_id": system.id, "task_id": task.id}
        for system in systems
        for task in tasks
    ]
    run = {
        "seed": 0,
        "engine_version": 0,
        "started_at": 0,
        "deadline": 1,
        "termination": "finished",
    }
    _insert(tx, tables.runs, ({**one, **run, "public_id": new_id("run")} for one in owners))
    build = {"kind": "voxel", "blob": blob, "diagnostics": {}, "listed": True, "created_at": 0}
    rows = (
        {**one, **build, "public_id": new_id("import"), "size": random.randrange(50, 5_000)}
        for one in owners
    )
    _insert(tx, tables.artifacts, rows)
    made, entries = defaultdict(list), []
    for row in tx.execute(select(tables.artifacts).order_by(tables.artifacts.c.id)):
        made[row.system_id].append((row.id, row.task_id))
        entry = {"artifact_id": row.id, "board_id": board.id, "system_id": row.system_id}
        entries.append({**entry, "lock": locks[row.task_id], "active": True})
    _insert(tx, tables.entries, entries)
    return issue_token(arena, tx, systems[0]), made


def _votes(
    tx: Connection,
    board: Board,
    made: dict[int, list[tuple[int, int]]],
    count: int,
    first: list[str],
) -> None:
    """Spread evenly over the pairs and tasks, as the dealer would."""
    pairs = list(combinations(made, 2))
    random.shuffle(pairs)
    ids = _pairs(tx, board, made, pairs, count)
    strength = {system: random.lognormvariate(0, 0.5) for system in made}
    voter, named = "", set()
    for start in range(0, count, 20_000):
        ballots, votes = [], []
        for number in range(start, min(count, start + 20_000)):
            one, other = pair = pairs[number % len(pairs)]
            (left, task), (right, _) = _dealt(made, pairs, number)
            if number < len(first):
                voter = first[number]
                named |= {(voter, left), (voter, right)}
            elif number == len(first) or number % VOTES_EACH == 0:
                voter = secrets.token_hex(16)
            won = random.random() < strength[one] / (strength[one] + strength[other])
            shared = {"board_id": board.id, "left_id": left, "right_id": right, "voter": voter}
            shared["named"], ballot = False, new_ballot_id(number)
            closed = {"dealt_at": number, "closed_at": number, "closed_as": "voted"}
            ballots.append(
                {**shared, **closed, "id": ballot, "task_id": task, "pair_id": ids[pair]}
            )
            answer = {"choice": "left" if won else "right", "share": float(won), "detail": {}}
            how = {"address": voter, "simulated": True, "seconds": 5, "cast_at": number}
            votes.append(
                {**shared, **answer, **how, "ballot_id": ballot, "matchup": matchup(left, right)}
            )
        _insert(tx, tables.ballots, ballots)
        _insert(tx, tables.votes, votes)
    _insert(tx, tables.namings, ({"voter": v, "artifact_id": a, "named_at": 0} for v, a in named))


def _dealt(
    made: dict[int, list[tuple[int, int]]], pairs: list[tuple[int, int]], number: int
) -> list[tuple[int, int]]:
    lap, place = divmod(number, len(pairs))
    return [made[system][(lap + place) % len(made[system])] for system in pairs[place]]


def _pairs(
    tx: Connection,
    board: Board,
    made: dict[int, list[tuple[int, int]]],
    pairs: list[tuple[int, int]],
    count: int,
) -> dict[tuple[int, int], int]:
    rows = []
    for place, (first, second) in enumerate(pairs):
        numbers = range(place, count, len(pairs))
        shown = Counter(str(a) for number in numbers for a, _ in _dealt(made, pairs, number))
        pair = {"board_id": board.id, "first_id": first, "second_id": second, "dealable": True}
        counts = {"dealt": len(numbers), "dealt_by_artifact": shown, "shuffle": random.random()}
        rows.append({**pair, **counts})
    _insert(tx, tables.pairs, rows)
    return {(row.first_id, row.second_id): row.id for row in tx.execute(select(tables.pairs))}
