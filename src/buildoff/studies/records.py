"""A study's row, its frozen protocol, and the phase that it is in."""

from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, RowMapping, bindparam, select, update

from buildoff.arena.boards import Board, get_board
from buildoff.errors import not_found
from buildoff.rules.contract import ArtifactKind
from buildoff.rules.protocol import Frozen, Protocol
from buildoff.store.tables import studies

STUDY_BOARDS: dict[ArtifactKind, str] = {"voxel": "study", "game": "game-study"}
MAX_CACHED_PROTOCOLS = 64

Phase = Literal["building", "waiting", "voting", "stopped", "released", "replaced"]

_parsed: dict[str, Frozen] = {}


@dataclass(frozen=True)
class Study:
    id: int
    name: str
    version: int
    board_id: int
    sha256: str
    crowd_key: str
    runs_closed_at: float | None
    looks_passed: int
    stopped: bool
    released_at: float | None
    digest: str | None
    frozen: Frozen

    @property
    def protocol(self) -> Protocol:
        return self.frozen.protocol

    def phase(self, board: Board, now: float) -> Phase:
        window = self.protocol.window
        if self.released_at is not None:
            return "released"
        if board.status == "closed":
            return "replaced"
        if self.stopped or moment(now) > window.closes:
            return "stopped"
        if self.runs_closed_at is None:
            return "building"
        return "waiting" if moment(now) < window.opens else "voting"


_ROWS = select(*(studies.c[field.name] for field in fields(Study) if field.name in studies.c))
_ON_BOARD = _ROWS.where(studies.c.board_id == bindparam("board")).order_by(studies.c.id.desc())
_UPDATE = update(studies).where(studies.c.id == bindparam("study"))


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def find_studies(tx: Connection, *conditions: ColumnElement[bool]) -> list[Study]:
    """Every version, oldest first."""
    rows = tx.execute(_ROWS.where(*conditions).order_by(studies.c.id)).mappings().all()
    return [_study(tx, row) for row in rows]


def _study(tx: Connection, row: RowMapping) -> Study:
    if (frozen := _parsed.get(row["sha256"])) is None:
        if len(_parsed) >= MAX_CACHED_PROTOCOLS:
            _parsed.clear()
        frozen = Frozen.model_validate_json(stored(tx, row["id"], "document"))
        _parsed[row["sha256"]] = frozen
    return Study(**row, frozen=frozen)


def stored(tx: Connection, study_id: int, column: str) -> Any:
    """One of the large columns, which a `Study` leaves out."""
    return tx.scalar(select(studies.c[column]).where(studies.c.id == study_id))


def latest_studies(tx: Connection) -> list[Study]:
    return list({study.name: study for study in find_studies(tx)}.values())


def study_on(tx: Connection, board: Board) -> Study:
    return _study(tx, tx.execute(_ON_BOARD, {"board": board.id}).mappings().all()[0])


def get_study(tx: Connection, name: str, *, locked: bool = False) -> tuple[Study, Board]:
    """By its board's name, which the latest version shares with the study."""
    known = {get_board(tx, id_).name for id_ in tx.scalars(select(studies.c.board_id).distinct())}
    if name not in known:
        listed = ", ".join(sorted(known)) or "none"
        raise not_found(f'There is no study "{name}". The studies are: {listed}.')
    board = get_board(tx, name, locked=locked)
    return study_on(tx, board), board


def update_study(tx: Connection, study: Study, **values: Any) -> None:
    tx.execute(_UPDATE, {"study": study.id, **values})
