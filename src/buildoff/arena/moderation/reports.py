"""Reports on a brief, build or game. Filing one tells the voter nothing about what they saw."""

from typing import Annotated, Self

from pydantic import Field, model_validator
from sqlalchemy import Connection, func, insert, select

from buildoff.arena.ballots import Side, own_ballot
from buildoff.arena.core import Arena
from buildoff.arena.entries import find_artifacts
from buildoff.arena.tasks import find_tasks
from buildoff.arena.voters import Voter
from buildoff.errors import BadInput, not_found
from buildoff.store.tables import artifacts, reports, tasks
from buildoff.validation import Line, Prose, Strict

MAX_OPEN_REPORTS = 50
"""From one voter, and on one brief or artifact."""
Reason = Annotated[Prose, Field(max_length=1_000)]
IS_WAITING = reports.c.closed_by.is_(None)


class Reasoned(Strict):
    reason: Reason


class Report(Reasoned):
    brief: Line | None = Field(None, description="The id of a lot or a public task.")
    artifact: Line | None = Field(None, description="The id of a public build or game.")
    ballot: Line | None = Field(None, description="A ballot of yours. Alone, it means its brief.")
    side: Side | None = Field(None, description="With `ballot`: the build or game on that side.")

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        if sum(map(bool, (self.brief, self.artifact, self.ballot))) != 1:
            raise ValueError("give exactly one of brief, artifact and ballot")
        if self.side and not self.ballot:
            raise ValueError("give side only with ballot")
        return self


def file_report(arena: Arena, voter: Voter, report: Report) -> None:
    with arena.db.write() as tx:
        keep_report(arena, tx, voter, report.reason, *_subject_of(tx, voter, report))


def keep_report(
    arena: Arena, tx: Connection, voter: Voter, reason: str, task_id: int, artifact_id: int | None
) -> None:
    """A repeat, or one more on something that is much reported, is accepted and not kept."""
    same = reports.c.task_id == task_id, reports.c.artifact_id == artifact_id
    reporters = tx.scalars(select(reports.c.voter).where(IS_WAITING, *same)).all()
    own = select(func.count()).where(IS_WAITING, reports.c.voter == voter.hash)
    if (tx.scalar(own) or 0) >= MAX_OPEN_REPORTS:
        raise BadInput(
            f"You have {MAX_OPEN_REPORTS} reports waiting. Let a moderator read those first.",
            code="too_many_reports",
            status=429,
        )
    if voter.hash not in reporters and len(reporters) < MAX_OPEN_REPORTS:
        row = {"task_id": task_id, "artifact_id": artifact_id, "reason": reason}
        tx.execute(insert(reports).values(**row, voter=voter.hash, created_at=arena.clock()))


def _subject_of(tx: Connection, voter: Voter, report: Report) -> tuple[int, int | None]:
    """The task, and the artifact unless the brief is meant. It must be one the voter can see."""
    if report.ballot:
        ballot = own_ballot(tx, report.ballot, voter)
        return ballot.task_id, ballot.artifact_id(report.side) if report.side else None
    if report.artifact:
        found = find_artifacts(tx, artifacts.c.public_id == report.artifact, artifacts.c.listed)
        if not found:
            raise not_found("There is no such public build or game.")
        return found[0].task_id, found[0].id
    briefs = find_tasks(tx, tasks.c.name == report.brief, tasks.c.public, ~tasks.c.hidden)
    if not briefs:
        raise not_found("There is no such public brief.")
    return briefs[-1].id, None
