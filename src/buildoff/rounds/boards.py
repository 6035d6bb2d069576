"""A round is a board whose artifacts are games. It keeps tasks of its own."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from unicodedata import normalize

from sqlalchemy import Connection, exists, select, update

from buildoff.arena.boards import (
    DEFAULT_BOARDS,
    Board,
    create_board,
    find_board,
    list_boards,
    mark_changed,
)
from buildoff.arena.core import Arena
from buildoff.arena.tasks import Brief, Task, create_task, offer_tasks, tasks_of
from buildoff.errors import BadInput, not_found
from buildoff.game.tools import WITH_SHELL, WITHOUT_SHELL, game_tools
from buildoff.hashing import sha256
from buildoff.rules.contract import Budgets, Contract
from buildoff.store.tables import artifacts, entries, runs, tasks
from buildoff.validation import validate

KIND = "round"
STARTER = Path(__file__).with_name("starter.toml")
IMPORTED = Contract(kind="game")
USUAL_BUDGETS = {"turns": 200, "actions": 2_000, "seconds": 7_200, "output_bytes": 500_000}


def game_contract(*, shell: bool, budgets: dict[str, Any] | None = None) -> Contract:
    """The terms for games that the built-in harness makes."""
    return Contract(
        kind="game",
        tool_set=WITH_SHELL if shell else WITHOUT_SHELL,
        tool_schema_sha256=game_tools(shell=shell).sha256,
        budgets=validate(Budgets, USUAL_BUDGETS | (budgets or {}), "budgets"),
    )


def create_round(
    arena: Arena, tx: Connection, name: str, contract: Contract, title: str | None = None
) -> Board:
    if name.strip().lower() in DEFAULT_BOARDS:
        raise BadInput(f'"{name}" is the name of a default board. Give the round another.')
    return create_board(
        arena, tx, name, kind=KIND, track="open", contract=contract, title=title, status="draft"
    )


def get_round(tx: Connection, name: str, *, locked: bool = False, drafts: bool = True) -> Board:
    board = find_board(tx, name, locked=locked)
    if board and board.kind == KIND and (drafts or board.status != "draft"):
        return board
    known = ", ".join(one.name for one in list_rounds(tx, drafts=drafts)) or "none"
    raise not_found(f'There is no round "{name}". The rounds are: {known}.')


def list_rounds(tx: Connection, *, drafts: bool = False) -> list[Board]:
    return [board for board in list_boards(tx, drafts=drafts) if board.kind == KIND]


def task_id_of(name: str) -> str:
    """For a task that is known by its folder's name."""
    words = re.findall(r"[a-z0-9_.]+", normalize("NFKD", name).lower().replace("'", ""))
    plain = "-".join(words).strip("._-")
    # A name in another script leaves too little to tell it from its neighbours.
    if not plain or len(plain) > 70 or not name.isascii():
        return f"{plain[:70]}-{sha256(name.lower().encode())[:6]}".lstrip("-")
    return plain


def add_tasks(arena: Arena, tx: Connection, board: Board, briefs: Iterable[Brief]) -> None:
    offer_tasks(tx, board, {create_task(arena, tx, brief).id: 1.0 for brief in briefs})


def task_for(
    arena: Arena, tx: Connection, board: Board, name: str, brief: str | None, *, overrule: bool
) -> Task:
    """The round's task of that name. It is added if it is new, with an empty prompt if need be."""
    id_ = task_id_of(name)
    task = next((task for task in tasks_of(tx, board) if task.name.lower() == id_), None)
    if task is None:
        named = validate(Brief, {"id": id_, "title": name[:200], "prompt": "?"}, name)
        titled = named.model_copy(update={"prompt": brief or "", "family": "games"})
        add_tasks(arena, tx, board, [titled])
    elif brief and brief.split() != task.prompt.split():
        _change_brief(tx, board, task, brief, overrule)
    return next(task for task in tasks_of(tx, board) if task.name.lower() == id_)


def _change_brief(tx: Connection, board: Board, task: Task, brief: str, overrule: bool) -> None:
    entered = select(entries).join(artifacts).where(artifacts.c.task_id == task.id).exists()
    if tx.scalar(select(entered | exists().where(runs.c.task_id == task.id))):
        raise BadInput(
            f'"{board.name}" has games entered for "{task.name}" under another brief. '
            "Games for a new brief need a new task name, or a new round."
        )
    if task.prompt and not overrule:
        raise BadInput(
            f'The task "{task.name}" has two different briefs. '
            f"Choose one with --brief-file {task.name}=FILE."
        )
    tx.execute(update(tasks).where(tasks.c.id == task.id).values(prompt=brief))
    mark_changed(tx, board.id, roster=True)
