"""Checks an arena's database, its blobs and its replay hashes. It may be in use meanwhile."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Connection, Text, cast, exists, func, select

from buildoff.arena.boards import list_boards
from buildoff.arena.core import Arena
from buildoff.arena.entries import find_artifacts
from buildoff.arena.identity import forget_secret
from buildoff.assembly import open_arena
from buildoff.errors import BadInput, Unavailable
from buildoff.operations.replays import check_runs
from buildoff.operations.stores import for_each_blob, require_arena
from buildoff.settings import Settings
from buildoff.store.blobs import DIGEST
from buildoff.store.database import DAMAGED
from buildoff.store.migrations import known_revision, revisions
from buildoff.store.opening import open_database
from buildoff.store.tables import ballots, boards, metadata, votes

MAX_PROBLEMS_LISTED = 100


@dataclass
class Findings:
    checked: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    problem_count: int = 0

    def add(self, problem: str) -> None:
        self.problem_count += 1
        if len(self.problems) < MAX_PROBLEMS_LISTED:
            self.problems.append(problem)


Check = Callable[[Arena, Connection, Counter[str]], Iterator[str]]


def examine(settings: Settings) -> Findings:
    require_arena(settings)
    findings = Findings()
    try:
        _require_current_format(settings)
        with open_arena(settings) as arena, arena.db.read() as tx:
            _run([_structure], arena, tx, findings)
            # The other checks cannot be trusted, or even made, on broken tables.
            if not findings.problems:
                _run([_references, _vote_log, _blobs, check_runs], arena, tx, findings)
    except BadInput as error:
        if error.code not in ("wrong_secret", "wrong_blobs"):
            raise
        findings.add(str(error))
    except Unavailable as error:
        if error.problem != DAMAGED:
            raise
        findings.add(f"{error.in_full}.")
    return findings


def replace_secret(settings: Settings) -> None:
    """Only an arena that cannot be opened for want of its secret gets a new one."""
    require_arena(settings)
    try:
        open_arena(settings).db.close()
    except BadInput as error:
        if error.code != "wrong_secret":
            raise
        with closing(open_database(settings)) as database, database.write() as tx:
            forget_secret(tx, settings)
    else:
        raise BadInput("This arena has its secret, so it was left alone.")


def _require_current_format(settings: Settings) -> None:
    """Opening the arena would upgrade it, or fill an emptied file with a new one."""
    with closing(open_database(settings)) as database, database.read() as tx:
        revision = known_revision(tx)
    if revision is None:
        raise Unavailable(DAMAGED, "it has no tables")
    if revision != revisions()[-1]:
        raise BadInput(
            f"This arena has the older data format {revision}. Back it up, and start it once "
            "with this buildoff to upgrade it."
        )


def _run(checks: list[Check], arena: Arena, tx: Connection, findings: Findings) -> None:
    for check in checks:
        try:
            for problem in check(arena, tx, findings.checked):
                findings.add(problem)
        except ValueError as error:
            findings.add(f"A stored value cannot be read, so some checks were cut short: {error}")


def _structure(arena: Arena, tx: Connection, checked: Counter[str]) -> Iterator[str]:
    if tx.dialect.name == "sqlite":
        report = tx.exec_driver_sql("PRAGMA integrity_check").scalars()
        yield from (f"{DAMAGED}: {line}." for line in report if line != "ok")
    for difference in compare_metadata(MigrationContext.configure(tx), metadata):
        # What an operator has added beside our tables is their own affair.
        if difference[0] in ("add_table", "add_column", "add_index", "add_constraint"):
            kind = difference[0].removeprefix("add_")
            yield f"The {kind} {difference[-1].name} is missing from the database."
    checked["tables"] = len(metadata.tables)


def _references(arena: Arena, tx: Connection, checked: Counter[str]) -> Iterator[str]:
    for table in metadata.tables.values():
        checked["rows"] += tx.scalar(select(func.count()).select_from(table)) or 0
        for key in table.foreign_keys:
            parent = key.column.table.alias()
            dangling = ~exists().where(parent.c[key.column.name] == key.parent)
            if count := tx.scalar(select(func.count(key.parent)).where(dangling)):
                yield f"{key.parent} names a missing row of {key.column.table}, {count:,} times."


def _vote_log(arena: Arena, tx: Connection, checked: Counter[str]) -> Iterator[str]:
    stored = select(func.count()).where(votes.c.board_id == boards.c.id).scalar_subquery()
    for name, taken, kept in tx.execute(select(boards.c.name, boards.c.votes, stored)):
        checked["votes"] += kept
        if taken != kept:
            yield f'The board "{name}" took {taken:,} votes, and holds {kept:,}.'
    has_vote = exists().where(votes.c.ballot_id == ballots.c.id)
    is_voted = func.coalesce(ballots.c.closed_as, "") == "voted"
    if count := tx.scalar(select(func.count()).select_from(ballots).where(is_voted != has_vote)):
        yield f"{count:,} ballots disagree with the vote log on whether they were voted on."


def _blobs(arena: Arena, tx: Connection, checked: Counter[str]) -> Iterator[str]:
    intact = for_each_blob(arena.blobs.is_intact, arena.blobs.digests())
    checked["blobs"] = len(intact)
    yield from (f"The blob {one} does not match its hash." for one, ok in intact.items() if not ok)
    for digest, holder in named_blobs(arena, tx, {one for one in intact if intact[one]}).items():
        if digest not in intact:
            yield f"The blob {digest}, named by {holder}, is missing."


def named_blobs(arena: Arena, tx: Connection, readable: set[str]) -> dict[str, str]:
    """Every blob that a row or a manifest names, and one place that names it."""
    named: dict[str, str] = {}
    columns = (c for table in metadata.tables.values() for c in table.c if c.info.get("blobs"))
    for column in columns:
        for value in tx.scalars(select(cast(column, Text)).where(column.is_not(None)).distinct()):
            named.update(dict.fromkeys(DIGEST.findall(value), str(column)))
    kinds = {board.id: arena.kind(board) for board in list_boards(tx, drafts=True)}
    for artifact in find_artifacts(tx):
        if artifact.blob in readable and artifact.board_id in kinds:
            within = kinds[artifact.board_id].blobs_within(arena, artifact)
            named.update(dict.fromkeys(within, f"the artifact {artifact.public_id}"))
    return named
