"""The boards of the two controlled tracks, and their contracts."""

from itertools import count

from sqlalchemy import Connection, delete, exists, select, update

from buildoff.arena.boards import TRACK_TITLES, Board, create_board, find_board
from buildoff.arena.core import Arena
from buildoff.arena.packs import STARTER, add_pack, offer_current_tasks, read_pack
from buildoff.arena.terms import CONTROLLED_TRACKS, Terms
from buildoff.errors import BadInput
from buildoff.rules.contract import Contract, Track
from buildoff.store.tables import board_tasks, boards, runs, standings


def set_up_tracks(arena: Arena, tx: Connection) -> None:
    add_pack(arena, tx, read_pack(STARTER))
    for track in CONTROLLED_TRACKS:
        add_track_board(arena, tx, track, track, Terms().contract(track), TRACK_TITLES[track])


def add_track_board(
    arena: Arena, tx: Connection, name: str, track: Track, contract: Contract, title: str | None
) -> Board:
    board = create_board(arena, tx, name, kind="track", track=track, contract=contract, title=title)
    offer_current_tasks(tx, board)
    return board


def change_contract(arena: Arena, tx: Connection, board: Board, contract: Contract) -> str | None:
    """Starts a new board under the same name. Returns the name that the old one is kept under,
    or None if there was nothing to keep."""
    if board.kind != "track":
        raise BadInput(f'"{board.name}" is not a controlled track, so its contract cannot change.')
    if contract == board.contract:
        return None
    kept: str | None = None
    this = boards.c.id == board.id
    if tx.scalar(select(exists().where(runs.c.board_id == board.id))):
        names = (f"{board.name[:70]}-{number}" for number in count(1))
        kept = next(name for name in names if not find_board(tx, name))
        title = f"{board.title[:150]} (earlier contract)"
        renamed = update(boards).where(this).values(revision=boards.c.revision + 1)
        tx.execute(renamed.values(name=kept, title=title, status="closed"))
    else:
        for table in (board_tasks, standings):
            tx.execute(delete(table).where(table.c.board_id == board.id))
        tx.execute(delete(boards).where(this))
    add_track_board(arena, tx, board.name, board.track, contract, board.title)
    return kept
