"""What a voter has already voted on, or been told the makers of."""

from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select

from buildoff.arena.ballots import matchup
from buildoff.arena.voters import Voter
from buildoff.store.tables import earlier_voters, namings, votes

_VOTED = select(votes.c.matchup).where(votes.c.voter == bindparam("voter"))
# What the voter's browsers voted on before they signed in.
_VOTED_EARLIER = select(votes.c.matchup).where(
    votes.c.voter.in_(
        select(earlier_voters.c.voter).where(earlier_voters.c.account_id == bindparam("account"))
    )
)
_NAMED = select(namings.c.artifact_id).where(namings.c.voter == bindparam("voter"))
_THIS_MATCHUP = votes.c.matchup == bindparam("matchup")
_KNOWS = select(
    _VOTED.where(_THIS_MATCHUP).exists()
    | _VOTED_EARLIER.where(_THIS_MATCHUP).exists()
    | _NAMED.where(namings.c.artifact_id.in_([bindparam("left"), bindparam("right")])).exists()
)


@dataclass(frozen=True)
class History:
    matchups: set[int]
    named: set[int]


def knows_either(tx: Connection, voter: Voter, left_id: int, right_id: int) -> bool:
    """Whether they have voted on these two or know a maker. It costs the same for any history."""
    asked = {"left": left_id, "right": right_id, "matchup": matchup(left_id, right_id)}
    return bool(tx.scalar(_KNOWS, {**_who(voter), **asked}))


def whole_history(tx: Connection, voter: Voter) -> History:
    voted = tx.scalars(_VOTED.union_all(_VOTED_EARLIER), _who(voter))
    return History(set(voted), set(tx.scalars(_NAMED, _who(voter))))


def _who(voter: Voter) -> dict[str, str | int | None]:
    return {"voter": voter.hash, "account": voter.account_id}
