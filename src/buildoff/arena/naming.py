"""Showing a voter who made an artifact, which is recorded so that later ballots stay blind."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, select, update

from buildoff.arena.ballots import IS_OPEN, Ballot, own_ballot, withdraw_ballots
from buildoff.arena.boards import get_board
from buildoff.arena.core import Arena
from buildoff.arena.systems import LABEL
from buildoff.arena.voters import Voter
from buildoff.errors import BadInput
from buildoff.store.database import upsert
from buildoff.store.tables import artifacts, ballots, namings, systems


@dataclass(frozen=True)
class Makers:
    left: str
    right: str


@dataclass(frozen=True)
class Revealed(Makers):
    withdrawn: list[str]
    """The voter's open ballots that showed either artifact, and can no longer be voted on."""


def name_artifacts(
    arena: Arena, tx: Connection, voter: Voter, artifact_ids: Collection[int]
) -> dict[int, str]:
    """Each artifact's system. Call this whenever a page or a route shows the two together."""
    if not artifact_ids:
        return {}
    these = artifacts.c.id.in_(artifact_ids)
    made = tx.execute(
        select(artifacts.c.id, artifacts.c.board_id, LABEL).join(systems).where(these)
    )
    found = made.all()
    on_boards = [get_board(tx, id_, locked=True) for id_ in sorted({r.board_id for r in found})]
    rows = [{"voter": voter.hash, "artifact_id": r.id, "named_at": arena.clock()} for r in found]
    tx.execute(upsert(tx, namings).on_conflict_do_nothing(), rows)
    showing = (
        ballots.c.voter == voter.hash,
        ballots.c.left_id.in_(artifact_ids) | ballots.c.right_id.in_(artifact_ids),
    )
    strict = [board.id for board in on_boards if not arena.kind(board).publishes_names]
    withdraw_ballots(arena, tx, "withdrawn", *showing, ballots.c.board_id.in_(strict))
    tx.execute(update(ballots).where(IS_OPEN, *showing).values(named=True))
    return {artifact_id: label for artifact_id, _, label in found}


def makers_known_to(tx: Connection, voter: Voter, artifact_ids: Collection[int]) -> dict[int, str]:
    """The systems of those artifacts that have already been named to the voter."""
    known = namings.c.voter == voter.hash, namings.c.artifact_id.in_(artifact_ids)
    query = select(artifacts.c.id, LABEL).select_from(namings.join(artifacts).join(systems))
    return dict(tx.execute(query.where(*known)).all())


def name_ballot(arena: Arena, tx: Connection, ballot: Ballot, voter: Voter) -> Makers:
    labels = name_artifacts(arena, tx, voter, [ballot.left_id, ballot.right_id])
    return Makers(labels[ballot.left_id], labels[ballot.right_id])


def reveal_ballot(arena: Arena, ballot_id: str, voter: Voter) -> Revealed:
    with arena.db.write() as tx:
        ballot = own_ballot(tx, ballot_id, voter)
        if ballot.closed_as != "voted":
            raise BadInput("Vote first: names come after the vote.", code="not_voted", status=409)
        board = get_board(tx, ballot.board_id)
        if reason := arena.kind(board).why_unnamed(tx, board, ballot):
            raise BadInput(reason, code="names_withheld", status=403)
        held = select(ballots.c.id).where(IS_OPEN, ballots.c.voter == voter.hash)
        before = set(tx.scalars(held))
        makers = name_ballot(arena, tx, ballot, voter)
        return Revealed(makers.left, makers.right, sorted(before - set(tx.scalars(held))))
