"""Artifacts and their entries. An active entry is the only test of eligibility for a ballot."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, insert, select, update

from buildoff.arena.ballots import withdraw_ballots
from buildoff.arena.boards import Board, get_board, mark_changed
from buildoff.arena.core import Arena, new_id
from buildoff.arena.pairs import close_pairs, open_pairs
from buildoff.arena.tasks import get_task
from buildoff.rules.contract import ArtifactKind, lock
from buildoff.store.tables import artifacts, ballots, boards, entries, hidings


@dataclass(frozen=True)
class Content:
    """What an artifact is made of. The blobs are already stored."""

    blob: str
    size: int
    diagnostics: dict[str, Any]
    thumbnail: str | None = None


@dataclass(frozen=True)
class Artifact:
    id: int
    public_id: str
    board_id: int
    system_id: int
    task_id: int
    run_id: int | None
    kind: ArtifactKind
    blob: str
    thumbnail: str | None
    size: int
    diagnostics: dict[str, Any]
    listed: bool
    created_at: float


def add_artifact(
    arena: Arena,
    tx: Connection,
    board: Board,
    content: Content,
    *,
    system_id: int,
    task_id: int,
    run: tuple[int, str] | None = None,
) -> Artifact:
    """`run` is the id and public id of the run that made it; an imported artifact has none."""
    run_id, public_id = run or (None, new_id("import"))
    row = {
        **vars(content),
        "public_id": public_id,
        "board_id": board.id,
        "system_id": system_id,
        "task_id": task_id,
        "run_id": run_id,
        "kind": board.contract.kind,
        "listed": False,
        "created_at": arena.clock(),
    }
    artifact = Artifact(**tx.execute(insert(artifacts).returning(artifacts), row).one()._mapping)
    if get_task(tx, task_id).hidden:
        unseen = {"listed": False, "active": False, "hidden_at": arena.clock()}
        tx.execute(insert(hidings).values(artifact_id=artifact.id, **unseen))
    return artifact


def find_artifacts(tx: Connection, *conditions: ColumnElement[bool]) -> list[Artifact]:
    query = select(artifacts).where(*conditions).order_by(artifacts.c.id)
    return [Artifact(*row) for row in tx.execute(query)]


def get_artifact(tx: Connection, artifact_id: int) -> Artifact:
    return find_artifacts(tx, artifacts.c.id == artifact_id)[0]


def set_listed(tx: Connection, listed: bool, *conditions: ColumnElement[bool]) -> None:
    """Like `enter` and `deactivate`, it applies to a hidden artifact only once that is restored."""
    chosen = hidings.c.artifact_id.in_(select(artifacts.c.id).where(*conditions))
    tx.execute(update(hidings).where(chosen).values(listed=listed))
    visible = artifacts.c.id.not_in(select(hidings.c.artifact_id))
    tx.execute(update(artifacts).where(visible, *conditions).values(listed=listed))


def is_hidden(tx: Connection, artifact_id: int) -> bool:
    return bool(
        tx.scalar(select(hidings.c.artifact_id).where(hidings.c.artifact_id == artifact_id))
    )


def _defer(tx: Connection, artifact: Artifact, *, active: bool) -> bool:
    """Whether the artifact is hidden, in which case the change waits."""
    hiding = update(hidings).where(hidings.c.artifact_id == artifact.id)
    return bool(tx.execute(hiding.values(active=active)).rowcount)


def enter(arena: Arena, tx: Connection, artifact: Artifact) -> None:
    """Makes the artifact eligible on its board, for the first time or again."""
    board = get_board(tx, artifact.board_id, locked=True)
    if _defer(tx, artifact, active=True):
        return
    this = update(entries).where(entries.c.artifact_id == artifact.id)
    if not tx.execute(this.values(active=True)).rowcount:
        task = get_task(tx, artifact.task_id)
        row = {
            "artifact_id": artifact.id,
            "board_id": board.id,
            "system_id": artifact.system_id,
            "lock": lock(task.name, task.prompt, board.track, board.contract),
            "active": True,
        }
        tx.execute(insert(entries), row)
    _roster_changed(arena, tx, board, artifact)


def deactivate(arena: Arena, tx: Connection, artifact: Artifact, *, withdraw: bool = True) -> None:
    """Takes the artifact off new ballots, and with `withdraw` open ones. Past votes still count."""
    board = get_board(tx, artifact.board_id, locked=True)
    _defer(tx, artifact, active=False)
    tx.execute(update(entries).where(entries.c.artifact_id == artifact.id).values(active=False))
    if withdraw:
        showing = (ballots.c.left_id == artifact.id) | (ballots.c.right_id == artifact.id)
        withdraw_ballots(arena, tx, "withdrawn", showing)
    _roster_changed(arena, tx, board, artifact)


def _roster_changed(arena: Arena, tx: Connection, board: Board, artifact: Artifact) -> None:
    mark_changed(tx, board.id, roster=True)
    stamp = select(boards.c.roster_stamp).where(boards.c.id == board.id).scalar_subquery()
    this = update(entries).where(entries.c.artifact_id == artifact.id)
    stamped = this.values(stamp_before=board.roster_stamp, stamp_after=stamp)
    entry = tx.execute(stamped.returning(entries.c.lock, entries.c.active)).first()
    if entry and entry.active:
        open_pairs(arena, tx, board.id, artifact.system_id, entry.lock)
    else:
        close_pairs(tx, board.id, artifact.system_id)
