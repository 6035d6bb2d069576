"""Reads what a study has collected, and takes the looks that have fallen due."""

from collections import Counter
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, select

from buildoff.arena.boards import Board, get_board
from buildoff.arena.core import Arena
from buildoff.arena.moderation.log import find_actions
from buildoff.arena.moderation.subjects import Subject
from buildoff.arena.systems import LABEL
from buildoff.arena.voters import is_excluded
from buildoff.rules.claims import Course, course_of
from buildoff.rules.collection import Collection, Exclusion, Participant, RunSummary, Vote
from buildoff.rules.contract import lock
from buildoff.rules.stopping import fates
from buildoff.store.tables import (
    actions,
    artifacts,
    ballots,
    entries,
    games,
    participants,
    runs,
    study_ballots,
    systems,
    tasks,
    votes,
)
from buildoff.studies.participants import adopt_exclusions, counted_votes, find_participants
from buildoff.studies.records import Study, get_study, moment, study_on, update_study


def read_collection(tx: Connection, study: Study, board: Board, now: float) -> Collection:
    # Votes first, so that each one's voter and runs are there however the database isolates reads.
    cast = _votes(tx, board)
    joined = find_participants(tx, board.id, participants.c.joined_at.is_not(None))
    voters = [
        Participant(
            id=one.pseudonym,
            answers=one.answers,
            joined_at=moment(one.joined_at or 0),
            exclusion=Exclusion(after=one.excluded_after or 0, reason=one.excluded_for)
            if one.excluded_for
            else None,
        )
        for one in sorted(joined, key=lambda one: one.pseudonym)
    ]
    as_of = moment(study.released_at or now)
    return Collection(study.protocol, _runs(tx, study, board), voters, cast, as_of)


def _runs(tx: Connection, study: Study, board: Board) -> list[RunSummary]:
    query = (
        select(runs.c.public_id, LABEL.label("system"), tasks.c.name, tasks.c.prompt)
        .add_columns(*runs.c["seed", "termination", "resumed"], *artifacts.c["blob", "size"])
        .add_columns(entries.c.lock, runs.c.task_id, artifacts.c.id.label("artifact_id"))
        .join_from(runs, systems, systems.c.id == runs.c.system_id)
        .join(tasks, tasks.c.id == runs.c.task_id)
        .outerjoin(artifacts, artifacts.c.run_id == runs.c.id)
        .outerjoin(entries, entries.c.artifact_id == artifacts.c.id)
        .where(runs.c.board_id == board.id)
    )
    hidden = _first_hidden(tx, study)

    def hidden_at(task_id: int, artifact_id: int | None) -> datetime | None:
        subjects = (str(Subject.of_content(task_id, own)) for own in (artifact_id, None))
        return min((hidden[one] for one in subjects if one in hidden), default=None)

    return [
        RunSummary(
            id=row.public_id,
            system=row.system,
            task=row.name,
            lock=row.lock or lock(row.name, row.prompt, board.track, board.contract),
            seed=row.seed,
            termination=row.termination,
            resumed=row.resumed,
            artifact_sha256=row.blob if row.lock else None,
            size=row.size,
            hidden_at=hidden_at(row.task_id, row.artifact_id) if row.artifact_id else None,
        )
        for row in tx.execute(query.order_by(runs.c.id))
    ]


def _first_hidden(tx: Connection, study: Study) -> dict[str, datetime]:
    """By subject. It is read from the log, where restoring something erases nothing."""
    until = [actions.c.created_at <= study.released_at] if study.released_at else []
    newest_first = find_actions(tx, actions.c.verb == "hide", *until)
    return {action.subject: moment(action.created_at) for action in newest_first}


def game_facts(tx: Connection, board: Board) -> dict[str, dict[str, Any]]:
    """By run, what the checks found in its game."""
    found = games.c["build_check", "outside", "mentions", "screenshots"]
    query = select(artifacts.c.public_id, *found).join_from(games, artifacts)
    rows = tx.execute(query.where(artifacts.c.board_id == board.id))
    return {run_id: dict(zip(found.keys(), facts, strict=True)) for run_id, *facts in rows}


def _votes(tx: Connection, board: Board) -> list[Vote]:
    query = (
        select(votes, participants.c.pseudonym, study_ballots.c.instructed, ballots.c.dealt_at)
        .join_from(votes, ballots)
        .join(study_ballots, study_ballots.c.ballot_id == votes.c.ballot_id)
        .join(participants)
        .where(votes.c.board_id == board.id)
    )
    rows = tx.execute(query.order_by(votes.c.id)).all()
    made = select(artifacts.c.id, artifacts.c.public_id).where(artifacts.c.board_id == board.id)
    run_of, networks = dict(tx.execute(made).all()), dict[str, int]()
    return [
        Vote(
            ballot=row.ballot_id,
            voter=row.pseudonym,
            network=networks.setdefault(row.address, len(networks) + 1),
            left=run_of[row.left_id],
            right=run_of[row.right_id],
            choice=row.choice,
            share=row.share,
            detail=row.detail,
            instructed=row.instructed,
            named=row.named,
            simulated=row.simulated,
            dealt_at=moment(row.dealt_at),
            cast_at=moment(row.cast_at),
        )
        for row in rows
    ]


def stated_fates(tx: Connection, study: Study, board: Board) -> Counter[str]:
    """What becomes of the votes that state a preference, and whose voter the arena counts."""
    collection = read_collection(tx, study, board, study.frozen.frozen_at.timestamp())
    stated = votes.c.board_id == board.id, votes.c.share.is_not(None), ~is_excluded(votes.c.voter)
    wanted = set(tx.scalars(select(votes.c.ballot_id).where(*stated)))
    fated = zip(collection.votes, fates(collection, course_of(collection).current.cut), strict=True)
    return Counter(fate for vote, fate in fated if vote.ballot in wanted)


def look_is_due(tx: Connection, study: Study, board: Board) -> bool:
    """The last look needs no job: the vote that reaches it stops the study."""
    waiting = study.protocol.stopping.sizes[study.looks_passed : -1]
    if not waiting or study.stopped or board.status != "open" or board.votes < waiting[0]:
        return False
    return counted_votes(tx, study) >= waiting[0]


def settle(arena: Arena, name: str) -> tuple[Study, Board, Course]:
    """Finds the looks in the vote log, and stops the study if one of them did."""
    with arena.db.write() as tx:
        study, board = get_study(tx, name, locked=True)
        if board.status == "open" and not study.stopped:
            adopt_exclusions(tx, study, board)
    with arena.db.read() as tx:
        collection = read_collection(tx, study, board, arena.clock())
    course = course_of(collection)
    with arena.db.write() as tx:
        board = get_board(tx, board.id, locked=True)
        latest = study_on(tx, board)
        # Somebody else may have read a longer log meanwhile.
        passed = max(latest.looks_passed, len(course.passed))
        stopped = latest.stopped or (course.stopped and latest.id == study.id)
        update_study(tx, latest, looks_passed=passed, stopped=stopped)
        return study_on(tx, board), board, course
