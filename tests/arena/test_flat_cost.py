"""What keeps dealing and voting as quick on a large board as on a small one."""

import random
from contextlib import contextmanager

from sqlalchemy import event
from support.arenas import board_named, declare, field_of, finish_run, vote_once, voter

from buildoff.arena.dealer import deal
from buildoff.arena.entries import deactivate, enter, find_artifacts
from buildoff.arena.naming import reveal_ballot
from buildoff.arena.roster import roster_of
from buildoff.arena.votes import cast
from buildoff.worker.jobs import due_jobs, tend

LARGE = ("votes", "ballots", "namings", "pairs", "entries", "artifacts", "runs", "calls")


@contextmanager
def recorded(arena):
    statements = []

    def note(_connection, _cursor, statement, parameters, _context, many):
        if statement.startswith(("SELECT", "UPDATE", "DELETE")) and not many:
            statements.append((statement, parameters))

    event.listen(arena.db.engine, "before_cursor_execute", note)
    yield statements
    event.remove(arena.db.engine, "before_cursor_execute", note)


def scans(arena, statements):
    """Steps of the statements' plans that read the whole of a table that grows with use."""
    with arena.db.write() as tx:
        if tx.dialect.name == "sqlite":
            explain, whole = "EXPLAIN QUERY PLAN", [f"SCAN {table}" for table in LARGE]
        else:
            tx.exec_driver_sql("SET LOCAL enable_seqscan = off")  # Or tiny tables would be scanned.
            explain, whole = "EXPLAIN", [f"Seq Scan on {table}" for table in LARGE]
        return [
            (step[-1], statement)
            for statement, parameters in statements
            for step in tx.exec_driver_sql(f"{explain} {statement}", parameters)
            # These indexes hold only what is open now.
            if not step[-1].endswith(("ix_ballots_open", "ix_runs_running"))
            and any(f"{scan} " in f"{step[-1]} " for scan in whole)
        ]


def test_no_step_of_voting_or_building_scans_a_table(arena, client):
    alpha, *_ = field_of(arena, ("alpha", "beta", "gamma"), runs=2)
    vote_once(arena, voter(arena, "first"))
    client.get("/boards/structured")
    with recorded(arena) as statements:
        assert client.get("/boards/structured").status_code == 200
        ballot = deal(arena, "structured", voter(arena)).ballot
        cast(arena, ballot.id, voter(arena), {"choice": "left"})
        reveal_ballot(arena, ballot.id, voter(arena))
        finish_run(arena, alpha)
        deal(arena, "structured", voter(arena))
        tend(arena)
        due_jobs(arena)
    assert len(statements) > 30
    assert scans(arena, statements) == []
    assert scans(arena, [("SELECT * FROM votes WHERE seconds > 1", ())])


def current_roster(arena):
    board = board_named(arena)
    with arena.db.write() as tx:
        return roster_of(arena, tx, board)


def summary(roster):
    held = {
        (system, lock, artifact)
        for system, locks in roster.holdings.items()
        for lock, artifacts in locks.items()
        for artifact in artifacts or [None]
    }
    return held, dict(roster.tasks), {lock: roster.weights[lock] for _, lock, _ in held}


def test_a_finished_run_joins_the_roster_without_a_new_reading(arena):
    field_of(arena)
    before = current_roster(arena)
    finish_run(arena, declare(arena, "gamma"), task="lighthouse")
    assert current_roster(arena) is before
    assert len(before.tasks) == 3


def test_a_roster_that_catches_up_equals_one_read_anew(arena):
    field_of(arena, ("alpha", "beta", "gamma"), ("dragon", "lighthouse"))
    rng = random.Random(0)
    for _ in range(40):
        with arena.db.write() as tx:
            for artifact in rng.choices(find_artifacts(tx), k=rng.randint(1, 3)):
                rng.choice([enter, deactivate])(arena, tx, artifact)
        caught_up = summary(current_roster(arena))
        arena.rosters.clear()
        assert caught_up == summary(current_roster(arena))
