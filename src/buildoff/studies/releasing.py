"""Releasing a stopped study: its folder, and then its briefs, names and artifacts on the site."""

from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import Connection, func, select

from buildoff.arena.audit import audit_record
from buildoff.arena.ballots import withdraw_ballots
from buildoff.arena.boards import Board, get_board, set_status
from buildoff.arena.core import Arena
from buildoff.arena.endings import end_overdue_runs
from buildoff.arena.entries import set_listed
from buildoff.arena.runs import get_run
from buildoff.arena.views import refresh_view
from buildoff.errors import BadInput
from buildoff.release import wording
from buildoff.release.games import pack_game
from buildoff.release.layout import PICTURE_PIXELS
from buildoff.release.writing import Contents, RunFiles, Written, write_release
from buildoff.rules.claims import Course
from buildoff.store.tables import artifacts, ballots
from buildoff.studies.briefs import publish_study_tasks
from buildoff.studies.collecting import game_facts, settle
from buildoff.studies.records import Study, get_study, moment, stored, update_study
from buildoff.studies.slots import require_no_running
from buildoff.studies.standings import FINDINGS
from buildoff.voxel import wire
from buildoff.voxel.render import render_png

# The protocol and the run's summary hold these already.
_REPEATED = ("id", "board", "track", "system", "attested", "task", "contract", "lock", "seed")


def release(arena: Arena, name: str, folder: Path) -> Written:
    """Releasing again writes the same numbers."""
    if arena.is_demo:
        raise BadInput("The demo arena has simulated votes, so nothing in it can be released.")
    end_overdue_runs(arena)
    study, board, course = _stopped(arena, name)
    with arena.db.read() as tx:
        require_no_running(tx, study)
        dealt = tx.scalar(select(func.count()).where(ballots.c.board_id == board.id)) or 0
        collection = course.current.collection
        contents = Contents(
            document=stored(tx, study.id, "document"),
            course=course,
            runs=_run_files(arena, board, course),
            runs_closed_at=moment(study.runs_closed_at) if study.runs_closed_at else None,
            unanswered_ballots=dealt - len(collection.votes),
        )
    written = write_release(folder, contents)
    with arena.db.write() as tx:
        _publish(arena, tx, study, written, collection.as_of.timestamp())
    refresh_view(arena, board.id, "standings")
    return written


def _stopped(arena: Arena, name: str) -> tuple[Study, Board, Course]:
    with arena.db.read() as tx:
        before, board = get_study(tx, name)
    if before.phase(board, arena.clock()) == "replaced":
        raise BadInput(f'"{name}" was replaced by a later version, and cannot be released.')
    study, board, course = settle(arena, name)
    if not course.stopped:
        raise BadInput(
            f'"{name}" has not met its stopping rule. {wording.stopping_rule(study.protocol)} '
            f"Votes counted so far: {course.current.rated.tally.counted:,}.",
            code="not_stopped",
        )
    # Votes may have come in while the look was taken, and the release lists those too.
    return (study, board, course) if before.stopped else settle(arena, name)


def _run_files(arena: Arena, board: Board, course: Course) -> Iterator[RunFiles]:
    """One at a time, since a run's calls can be large."""
    with arena.db.read() as tx:
        facts = game_facts(tx, board)
    for summary in course.current.collection.runs:
        with arena.db.read() as tx:
            run = get_run(tx, summary.id)
            record = audit_record(tx, run, limit=run.calls)
        checked = facts.get(summary.id, {})
        calls, screenshots = record.pop("calls"), checked.pop("screenshots", [])
        audit = {k: v for k, v in record.items() if k not in (*_REPEATED, "next_start")} | checked
        artifact = picture = None
        if summary.artifact_sha256 and board.contract.kind == "voxel":
            artifact = arena.blobs.get(summary.artifact_sha256)
            picture = render_png(wire.decode(artifact), size=PICTURE_PIXELS)
        elif summary.artifact_sha256:
            artifact = pack_game(arena.blobs.get(summary.artifact_sha256), arena.blobs.get)
            picture = arena.blobs.get(screenshots[-1]) if screenshots else None
        yield RunFiles(summary, audit, calls, artifact, picture)


def _publish(arena: Arena, tx: Connection, study: Study, written: Written, when: float) -> None:
    board = get_board(tx, study.board_id, locked=True)
    update_study(tx, study, digest=written.digest)
    if study.released_at is None:
        findings = FINDINGS.dump_json(written.findings).decode()
        update_study(tx, study, released_at=when, findings=findings)
        withdraw_ballots(arena, tx, "withdrawn", ballots.c.board_id == board.id)
        publish_study_tasks(arena, tx, board, study.protocol)
        set_listed(tx, True, artifacts.c.board_id == board.id)
        set_status(tx, board.id, "closed")
