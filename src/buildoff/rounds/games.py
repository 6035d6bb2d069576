"""Games: artifacts with a bundle, and what imports and checks have learned about them."""

from dataclasses import asdict, dataclass, fields
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, insert, select, update

from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.entries import Artifact, Content
from buildoff.arena.systems import System, list_systems
from buildoff.arena.tasks import Task, find_tasks
from buildoff.errors import not_found
from buildoff.game.bundle import Bundle, Manifest
from buildoff.game.check import EMPTY, BuildCheck
from buildoff.game.outside import trace
from buildoff.game.submissions import Making, Status
from buildoff.game.traits import mentions, traits_of
from buildoff.store.tables import artifacts, entries, games, systems, tasks

IS_PUBLIC = artifacts.c.listed & artifacts.c.task_id.in_(
    select(tasks.c.id).where(tasks.c.public, ~tasks.c.hidden)
)
parse_manifest = lru_cache(maxsize=64)(Manifest.model_validate_json)


@dataclass(frozen=True)
class Game:
    artifact: Artifact
    system: System
    task: Task
    active: bool | None
    """None until it has been entered."""
    source: str
    making: Making
    outside: list[str]
    mentions: list[str]
    screenshots: list[str]
    clip: str | None
    build_check: BuildCheck
    published: bool
    dropped: bool

    @property
    def status(self) -> Status:
        """A failure stands, whether our check or its own harness found it."""
        verdicts = {self.build_check.status, self.making.status}
        worst_first: tuple[Status, ...] = ("timeout", "fail", "pass", "not checked")
        return next(status for status in worst_first if status in verdicts)

    @property
    def is_broken(self) -> bool:
        return self.status in ("fail", "timeout")

    @property
    def has_page(self) -> bool:
        return bool(self.artifact.diagnostics["has_page"])

    @property
    def entry(self) -> str:
        if self.active is None:
            return "dropped" if self.dropped else "waiting"
        return "active" if self.active else "inactive"

    @property
    def maker_names(self) -> list[str]:
        return maker_names(self.system.name, self.system.declaration["model"], self.making)


@dataclass(frozen=True)
class Intake:
    """A stored bundle with what its text shows. Making one is slow, and needs no transaction."""

    content: Content
    row: dict[str, Any]


def maker_names(name: str, model: str, making: Making) -> list[str]:
    return [name, model, making.model_name or ""]


def bundle_of(arena: Arena, artifact: Artifact) -> Bundle:
    return Bundle(parse_manifest(arena.blobs.get(artifact.blob)), arena.blobs.get)


def take_in(arena: Arena, manifest: Manifest, names: list[str]) -> Intake:
    bundle = Bundle(manifest, arena.blobs.get)
    traits, is_empty = traits_of(bundle), bundle.is_empty
    diagnostics = {**asdict(traits), "has_page": bool(manifest.files)}
    row = {
        "outside": trace(bundle).missing,
        "mentions": mentions([*bundle.authored(), ("file names", " ".join(manifest.files))], names),
        "screenshots": [],
        "build_check": (EMPTY if is_empty else BuildCheck()).model_dump(),
        "checked_at": arena.clock() if is_empty else None,
    }
    return Intake(Content(arena.blobs.put(manifest.encode()), traits.lines, diagnostics), row)


def record_game(tx: Connection, artifact_id: int, intake: Intake, **row: Any) -> None:
    tx.execute(insert(games), {**intake.row, "artifact_id": artifact_id, **row})


def update_game(tx: Connection, game: Game, **values: Any) -> None:
    tx.execute(update(games).where(games.c.artifact_id == game.artifact.id).values(**values))


def find_games(tx: Connection, *conditions: ColumnElement[bool]) -> list[Game]:
    """By task, then by system."""
    own = [games.c[field.name] for field in fields(Game) if field.name in games.c]
    query = select(artifacts, entries.c.active, *own).select_from(
        artifacts.join(games).outerjoin(entries)
    )
    rows = tx.execute(query.where(*conditions)).mappings().all()
    makers = {s.id: s for s in list_systems(tx, systems.c.id.in_({r["system_id"] for r in rows}))}
    briefs = {t.id: t for t in find_tasks(tx, tasks.c.id.in_({r["task_id"] for r in rows}))}
    found = []
    for row in rows:
        facts: dict[str, Any] = {column.name: row[column.name] for column in own}
        facts.update(making=Making(**row["making"]), build_check=BuildCheck(**row["build_check"]))
        artifact = Artifact(**{column.name: row[column.name] for column in artifacts.c})
        made = makers[artifact.system_id], briefs[artifact.task_id]
        found.append(Game(artifact, *made, row["active"], **facts))
    return sorted(found, key=lambda g: (g.task.name, g.system.label.lower(), g.artifact.id))


def games_of(tx: Connection, board: Board, *conditions: ColumnElement[bool]) -> list[Game]:
    return find_games(tx, artifacts.c.board_id == board.id, *conditions)


def get_public_game(tx: Connection, public_id: str) -> Game:
    found = find_games(tx, IS_PUBLIC, artifacts.c.public_id == public_id)
    if not found:
        raise not_found("There is no such public game.")
    return found[0]


def needs_keyboard(tx: Connection, board: Board) -> bool:
    """Whether any game that can be dealt listens for keys, and not for touches."""
    dealt = select(entries).join(artifacts).where(entries.c.board_id == board.id, entries.c.active)
    keyed = artifacts.c.diagnostics["needs_keyboard"].as_boolean()
    return bool(tx.scalar(select(dealt.where(keyed).exists())))
