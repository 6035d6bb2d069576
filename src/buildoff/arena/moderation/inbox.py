"""The reports that wait for a moderator, gathered by what they are about."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from buildoff.arena.accounts.people import Account, get_account
from buildoff.arena.boards import Board, get_board
from buildoff.arena.core import Arena
from buildoff.arena.entries import Artifact, get_artifact, is_hidden
from buildoff.arena.moderation.reports import IS_WAITING
from buildoff.arena.moderation.subjects import Subject, describe
from buildoff.arena.naming import name_artifacts
from buildoff.arena.systems import get_system
from buildoff.arena.tasks import get_task
from buildoff.arena.voters import Voter
from buildoff.errors import BadInput, not_found
from buildoff.store.tables import lots, reports


@dataclass(frozen=True)
class Case:
    number: int
    """Of its first report. An artifact's own id counts up, and would tell a duel's sides apart."""
    about: str
    brief: str
    artifact: Artifact | None
    board: Board | None
    reasons: list[str]


def waiting_cases(tx: Connection, limit: int | None = None, offset: int = 0) -> list[Case]:
    """The most reported first."""
    keys = reports.c.task_id, reports.c.artifact_id
    groups = select(func.min(reports.c.id), *keys).where(IS_WAITING).group_by(*keys)
    ordered = groups.order_by(func.count().desc(), func.min(reports.c.id))
    return [_case(tx, *row) for row in tx.execute(ordered.limit(limit).offset(offset)).all()]


def _case(tx: Connection, number: int, task_id: int, artifact_id: int | None) -> Case:
    subject = Subject.of_content(task_id, artifact_id)
    same = reports.c.task_id == task_id, reports.c.artifact_id == artifact_id
    reasons = tx.scalars(select(reports.c.reason).where(IS_WAITING, *same).order_by(reports.c.id))
    artifact = get_artifact(tx, artifact_id) if artifact_id else None
    board = get_board(tx, artifact.board_id) if artifact else None
    brief = get_task(tx, task_id).prompt
    return Case(number, describe(tx, subject), brief, artifact, board, list(reasons))


def author_of(arena: Arena, tx: Connection, subject: Subject, asker: Voter | None) -> Account:
    """Moderators vote too, so they learn this only of what is hidden, and that is recorded."""
    if subject.kind == "brief":
        account_id = tx.scalar(select(lots.c.founder_id).where(lots.c.task_id == subject.id))
    elif is_hidden(tx, subject.id):
        if asker:
            name_artifacts(arena, tx, asker, [subject.id])
        account_id = get_system(tx, get_artifact(tx, subject.id).system_id).owner_id
    else:
        raise BadInput(
            "Hide it first: its author stays unnamed while it can be voted on.", status=409
        )
    if account_id is None:
        raise not_found("It belongs to no account: the operator added it, or declared its system.")
    return get_account(tx, account_id)
