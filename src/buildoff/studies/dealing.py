"""What a study deals to a participant, and what it keeps count of when they vote."""

from collections import Counter
from collections.abc import Iterator, Set
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, bindparam, insert, select

from buildoff.arena.ballots import Ballot, matchup, withdraw_ballots
from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.pairs import PAIRS, Candidate, Pair, candidates_of
from buildoff.arena.roster import roster_of
from buildoff.arena.systems import LABEL
from buildoff.arena.votes import Answer
from buildoff.errors import BadInput
from buildoff.rules.collection import Instructed, fails_check
from buildoff.rules.informative import REFIT_EVERY, Coverage, guiding_strengths, pair_order
from buildoff.store.tables import artifacts, ballots, pairs, study_ballots, systems
from buildoff.studies.attention import check_due
from buildoff.studies.participants import (
    Participant,
    adopt_exclusions,
    counted_votes,
    update_participant,
)
from buildoff.studies.records import Study, stored, update_study

_NOTED = select(study_ballots.c.instructed).where(study_ballots.c.ballot_id == bindparam("ballot"))
_HISTORY = (
    select(*ballots.c["left_id", "right_id", "pair_id", "closed_as"])
    .add_columns(ballots.c.id, ballots.c.voter, study_ballots.c.instructed)
    .join_from(study_ballots, ballots)
    .where(study_ballots.c.participant_id == bindparam("participant"))
    .where(ballots.c.closed_as.is_(None) | (ballots.c.closed_as == "voted"))
)
_COVERAGE = select(*pairs.c["id", "first_id", "second_id", "dealt"]).where(
    pairs.c.board_id == bindparam("board"), pairs.c.dealable
)
_PAIR = PAIRS.where(pairs.c.id == bindparam("pair"))
_POOL = select(systems.c.id).where(LABEL.in_(bindparam("labels", expanding=True)))


def thanks(study: Study, participant: Participant) -> BadInput:
    code = participant.completion_code(study.protocol.voters)
    message = f"That was your last ballot. Thank you! Your completion code is {code}"
    return BadInput(message, code="study_complete", status=404)


def _history(tx: Connection, participant: Participant) -> list[Row[Any]]:
    """Their ballots that are open or answered, from every browser. The cap bounds them."""
    return list(tx.execute(_HISTORY, {"participant": participant.id}))


def take_back_ballots(arena: Arena, tx: Connection, participant: Participant, voter: str) -> None:
    """Those left open in their other browsers, which would use up their cap unanswered."""
    if left := [b.id for b in _history(tx, participant) if not b.closed_as and b.voter != voter]:
        withdraw_ballots(arena, tx, "withdrawn", ballots.c.id.in_(left))


def study_candidates(
    arena: Arena,
    tx: Connection,
    study: Study,
    board: Board,
    participant: Participant,
    barred: Set[int],
) -> Iterator[Candidate]:
    rules, history = study.protocol.voters, _history(tx, participant)
    if len(history) < rules.cap + rules.checks:
        met = {matchup(ballot.left_id, ballot.right_id) for ballot in history}
        ordered = _ordered_pairs(arena, tx, study, Counter(ballot.pair_id for ballot in history))
        for candidate in candidates_of(arena, roster_of(arena, tx, board), ordered, barred):
            if matchup(candidate.left_id, candidate.right_id) not in met:
                yield candidate
    if all(ballot.closed_as for ballot in history):
        raise thanks(study, participant)


def _ordered_pairs(
    arena: Arena, tx: Connection, study: Study, seen: Counter[int]
) -> Iterator[Pair]:
    rows = tx.execute(_COVERAGE, {"board": study.board_id}).all()
    if not rows:
        return
    ids, first, second, dealt = zip(*rows, strict=True)
    dealer, place = study.protocol.dealer, _places(tx, study)
    coverage = Coverage(
        np.array([place[system] for system in first]),
        np.array([place[system] for system in second]),
        np.array(dealt, dtype=float),
        np.array([seen[pair_id] for pair_id in ids], dtype=float),
    )
    strengths = stored(tx, study.id, "strengths") or [0.0] * len(place)
    noise = np.array([arena.rng.random() for _ in ids])
    for index in pair_order(dealer, coverage, np.array(strengths), noise):
        yield Pair(*tx.execute(_PAIR, {"pair": ids[index]}).one())


def _places(tx: Connection, study: Study) -> dict[int, int]:
    """Each system's place in the dealer's arrays, by its id."""
    ids = tx.scalars(_POOL, {"labels": study.protocol.systems})
    return {system: place for place, system in enumerate(sorted(ids))}


def instructed_on(tx: Connection, ballot: Ballot) -> Instructed | None:
    instructed: Instructed | None = tx.scalar(_NOTED, {"ballot": ballot.id})
    return instructed


def note_ballot(
    tx: Connection, study: Study, participant: Participant, ballot: Ballot
) -> str | None:
    """The answer that the ballot asks for, which is decided the first time that it is dealt."""
    if tx.execute(_NOTED, {"ballot": ballot.id}).first():
        return instructed_on(tx, ballot)
    history = _history(tx, participant)
    checks = sum(earlier.instructed is not None for earlier in history)
    instructed = check_due(study.frozen, participant.id, len(history) - checks, checks)
    row = {"ballot_id": ballot.id, "participant_id": participant.id, "instructed": instructed}
    tx.execute(insert(study_ballots), row)
    return instructed


def note_vote(
    arena: Arena,
    tx: Connection,
    study: Study,
    board: Board,
    participant: Participant,
    ballot: Ballot,
    answer: Answer,
) -> None:
    """`board` is as it was before this vote."""
    adopt_exclusions(tx, study, board)
    instructed = instructed_on(tx, ballot)
    counted = instructed is None and answer.share is not None
    update_participant(
        tx,
        participant,
        answered=participant.answered + (instructed is None),
        counted=participant.counted + counted,
        checks_answered=participant.checks_answered + (instructed is not None),
        checks_failed=participant.checks_failed + fails_check(instructed, answer.share),
        voted_at=arena.clock(),
    )
    if counted and study.protocol.dealer.pairs == "informative":
        _guide_dealer(tx, study, ballot, answer.share or 0.0)
    for size in study.protocol.stopping.sizes[-1:]:
        if board.votes + 1 >= size and counted_votes(tx, study) >= size:
            update_study(tx, study, stopped=True)


def _guide_dealer(tx: Connection, study: Study, ballot: Ballot, share: float) -> None:
    place, sides = _places(tx, study), (ballot.left_id, ballot.right_id)
    makers = select(artifacts.c.id, artifacts.c.system_id).where(artifacts.c.id.in_(sides))
    made_by = dict(tx.execute(makers).all())
    left, right = (place[made_by[artifact]] for artifact in sides)
    points = np.array(stored(tx, study.id, "points") or np.zeros((len(place), len(place))))
    points[left, right] += share
    points[right, left] += 1 - share
    update_study(tx, study, points=points.tolist())
    if round(points.sum()) % REFIT_EVERY == 0:
        earlier = np.array(stored(tx, study.id, "strengths") or np.zeros(len(place)))
        update_study(tx, study, strengths=guiding_strengths(points, earlier).tolist())
