"""The people who vote in a study: inviting them, their joining, and excluding them."""

import hmac
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, bindparam, func, insert, select, update

from buildoff.arena.ballots import withdraw_ballots
from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.voters import Voter
from buildoff.errors import BadInput, not_found
from buildoff.rules.protocol import Voters
from buildoff.rules.stopping import FAILED_CHECKS
from buildoff.store.database import upsert
from buildoff.store.tables import ballots, exclusions, participant_voters, participants
from buildoff.studies.records import Study, get_study
from buildoff.validation import Line, Strict, validate

MAX_PARTICIPANTS = 200_000
MAX_INVITED_AT_ONCE = 10_000
COLLECTING = ("building", "waiting", "voting")


@dataclass(frozen=True)
class Participant:
    id: int
    board_id: int
    label: str
    token: str
    pseudonym: str
    code: str
    answers: dict[str, str]
    joined_at: float | None
    answered: int
    counted: int
    checks_answered: int
    checks_failed: int
    voted_at: float | None
    excluded_after: int | None
    excluded_for: str | None

    def why_excluded(self, rules: Voters) -> str | None:
        return FAILED_CHECKS if self.checks_failed > rules.may_fail else self.excluded_for

    def is_done(self, rules: Voters) -> bool:
        finished = self.answered >= rules.cap and self.checks_answered >= rules.checks
        return finished or self.why_excluded(rules) is not None

    def completion_code(self, rules: Voters) -> str:
        return rules.completion_code or self.code


class Joining(Strict):
    token: Line = Field(description="The last part of the link.")
    participant: Line | None = Field(None, description="The crowd platform's id for this person.")
    answers: dict[Line, Line] = Field({}, max_length=20, description="By stratum.")


class _Labels(Strict):
    labels: list[Line] = Field(max_length=MAX_INVITED_AT_ONCE)


class _Reason(Strict):
    reason: Line


_ON_BOARD = participant_voters.c.board_id == bindparam("board")
_BY_VOTER = (
    select(participants)
    .join(participant_voters)
    .where(_ON_BOARD, participant_voters.c.voter == bindparam("voter"))
)
_UPDATE = update(participants).where(participants.c.id == bindparam("participant"))
_NEWLY_EXCLUDED = (
    select(participants.c.id, exclusions.c.reason)
    .join_from(exclusions, participant_voters, exclusions.c.voter == participant_voters.c.voter)
    .join(participants)
    .where(_ON_BOARD, participants.c.excluded_for.is_(None), exclusions.c.lifted_at.is_(None))
    .where(exclusions.c.created_at <= bindparam("closes"))
)


def find_participants(
    tx: Connection, board_id: int, *more: ColumnElement[bool]
) -> list[Participant]:
    query = select(participants).where(participants.c.board_id == board_id, *more)
    return [Participant(*row) for row in tx.execute(query.order_by(participants.c.id))]


def participant_for(tx: Connection, board_id: int, voter_hash: str) -> Participant | None:
    row = tx.execute(_BY_VOTER, {"board": board_id, "voter": voter_hash}).first()
    return Participant(*row) if row else None


def update_participant(tx: Connection, participant: Participant, **values: Any) -> None:
    tx.execute(_UPDATE, {"participant": participant.id, **values})


def _enrol(tx: Connection, board: Board, labels: Sequence[str]) -> list[Participant]:
    """Somebody who is there already keeps their link."""
    wanted = participants.c.label.in_(labels)
    known = {one.label for one in find_participants(tx, board.id, wanted)}
    rows = [
        {
            "board_id": board.id,
            "label": label,
            "token": secrets.token_hex(16),
            "pseudonym": f"voter-{secrets.token_hex(8)}",
            "code": secrets.token_hex(5).upper(),
        }
        for label in dict.fromkeys(labels)
        if label not in known
    ]
    if rows:
        present = tx.scalar(select(func.count()).where(participants.c.board_id == board.id)) or 0
        if present + len(rows) > MAX_PARTICIPANTS:
            raise BadInput(f"A study may have {MAX_PARTICIPANTS:,} voters at most.", status=409)
        tx.execute(insert(participants), rows)
    return find_participants(tx, board.id, wanted)


def invite(tx: Connection, board: Board, labels: Sequence[str], count: int) -> list[Participant]:
    """`count` more get a number for a label."""
    used = {one.label for one in find_participants(tx, board.id)}.union(labels)
    numbered = (f"voter {number}" for number in range(1, len(used) + count + 1))
    more = [label for label in numbered if label not in used][:count]
    return _enrol(tx, board, validate(_Labels, {"labels": [*labels, *more]}, "invite").labels)


def join_path(board: Board, token: str) -> str:
    return f"/studies/{board.name}/join/{token}"


