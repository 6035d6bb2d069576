"""The builds that public pages may show. None of this names a maker."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, select, update

from buildoff.arena.boards import Board, get_board
from buildoff.arena.core import Arena
from buildoff.arena.entries import Artifact
from buildoff.arena.runs import get_run
from buildoff.arena.sites import logged_operations, space_of
from buildoff.arena.tasks import Task, find_tasks
from buildoff.errors import not_found
from buildoff.store.tables import artifacts, tasks
from buildoff.voxel import wire
from buildoff.voxel.build import Build
from buildoff.voxel.replay import frames

THUMBNAIL_PIXELS = 480
MAX_STATES = 60
REPLAY_CELLS = 2**28

# A build gives its brief away, so a challenge's builds are as private as the brief.
IS_SHOWN = (
    artifacts.c.listed
    & (artifacts.c.kind == "voxel")
    & artifacts.c.task_id.in_(select(tasks.c.id).where(tasks.c.public))
)


@dataclass(frozen=True)
class Exhibit:
    artifact: Artifact
    task: Task
    board: Board


def exhibits(
    tx: Connection, *conditions: ColumnElement[bool], limit: int, offset: int = 0
) -> list[Exhibit]:
    """Ordered by their random ids, since builds made one after another tend to share a maker."""
    query = select(artifacts).where(IS_SHOWN, *conditions).order_by(artifacts.c.public_id)
    found = [Artifact(*row) for row in tx.execute(query.limit(limit).offset(offset))]
    briefs = {task.id: task for task in find_tasks(tx, tasks.c.id.in_({a.task_id for a in found}))}
    boards = {id_: get_board(tx, id_) for id_ in {artifact.board_id for artifact in found}}
    return [Exhibit(one, briefs[one.task_id], boards[one.board_id]) for one in found]


def get_exhibit(tx: Connection, public_id: str) -> Exhibit:
    found = exhibits(tx, artifacts.c.public_id == public_id, limit=1)
    if not found:
        raise not_found(
            "There is no such public build. One from Buildscape is away while a duel is open on "
            "its lot, and comes back under the same link."
        )
    return found[0]


def exhibited_tasks(tx: Connection) -> list[Task]:
    """The packs' tasks that have a build to show."""
    built = select(artifacts.c.task_id).where(IS_SHOWN)
    return find_tasks(tx, tasks.c.pack.is_not(None), tasks.c.id.in_(built))


def build_of(arena: Arena, artifact: Artifact) -> Build:
    return wire.decode(arena.blobs.get(artifact.blob))


def thumbnail(arena: Arena, artifact: Artifact) -> bytes:
    """Drawn when it is first asked for, and then kept."""
    if artifact.thumbnail:
        return arena.blobs.get(artifact.thumbnail)
    from buildoff.voxel.render import render_png

    picture = render_png(build_of(arena, artifact), size=THUMBNAIL_PIXELS)
    digest = arena.blobs.put(picture)
    with arena.db.write() as tx:
        tx.execute(update(artifacts).where(artifacts.c.id == artifact.id).values(thumbnail=digest))
    return picture


def states_of(arena: Arena, exhibit: Exhibit) -> Iterator[tuple[int, Build]]:
    """States that its run went through: fewer for a large build, since each costs its volume."""
    with arena.db.read() as tx:
        run = get_run(tx, exhibit.artifact.public_id)
    most = min(MAX_STATES, max(2, REPLAY_CELLS // math.prod(exhibit.artifact.diagnostics["size"])))
    return frames(space_of(exhibit.board), logged_operations(arena, run), most)
