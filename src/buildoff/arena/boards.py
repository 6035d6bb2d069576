"""Boards: artifacts that are rated together, under one contract."""

import secrets
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from sqlalchemy import Connection, bindparam, insert, select, update

from buildoff.arena.core import Arena
from buildoff.errors import BadInput, not_found
from buildoff.hashing import canonical_json
from buildoff.rules.contract import Contract, Track
from buildoff.store.tables import boards
from buildoff.validation import Line, Slug, Strict, validate

Status = Literal["draft", "open", "closed"]
DEFAULT_BOARDS = ("structured", "open", "buildscape")
TRACK_TITLES = {
    "structured": "Structured Harness",
    "open": "Open Harness",
    "buildscape": "Buildscape",
    "imported": "Imported",
}


@dataclass(frozen=True)
class Board:
    id: int
    name: str
    title: str
    kind: str
    track: Track
    contract_json: str
    status: Status
    """A draft is on no public page. Only an open board deals ballots."""
    revision: int
    votes: int
    roster_stamp: str
    created_at: float

    @property
    def contract(self) -> Contract:
        return _parse_contract(self.contract_json)


class _Naming(Strict):
    name: Slug
    title: Line


_parse_contract = lru_cache(maxsize=256)(Contract.model_validate_json)
_BY_NAME = select(boards).where(boards.c.name == bindparam("key"))
_BY_ID = select(boards).where(boards.c.id == bindparam("key"))
_QUERIES = {
    (str, False): _BY_NAME,
    (str, True): _BY_NAME.with_for_update(key_share=True),
    (int, False): _BY_ID,
    (int, True): _BY_ID.with_for_update(key_share=True),
}


def find_board(tx: Connection, key: str | int, *, locked: bool = False) -> Board | None:
    """By name or id. Whatever changes a board's entries, ballots or votes locks the board first."""
    row = tx.execute(_QUERIES[type(key), locked], {"key": key}).first()
    return Board(*row) if row else None


def get_board(tx: Connection, key: str | int, *, locked: bool = False) -> Board:
    if board := find_board(tx, key, locked=locked):
        return board
    raise _no_board(tx, key)


def get_public_board(tx: Connection, name: str, *, locked: bool = False) -> Board:
    board = get_board(tx, name, locked=locked)
    if board.status == "draft":
        raise _no_board(tx, name)
    return board


def _no_board(tx: Connection, key: str | int) -> BadInput:
    names = ", ".join(board.name for board in list_boards(tx))
    return not_found(f'There is no board "{key}". The boards are: {names}.')


def list_boards(tx: Connection, *, drafts: bool = False) -> list[Board]:
    found = [Board(*row) for row in tx.execute(select(boards).order_by(boards.c.id))]
    return [board for board in found if drafts or board.status != "draft"]


def create_board(
    arena: Arena,
    tx: Connection,
    name: str,
    *,
    kind: str,
    track: Track,
    contract: Contract,
    title: str | None = None,
    status: Status = "open",
) -> Board:
    naming = validate(_Naming, {"name": name, "title": title or name}, "board")
    if find_board(tx, naming.name):
        raise BadInput(
            f'There is already a board "{name}". Choose another name.', code="taken", status=409
        )
    tx.execute(
        insert(boards).values(
            **naming.model_dump(),
            kind=kind,
            track=track,
            contract_json=canonical_json(contract.as_json()).decode(),
            status=status,
            roster_stamp=secrets.token_hex(8),
            created_at=arena.clock(),
        )
    )
    return get_board(tx, naming.name)


def set_status(tx: Connection, board_id: int, status: Status) -> None:
    tx.execute(update(boards).where(boards.c.id == board_id).values(status=status))
    mark_changed(tx, board_id)


def mark_changed(tx: Connection, board_id: int, *, roster: bool = False) -> None:
    """Makes the cached standings stale, and with `roster` every process's copy of the entries."""
    stamp = {"roster_stamp": secrets.token_hex(8)} if roster else {}
    changed = update(boards).where(boards.c.id == board_id)
    tx.execute(changed.values(revision=boards.c.revision + 1, **stamp))
