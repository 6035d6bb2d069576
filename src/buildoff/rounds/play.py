"""Playing a ballot's games: their opaque addresses, and play time on the server's clock."""

import hmac
from dataclasses import dataclass
from typing import get_args

from sqlalchemy import Connection, bindparam, select, update

from buildoff.arena.ballots import IS_OPEN, Ballot, Side, get_ballot, own_ballot
from buildoff.arena.boards import get_board
from buildoff.arena.core import Arena
from buildoff.arena.entries import Artifact, find_artifacts
from buildoff.arena.voters import Voter
from buildoff.errors import BadInput, not_found
from buildoff.rounds.games import IS_PUBLIC
from buildoff.rules.rounds import credit
from buildoff.store.database import upsert
from buildoff.store.tables import artifacts, ballots, entries, plays

LEAST_REPORT_GAP_SECONDS = 0.25
"""A report that comes sooner is not written. Its time is credited with the next one."""
_PLAY = select(plays).where(plays.c.ballot_id == bindparam("ballot"))
_HELD = select(ballots.c.id).where(ballots.c.voter == bindparam("voter"), IS_OPEN)
_TURN_AWAY = update(plays).where(plays.c.ballot_id.in_(_HELD)).values(side=None)


@dataclass(frozen=True)
class PlayTime:
    left: float = 0.0
    right: float = 0.0


def game_url(token: str) -> str:
    return f"/play/{token}/"


def ballot_token(arena: Arena, ballot: Ballot, side: Side) -> str:
    """It shows neither the artifact nor the side, even to the game itself."""
    return f"{ballot.id}-{arena.keyed_hash('game', f'{ballot.id} {side}')}"


def artifact_behind(arena: Arena, tx: Connection, token: str) -> Artifact:
    """`token` is a ballot's, or the id of a public game."""
    allowed = [artifacts.c.public_id == token, IS_PUBLIC]
    if "-" in token:
        ballot = get_ballot(tx, token.partition("-")[0])
        live = ballot.closed_as in (None, "voted") and not ballot.has_expired(arena.clock())
        shown = [
            ballot.artifact_id(side)
            for side in get_args(Side)
            if live
            and hmac.compare_digest(token.encode(), ballot_token(arena, ballot, side).encode())
        ]
        entered = select(entries).where(entries.c.artifact_id == artifacts.c.id, entries.c.active)
        allowed = [artifacts.c.id.in_(shown), entered.exists()]
    for artifact in find_artifacts(tx, artifacts.c.kind == "game", *allowed):
        return artifact
    raise not_found("There is no game here. Its ballot may have closed.")


def play_time(tx: Connection, ballot: Ballot) -> PlayTime:
    row = tx.execute(_PLAY, {"ballot": ballot.id}).first()
    return PlayTime(row.left_seconds, row.right_seconds) if row else PlayTime()


def report_play(
    arena: Arena, ballot_id: str, voter: Voter, side: Side, *, resumed: bool = False
) -> PlayTime:
    """Says that `side` has the focus now. `resumed` says that it had lost it since the last report.

    A voter has one clock, so their sides and ballots together gain no more than the time that
    passes.
    """
    with arena.db.write() as tx:
        board = get_board(tx, own_ballot(tx, ballot_id, voter).board_id, locked=True)
        ballot, now = get_ballot(tx, ballot_id), arena.clock()
        if board.contract.kind != "game":
            raise BadInput("This ballot has no games to play.")
        if ballot.closed_as or ballot.has_expired(now):
            raise BadInput(
                "This ballot is closed. Ask for another.", code="ballot_closed", status=409
            )
        last = tx.execute(_PLAY, {"ballot": ballot.id}).first()
        seconds = {"left": last.left_seconds, "right": last.right_seconds} if last else {}
        seconds = vars(PlayTime()) | seconds
        if last and last.side == side:
            if abs(now - last.reported_at) < LEAST_REPORT_GAP_SECONDS:
                return PlayTime(**seconds)
            seconds[side] += 0 if resumed else credit(now - last.reported_at)
        else:
            tx.execute(_TURN_AWAY, {"voter": voter.hash})
        row = {f"{one}_seconds": s for one, s in seconds.items()} | {
            "side": side,
            "reported_at": now,
        }
        insert = upsert(tx, plays).values(ballot_id=ballot.id, **row)
        tx.execute(insert.on_conflict_do_update(index_elements=["ballot_id"], set_=row))
    return PlayTime(**seconds)
