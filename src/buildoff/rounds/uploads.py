"""A connected agent, or the built-in harness, hands in a game as its run's artifact."""

import io
from dataclasses import dataclass

from sqlalchemy import select

from buildoff.arena.boards import get_board
from buildoff.arena.core import Arena
from buildoff.arena.endings import Ending, current_run, ended, record_ending
from buildoff.arena.progress import until_current
from buildoff.arena.runs import Run, get_run
from buildoff.arena.systems import System
from buildoff.errors import BadInput
from buildoff.game.bundle import PAGE
from buildoff.game.packing import (
    MAX_GAME_BYTES,
    Selection,
    game_root,
    link_refusal,
    select_files,
    single_file,
)
from buildoff.game.submissions import Making
from buildoff.game.trees import File, read_zip
from buildoff.rounds.games import Intake, maker_names, record_game, take_in
from buildoff.rules.termination import Termination
from buildoff.store.tables import artifacts

MAX_UPLOAD_BYTES = 64 * 2**20
MAX_UPLOAD_ENTRIES = 50_000


@dataclass(frozen=True)
class Receipt:
    id: str
    state_sha256: str
    """Of the game's manifest."""
    files: int
    outside: list[str]
    """What it loads from other hosts, which no voter's browser will."""
    termination: Termination = "finished"


def require_game_run(arena: Arena, system: System, run_id: str) -> Run:
    run = current_run(arena, run_id, system)
    with arena.db.read() as tx:
        board = get_board(tx, run.board_id)
    if board.contract.kind != "game":
        raise BadInput(f'"{board.name}" takes no games: its artifacts are built with tool calls.')
    if run.termination not in (None, "finished"):
        raise ended(run)
    return run


def hand_in(arena: Arena, system: System, run_id: str, content: bytes) -> Receipt:
    """`content` is a zip archive or one HTML page. It finishes the run, and may be sent again."""
    require_game_run(arena, system, run_id)
    manifest = _selection(content).store(arena.blobs.put)
    names = maker_names(system.name, system.declaration["model"], Making())
    intake = take_in(arena, manifest, names)
    run = until_current(arena, run_id, lambda: _finish(arena, run_id, intake))
    if run.termination != "finished" or run.state_sha256 != intake.content.blob:
        raise ended(run)
    return Receipt(run_id, intake.content.blob, len(manifest.files), intake.row["outside"])


def _selection(content: bytes) -> Selection:
    if not content.strip():
        raise BadInput("The body is empty. Send a zip archive of the game, or its one HTML page.")
    if not content.startswith(b"PK"):
        if not content.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<"):
            raise BadInput(
                "The body is neither a zip archive nor an HTML page. Send the file itself, as "
                "`curl --data-binary @game.zip` does."
            )
        return single_file(File(PAGE, len(content), lambda: content))
    tree = read_zip(io.BytesIO(content), "The upload", MAX_GAME_BYTES, MAX_UPLOAD_ENTRIES)
    root = game_root(tree)
    if root is None:
        raise BadInput("The archive has no index.html at its top.")
    selection = select_files(*root)
    if selection.refused_links:
        raise link_refusal(selection.refused_links[0])
    return selection


def _finish(arena: Arena, run_id: str, intake: Intake) -> Run:
    ending = Ending("finished", state_sha256=intake.content.blob, content=intake.content)
    with arena.db.write() as tx:
        run = get_run(tx, run_id)
        if run.termination is None:
            run = record_ending(arena, tx, run, ending)
            made = tx.execute(select(artifacts.c.id).where(artifacts.c.run_id == run.id))
            facts = {"fingerprint": run_id, "source": run_id, "making": {}}
            record_game(tx, made.scalar_one(), intake, **facts)
    return run