def invited(tx: Connection, study: Study, token: str) -> Participant | None:
    """Whose link this is, or None for the crowd's."""
    if study.protocol.voters.join == "link":
        for found in find_participants(tx, study.board_id, participants.c.token == token):
            return found
    elif hmac.compare_digest(token.encode(), study.crowd_key.encode()):
        return None
    raise not_found("This link is not one of the study's. Ask whoever sent it for a new one.")


def require_collecting(arena: Arena, study: Study, board: Board) -> None:
    if study.phase(board, arena.clock()) not in COLLECTING:
        raise BadInput(
            "This study is over, and takes no new voter.", code="board_closed", status=409
        )


def join(arena: Arena, name: str, voter: Voter, joining: Joining) -> Participant:
    """Joining again, from any browser, carries on where the participant left off."""
    with arena.db.write() as tx:
        study, board = get_study(tx, name, locked=True)
        present = participant_for(tx, board.id, voter.hash)
        participant = invited(tx, study, joining.token) or _from_crowd(tx, board, joining, present)
        if participant.joined_at is None:
            require_collecting(arena, study, board)
            answers = _checked_answers(study.protocol.voters, joining.answers)
            update_participant(tx, participant, answers=answers, joined_at=arena.clock())
        if present is None or present.id != participant.id:
            _move_to(arena, tx, participant, voter)
        return find_participants(tx, board.id, participants.c.id == participant.id)[0]


def _from_crowd(
    tx: Connection, board: Board, joining: Joining, present: Participant | None
) -> Participant:
    if joining.participant is None:
        raise BadInput("Give your participant id, as the platform that sent you shows it.")
    label = joining.participant.casefold()
    if present and present.label != label:
        raise BadInput(
            "This browser has already joined with another participant id.",
            code="joined_already",
            status=409,
        )
    return _enrol(tx, board, [label])[0]


def _checked_answers(rules: Voters, answers: Mapping[str, str]) -> dict[str, str]:
    for stratum in rules.strata:
        if answers.get(stratum.id) not in stratum.answers:
            choices = ", ".join(stratum.answers)
            raise BadInput(f'Answer "{stratum.question}" ({stratum.id}) with one of: {choices}.')
    return {stratum.id: answers[stratum.id] for stratum in rules.strata}


def _move_to(arena: Arena, tx: Connection, participant: Participant, voter: Voter) -> None:
    """Ballots that this browser's last user left open are taken back."""
    left_open = ballots.c.board_id == participant.board_id, ballots.c.voter == voter.hash
    withdraw_ballots(arena, tx, "withdrawn", *left_open)
    browser = upsert(tx, participant_voters).values(
        board_id=participant.board_id, voter=voter.hash, participant_id=participant.id
    )
    moved = {"participant_id": participant.id}
    tx.execute(browser.on_conflict_do_update(index_elements=["board_id", "voter"], set_=moved))


def exclude(arena: Arena, tx: Connection, name: str, label: str, reason: str) -> Participant:
    """For good, and only while the study collects. The release gives the reason."""
    reason = validate(_Reason, {"reason": reason}, "exclude").reason
    study, board = get_study(tx, name, locked=True)
    if study.phase(board, arena.clock()) not in COLLECTING:
        raise BadInput(f'"{name}" has stopped, so no exclusion can change its result.')
    named = participants.c.label.in_([label, label.casefold()])
    for one in find_participants(tx, board.id, named, participants.c.joined_at.is_not(None)):
        if why := one.why_excluded(study.protocol.voters):
            raise BadInput(f"{label} is excluded already: {why}.")
        update_participant(
            tx, one, excluded_after=board.votes, excluded_for=f"by the operator: {reason}"
        )
        return one
    raise not_found(f'Nobody has joined as "{label}". `buildoff studies voters {name}` lists them.')


def adopt_exclusions(tx: Connection, study: Study, board: Board) -> None:
    """A moderator's exclusion of a voter takes its place in the study's log when it is met."""
    asked = {"board": board.id, "closes": study.protocol.window.closes.timestamp()}
    for participant_id, reason in tx.execute(_NEWLY_EXCLUDED, asked).all():
        excluded = {"excluded_after": board.votes, "excluded_for": f"by a moderator: {reason}"}
        tx.execute(_UPDATE, {"participant": participant_id, **excluded})


def counted_votes(tx: Connection, study: Study) -> int:
    """From counters, to notice a look cheaply. The look itself is found in the vote log."""
    kept = participants.c.checks_failed <= study.protocol.voters.may_fail
    total = select(func.sum(participants.c.counted)).where(
        participants.c.board_id == study.board_id
    )
    return int(tx.scalar(total.where(kept, participants.c.excluded_for.is_(None))) or 0)
