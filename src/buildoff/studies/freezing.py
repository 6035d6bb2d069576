"""Freezing: from a study file to a hashed protocol, and the board that collects for it."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, func, insert, select, update

from buildoff.arena.ballots import withdraw_ballots
from buildoff.arena.boards import Board, create_board, find_board, get_board, set_status
from buildoff.arena.core import Arena
from buildoff.arena.systems import Declaration, System, declare_system, get_system
from buildoff.errors import BadInput
from buildoff.hashing import sha256
from buildoff.release.layout import as_document
from buildoff.rules.contract import Contract
from buildoff.rules.protocol import EarlierVersion, Entrant, Frozen, Protocol, Rules
from buildoff.store.tables import ballots, boards, participants, runs, studies
from buildoff.studies.briefs import offer_study_tasks, require_secrecy, tasks_in
from buildoff.studies.feasibility import obstacles
from buildoff.studies.file import StudyFile
from buildoff.studies.records import STUDY_BOARDS, Study, find_studies, moment
from buildoff.validation import validate

_HISTORY = {"version", "changes", "earlier", "changed"}
_SLOTS = {"track", "contract", "pool", "tasks", "runs", "resumes"}


@dataclass(frozen=True)
class HarnessSystem:
    declaration: Declaration
    components: dict[str, str]


def freeze(
    arena: Arena,
    tx: Connection,
    file: StudyFile,
    contract: Contract,
    built_in: Sequence[HarnessSystem] = (),
) -> Study:
    """Freezing the same protocol again changes nothing."""
    find_board(tx, file.name, locked=True)
    versions = find_studies(tx, studies.c.name == file.name)
    if versions and versions[-1].released_at and file.version == versions[-1].version:
        raise BadInput(f'"{file.name}" is released. Raise `version` to run it again.')
    protocol = _protocol(arena, tx, file, contract, built_in)
    changed = _changed(versions[-1].protocol, protocol) if versions else []
    if versions and not changed and file.version == versions[-1].version:
        return versions[-1]
    _require_next_version(file, versions, changed)
    if problems := list(obstacles(protocol)):
        raise BadInput(f"This study could not succeed: {'; '.join(problems)}.")
    if protocol.window.closes <= moment(arena.clock()):
        raise BadInput("window.closes has passed. Give a later date.")
    require_secrecy(tx, protocol)
    history = {"earlier": _history(tx, versions), "changed": tuple(changed)}
    _record(arena, tx, protocol.model_copy(update=history), versions[-1] if versions else None)
    return find_studies(tx, studies.c.name == file.name)[-1]


def _protocol(
    arena: Arena,
    tx: Connection,
    file: StudyFile,
    contract: Contract,
    built_in: Sequence[HarnessSystem],
) -> Protocol:
    pool = [_entrant(file, get_system(tx, label), {}) for label in file.systems]
    pool += [
        _entrant(file, declare_system(arena, tx, one.declaration), one.components)
        for one in built_in
    ]
    tasks = tasks_in(tx, file)
    if len(pool) < 2:
        raise BadInput(
            "A study needs two systems or more. Declare them with `buildoff systems add`, and "
            "list them in `systems`."
        )
    if not tasks:
        raise BadInput("The study has no task. Add [[tasks]] or [[packs]].")
    rules = {name: getattr(file, name) for name in Rules.model_fields}
    pool.sort(key=lambda entrant: entrant.system)
    return validate(
        Protocol, {**rules, "contract": contract, "pool": pool, "tasks": tasks}, file.name
    )


def _entrant(file: StudyFile, system: System, components: dict[str, str]) -> Entrant:
    if system.track != file.track:
        raise BadInput(
            f"{system.label} was declared for the {system.track} track, and the study is on "
            f"{file.track}. Tracks are never pooled: take it out, or declare it for this one."
        )
    return Entrant(system=system.label, declaration=system.declaration, components=components)


def _changed(old: Protocol, new: Protocol) -> list[str]:
    return [name for name, value in new if name not in _HISTORY and getattr(old, name) != value]


def _require_next_version(file: StudyFile, versions: list[Study], changed: list[str]) -> None:
    if not versions and file.version != 1:
        raise BadInput(f'This arena has no earlier "{file.name}", so its version must be 1.')
    if versions and (file.version != len(versions) + 1 or not file.changes):
        differs = f", and this file differs in: {', '.join(changed)}" if changed else ""
        raise BadInput(
            f'Version {len(versions)} of "{file.name}" is frozen{differs}. A change needs '
            f'version = {len(versions) + 1} and changes = "what changed, and why".'
        )


def _history(tx: Connection, versions: list[Study]) -> tuple[EarlierVersion, ...]:
    if not versions:
        return ()
    last = versions[-1]
    newest = EarlierVersion(
        version=last.version,
        sha256=last.sha256,
        frozen_at=last.frozen.frozen_at,
        changes=last.protocol.changes,
        runs=tx.scalar(select(func.count()).where(runs.c.board_id == last.board_id)) or 0,
        votes=get_board(tx, last.board_id).votes,
        released=last.released_at is not None,
    )
    return (*last.protocol.earlier, newest)


def _record(arena: Arena, tx: Connection, protocol: Protocol, last: Study | None) -> None:
    frozen = Frozen(salt=secrets.token_hex(32), frozen_at=moment(arena.clock()), protocol=protocol)
    document = as_document(frozen.model_dump(mode="json"))
    row = {"name": protocol.name, "version": protocol.version, "sha256": sha256(document)}
    if last and _keeps_its_runs(tx, last, protocol):
        kept = ("board_id", "crowd_key", "runs_closed_at")
        row |= {name: getattr(last, name) for name in kept}
        tx.execute(update(boards).where(boards.c.id == last.board_id).values(title=protocol.title))
    else:
        if last:
            _set_aside(arena, tx, last)
        row |= {"board_id": _new_board(arena, tx, protocol).id, "crowd_key": secrets.token_hex(16)}
    tx.execute(insert(studies).values(**row, document=document.decode()))


def _keeps_its_runs(tx: Connection, last: Study, protocol: Protocol) -> bool:
    """Until a voter joins, a change that leaves the slots alone costs no run. Components are
    assigned by a version's salt, so their runs cannot move to another."""
    joined = participants.c.board_id == last.board_id, participants.c.joined_at.is_not(None)
    return not (
        last.released_at
        or protocol.factors
        or _SLOTS.intersection(protocol.changed)
        or tx.scalar(select(func.count()).where(*joined))
    )


def _set_aside(arena: Arena, tx: Connection, last: Study) -> None:
    withdraw_ballots(arena, tx, "withdrawn", ballots.c.board_id == last.board_id)
    set_status(tx, last.board_id, "closed")
    name, title = f"{last.name[:70]}-v{last.version}", last.protocol.title[:180]
    if find_board(tx, name):
        raise BadInput(f'Version {last.version} would be kept as "{name}", which is taken.')
    renamed = {"name": name, "title": f"{title} (version {last.version})"}
    tx.execute(update(boards).where(boards.c.id == last.board_id).values(**renamed))


def _new_board(arena: Arena, tx: Connection, protocol: Protocol) -> Board:
    board = create_board(
        arena,
        tx,
        protocol.name,
        kind=STUDY_BOARDS[protocol.contract.kind],
        track=protocol.track,
        contract=protocol.contract,
        title=protocol.title,
    )
    offer_study_tasks(arena, tx, board, protocol)
    return board
