"""Hiding an artifact, or a brief with everything that was made for it."""

from sqlalchemy import Connection, delete, insert, select, update

from buildoff.arena.boards import get_board, list_boards, mark_changed
from buildoff.arena.core import Arena
from buildoff.arena.entries import Artifact, deactivate, enter, find_artifacts, set_listed
from buildoff.arena.moderation.log import action_in_force
from buildoff.arena.moderation.subjects import Subject
from buildoff.arena.tasks import get_task
from buildoff.store.tables import artifacts, entries, hidings, tasks


def apply_hiding(arena: Arena, tx: Connection, subject: Subject) -> None:
    """Brings the subject into line with the log. An artifact is hidden if it or its brief is."""
    if subject.kind == "brief":
        hidden = action_in_force(tx, "hide", subject) is not None
        tx.execute(update(tasks).where(tasks.c.id == subject.id).values(hidden=hidden))
        for board in list_boards(tx, drafts=True):
            mark_changed(tx, board.id)
    key = artifacts.c.task_id if subject.kind == "brief" else artifacts.c.id
    affected = find_artifacts(tx, key == subject.id)
    for artifact in affected:
        itself = Subject.of_content(artifact.task_id, artifact.id)
        if get_task(tx, artifact.task_id).hidden or action_in_force(tx, "hide", itself):
            _conceal(arena, tx, artifact)
        else:
            _restore(arena, tx, artifact)
    for board_id, task_id in {(artifact.board_id, artifact.task_id) for artifact in affected}:
        board = get_board(tx, board_id)
        arena.kind(board).after_hiding(arena, tx, board, task_id)


def _conceal(arena: Arena, tx: Connection, artifact: Artifact) -> None:
    if tx.scalar(select(hidings.c.artifact_id).where(hidings.c.artifact_id == artifact.id)):
        return
    active = tx.scalar(select(entries.c.active).where(entries.c.artifact_id == artifact.id))
    deactivate(arena, tx, artifact)
    set_listed(tx, False, artifacts.c.id == artifact.id)
    was = {"listed": artifact.listed, "active": bool(active)}
    tx.execute(insert(hidings).values(artifact_id=artifact.id, **was, hidden_at=arena.clock()))


def _restore(arena: Arena, tx: Connection, artifact: Artifact) -> None:
    lifted = delete(hidings).where(hidings.c.artifact_id == artifact.id).returning(hidings)
    if was := tx.execute(lifted).first():
        set_listed(tx, was.listed, artifacts.c.id == artifact.id)
        if was.active:
            enter(arena, tx, artifact)
