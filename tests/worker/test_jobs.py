from support.arenas import board_named, field_of, vote_once, voter

from buildoff.arena.boards import set_status
from buildoff.arena.kinds import BoardKind
from buildoff.worker.jobs import Job, due_jobs, run_job


def test_ratings_are_due_until_they_are_refreshed(arena):
    field_of(arena)
    assert due_jobs(arena) == []
    vote_once(arena, voter(arena))
    assert {job.name for job in due_jobs(arena)} == {"standings", "evidence"}
    for job in due_jobs(arena):
        run_job(arena, job)
    assert due_jobs(arena) == []


def test_a_kind_names_its_own_jobs_even_on_a_draft(arena, monkeypatch):
    board, undone = board_named(arena), {"first", "second"}
    with arena.db.write() as tx:
        set_status(tx, board.id, "draft")
    monkeypatch.setattr(
        BoardKind, "due_jobs", lambda _kind, _arena, _tx, on: undone if on.id == board.id else ()
    )
    monkeypatch.setattr(BoardKind, "run_job", lambda _kind, _arena, _on, name: undone.remove(name))
    run_job(arena, Job("checks", board.id, "first"))
    assert due_jobs(arena) == [Job("checks", board.id, "second")]
