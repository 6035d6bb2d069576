"""Voxel builds made elsewhere, as a board of their own: `TASK/SYSTEM.vox`, and so on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Connection, select

from buildoff.arena.boards import Board, create_board, find_board, get_board
from buildoff.arena.core import Arena
from buildoff.arena.endings import geometry_of
from buildoff.arena.entries import Content, add_artifact, enter, set_listed
from buildoff.arena.systems import Declaration, declare_system
from buildoff.arena.tasks import Brief, Task, create_task, offer_tasks, tasks_of
from buildoff.errors import BadInput
from buildoff.rules.contract import Contract
from buildoff.store.tables import artifacts
from buildoff.validation import read_text, slugify, validate
from buildoff.voxel import wire
from buildoff.voxel.build import Build
from buildoff.voxel.formats import READABLE, read_build

MAX_FILES = 20_000
BRIEF_NAMES = ("task.md", "task.txt", "prompt.txt")


@dataclass(frozen=True)
class _Found:
    brief: Brief
    declaration: Declaration
    content: Content


@dataclass
class Imported:
    added: int = 0
    already_there: int = 0
    notes: list[str] = field(default_factory=list)


def import_builds(arena: Arena, name: str, tree: Path, prompts: Mapping[str, str]) -> Imported:
    """Adds every build or, if one cannot be read, none. Importing twice changes nothing.

    `prompts` gives briefs by task folder, in place of the folders' own files.
    """
    result = Imported()
    folders = [entry for entry in _listing(tree) if entry.is_dir()]
    if unknown := prompts.keys() - {folder.name for folder in folders}:
        raise BadInput(f'{tree} has no task folder "{min(unknown)}" to give a brief to.')
    files = {folder: list(_build_files(folder, result.notes)) for folder in folders}
    count = sum(map(len, files.values()))
    if not 0 < count <= MAX_FILES:
        raise BadInput(
            f"{tree} has {count:,} builds laid out as TASK/SYSTEM.vox, .schem or .json. "
            f"One import takes from 1 to {MAX_FILES:,}."
        )
    briefs = {f: _brief(f, prompts.get(f.name)) for f in folders if files[f]}
    found = [
        _read(arena, briefs[folder], system, path, result.notes)
        for folder in briefs
        for system, path in files[folder]
    ]
    _add(arena, name, found, result)
    return result


def _listing(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "__")))


def _build_files(task: Path, notes: list[str]) -> Iterator[tuple[str, Path]]:
    """Each file with its system. A folder `SYSTEM/` holds several builds by one system."""
    for entry in _listing(task):
        system, paths = (entry.name, _listing(entry)) if entry.is_dir() else (entry.stem, [entry])
        for path in paths:
            if path.suffix.lower() in READABLE:
                yield system, path
            elif path.name.lower() not in BRIEF_NAMES:
                notes.append(f"{path}: left out, as it is not a build.")


def _brief(folder: Path, given: str | None) -> Brief:
    files = (entry for entry in _listing(folder) if entry.name.lower() in BRIEF_NAMES)
    prompt = given or next(map(read_text, files), None)
    if prompt is None:
        raise BadInput(
            f"{folder} has no brief for voters to go by. "
            f'Write it in TASK.md there, or give --brief "{folder.name}=TEXT".'
        )
    brief = {"id": slugify(folder.name), "title": folder.name, "prompt": prompt}
    return validate(Brief, brief, folder)


def _read(arena: Arena, brief: Brief, system: str, path: Path, notes: list[str]) -> _Found:
    declared = {"name": system, "track": "imported", "model": system, "harness": "not known"}
    declaration = validate(Declaration, declared, path)
    build, remarks = read_build(path)
    if not build.blocks:
        raise BadInput(f"{path} has no blocks. Remove it, and import again.")
    notes += [f"{path}: {remark}" for remark in remarks]
    # Where a file put its build says nothing about it, so each stands on the ground.
    grounded = Build(build.cells, build.colors)
    blob = arena.blobs.put(wire.encode(grounded))
    return _Found(brief, declaration, Content(blob, build.blocks, geometry_of(grounded, {})))


def _board(arena: Arena, tx: Connection, name: str) -> Board:
    board = find_board(tx, name, locked=True)
    if board is None:
        return create_board(arena, tx, name, kind="imported", track="imported", contract=Contract())
    if board.kind != "imported":
        raise BadInput(f'"{name}" is not a board of imported builds. Choose another name.')
    return board


def _add(arena: Arena, name: str, found: list[_Found], result: Imported) -> None:
    # Whatever can be refused is settled before the first build goes in.
    with arena.db.write() as tx:
        board = _board(arena, tx, name)
        known = {task.name: task for task in tasks_of(tx, board)}
        task_ids = [_task(arena, tx, board, known, one.brief).id for one in found]
        declared = {one.declaration.name: one.declaration for one in found}
        system_ids = {key: declare_system(arena, tx, one).id for key, one in declared.items()}
    for one, task_id in zip(found, task_ids, strict=True):
        made_by = {"system_id": system_ids[one.declaration.name], "task_id": task_id}
        # A transaction each, so that a large import does not hold up voting.
        with arena.db.write() as tx:
            is_new = _add_once(arena, tx, board, one.content, **made_by)
        result.added += is_new
        result.already_there += not is_new


def _add_once(
    arena: Arena, tx: Connection, board: Board, content: Content, system_id: int, task_id: int
) -> bool:
    get_board(tx, board.id, locked=True)
    same = select(artifacts.c.id).filter_by(system_id=system_id, task_id=task_id, blob=content.blob)
    if tx.scalar(same):
        return False
    artifact = add_artifact(arena, tx, board, content, system_id=system_id, task_id=task_id)
    enter(arena, tx, artifact)
    set_listed(tx, True, artifacts.c.id == artifact.id)
    return True


def _task(arena: Arena, tx: Connection, board: Board, known: dict[str, Task], brief: Brief) -> Task:
    if brief.id not in known:
        known[brief.id] = create_task(arena, tx, brief)
        offer_tasks(tx, board, {known[brief.id].id: 1.0})
    if known[brief.id].prompt != brief.prompt:
        raise BadInput(
            f'"{board.name}" already has the task "{brief.id}" with another brief. '
            "Builds for different briefs cannot be compared, so rename the folder."
        )
    return known[brief.id]
