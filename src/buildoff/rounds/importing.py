"""Adds a folder or a zip of games to a round: all of them, or on any refusal none."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, select

from buildoff.arena.boards import Board, find_board, mark_changed
from buildoff.arena.core import Arena
from buildoff.arena.entries import add_artifact
from buildoff.arena.systems import Declaration, System, declare_system
from buildoff.arena.tasks import Task
from buildoff.errors import BadInput
from buildoff.game.check import as_screenshot
from buildoff.game.layouts import find_games
from buildoff.game.submissions import Submission, checked_brief
from buildoff.game.trees import open_tree
from buildoff.hashing import json_sha256, sha256
from buildoff.rounds.boards import IMPORTED, KIND, create_round, task_for, task_id_of
from buildoff.rounds.games import Intake, games_of, maker_names, record_game, take_in
from buildoff.store.tables import games
from buildoff.validation import read_text, validate

MAX_GAMES = 5_000
MAX_SCREENSHOTS = 6
MAX_SCREENSHOT_BYTES = 32 * 2**20
_NAMED = re.compile(r"([\w.-]{1,80}(?: [\w.-]{1,80}){0,3})=(.*)", re.DOTALL)
_THREADS = 4  # Storing waits on the disk, and hashing frees the interpreter.


@dataclass(frozen=True)
class Imported:
    board: Board
    added: list[int]
    """Artifacts."""
    unchanged: int
    left_out: list[str]


@dataclass(frozen=True)
class _Stored:
    found: Submission
    fingerprint: str
    intake: Intake | None
    """None for a game that the round already has."""
    screenshots: list[str]


def read_briefs(texts: Sequence[str], paths: Sequence[str]) -> dict[str, str]:
    """From options of the forms `[TASK=]TEXT` and `[TASK=]FILE`."""
    briefs = {}
    for option in (*texts, *paths):
        named = _NAMED.fullmatch(option)
        task, value = named.groups() if named else ("", option)
        text = read_text(Path(value).expanduser()) if option in paths else value
        if not (brief := checked_brief(text, option[:80])):
            raise BadInput(f'The brief in "{option}" is empty.')
        briefs[task] = brief
    return briefs


def import_games(
    arena: Arena,
    name: str,
    path: Path,
    briefs: Mapping[str, str] | None = None,
    title: str | None = None,
) -> Imported:
    """`briefs` is by task, and overrules the tree's own. Under "" it is for every task without."""
    with arena.db.read() as tx:
        _require_importable(find_board(tx, name))
        known = set(tx.scalars(select(games.c.fingerprint)))
    with open_tree(path) as root:
        findings = find_games(root)
        _require_games(path, findings.games, findings.left_out)
        given = _given_briefs(findings.games, briefs or {})
        store = _Store(arena, name, known)
        with ThreadPoolExecutor(_THREADS) as pool:
            stored = list(pool.map(store, findings.games))
    with arena.db.write() as tx:
        board = find_board(tx, name, locked=True) or create_round(arena, tx, name, IMPORTED, title)
        added = _record(arena, tx, board, stored, given)
    return Imported(board, added, len(stored) - len(added), findings.left_out)


def _require_importable(board: Board | None) -> None:
    if board and board.kind != KIND:
        raise BadInput(f'"{board.name}" is a board, and no round. Give the round another name.')
    if board and board.contract != IMPORTED:
        raise BadInput(
            f'The games of "{board.name}" are made under its contract, which imported ones were '
            "not held to. Import these as another round."
        )


def _require_games(path: Path, found: list[Submission], left_out: list[str]) -> None:
    if not found:
        raise BadInput(
            f"{path} holds no games. Give run folders with result.json, or TASK/MODEL/index.html, "
            f"or TASK/MODEL.html. {' '.join(left_out[:5])}".strip()
        )
    if len(found) > MAX_GAMES:
        raise BadInput(f"{path} holds more than {MAX_GAMES:,} games. Import it in parts.")


def _given_briefs(found: list[Submission], briefs: Mapping[str, str]) -> dict[str, str]:
    given = {task and task_id_of(task): text for task, text in briefs.items()}
    names = {task_id_of(game.task) for game in found}
    for unknown in sorted(given.keys() - names - {""}):
        raise BadInput(
            f'A brief was given for "{unknown}", and the tasks are: {", ".join(sorted(names))}.'
        )
    return given


class _Store:
    def __init__(self, arena: Arena, round_name: str, known: set[str]) -> None:
        self._arena, self._round, self._known = arena, round_name, known
        self._stored: set[str] = set()

    def __call__(self, found: Submission) -> _Stored:
        manifest = found.selection.store(self._put)
        about = [self._round, task_id_of(found.task), found.model.lower(), manifest.files]
        # Two runs can end in the same files, and two spellings of a plain tree are one game.
        fingerprint = json_sha256([*about, found.source if found.is_run else None])
        if fingerprint in self._known:
            return _Stored(found, fingerprint, None, [])
        names = maker_names(found.model, found.model, found.making)
        small = [file for file in found.screenshots if file.size <= MAX_SCREENSHOT_BYTES]
        pictures = filter(None, (as_screenshot(f.read()) for f in small[:MAX_SCREENSHOTS]))
        intake = take_in(self._arena, manifest, names)
        return _Stored(found, fingerprint, intake, [self._put(picture) for picture in pictures])

    def _put(self, content: bytes) -> str:
        """Every run holds the same libraries, which need not go to the store each time."""
        digest = sha256(content)
        if digest not in self._stored:
            self._stored.add(self._arena.blobs.put(content))
        return digest


def _record(
    arena: Arena, tx: Connection, board: Board, stored: list[_Stored], given: dict[str, str]
) -> list[int]:
    known = set(tx.scalars(select(games.c.fingerprint)))
    spellings = {game.system.name.lower(): game.system.name for game in games_of(tx, board)}
    briefs: dict[tuple[str, str | None], Task] = {}
    added = []
    for game in stored:
        found, is_new = game.found, game.fingerprint not in known
        key = found.task, found.brief
        task = briefs[key] = briefs.get(key) or _task(arena, tx, board, found, given, is_new)
        if game.intake and is_new:
            known.add(game.fingerprint)
            system = _maker(arena, tx, found, spellings)
            content = game.intake.content
            made = add_artifact(arena, tx, board, content, system_id=system.id, task_id=task.id)
            added.append(made.id)
            record_game(
                tx,
                added[-1],
                game.intake,
                fingerprint=game.fingerprint,
                source=found.source,
                making=found.making.model_dump() | {"has_screenshots": bool(game.screenshots)},
                screenshots=game.screenshots,
            )
    if added:
        mark_changed(tx, board.id)
    return added


def _task(
    arena: Arena, tx: Connection, board: Board, game: Submission, given: dict[str, str], new: bool
) -> Task:
    chosen = given.get(task_id_of(game.task))
    task = task_for(arena, tx, board, game.task, chosen, overrule=True)
    # The brief of a game that is already here may have been overruled, and that stands.
    if not chosen and (new or not task.prompt):
        fallback = None if task.prompt else given.get("")
        task = task_for(arena, tx, board, game.task, game.brief or fallback, overrule=False)
    return task


def _maker(arena: Arena, tx: Connection, game: Submission, spellings: dict[str, str]) -> System:
    name = game.model.replace("@", "-").strip()
    name = spellings.setdefault(name.lower(), name)
    declared = {"name": name, "track": "open", "model": name, "harness": game.harness}
    return declare_system(arena, tx, validate(Declaration, declared, game.source))
