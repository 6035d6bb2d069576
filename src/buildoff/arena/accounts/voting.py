"""An account as a voter: one voter in every browser, with what each browser had already seen."""

from sqlalchemy import Connection, literal, select

from buildoff.arena.accounts.people import Account, get_account, require_active
from buildoff.arena.ballots import withdraw_ballots
from buildoff.arena.core import Arena
from buildoff.arena.naming import name_artifacts
from buildoff.arena.voters import Voter, voter_for
from buildoff.errors import BadInput
from buildoff.store.database import upsert
from buildoff.store.tables import ballots, earlier_voters, namings, votes


def account_voter(
    arena: Arena, account_id: int, address: str = "", *, signed_in: bool = False
) -> Voter:
    identity = f"account {account_id}"
    return voter_for(arena, identity, address, account_id=account_id, signed_in=signed_in)


def absorb(arena: Arena, tx: Connection, account: Account, anonymous: Voter) -> None:
    """Signing in must not give a second vote on a pair, or make a named build blind again."""
    withdraw_ballots(arena, tx, "withdrawn", ballots.c.voter == anonymous.hash)
    voter = account_voter(arena, account.id)
    sides = ballots.c.left_id, ballots.c.right_id
    same_pair = votes.c.left_id.in_(sides), votes.c.right_id.in_(sides)
    voted = select(votes.c.id).where(votes.c.voter == anonymous.hash, *same_pair).exists()
    withdraw_ballots(arena, tx, "withdrawn", ballots.c.voter == voter.hash, voted)
    named = tx.scalars(select(namings.c.artifact_id).where(namings.c.voter == anonymous.hash))
    name_artifacts(arena, tx, voter, named.all())
    if tx.scalar(select(literal(1)).where(votes.c.voter == anonymous.hash).limit(1)):
        row = {"account_id": account.id, "voter": anonymous.hash}
        tx.execute(upsert(tx, earlier_voters).values(row).on_conflict_do_nothing())


def require_may_vote(arena: Arena, tx: Connection, voter: Voter) -> None:
    if voter.signed_in or voter.simulated:
        return
    if voter.account_id:
        require_active(get_account(tx, voter.account_id))
    if arena.settings.voting_needs_account:
        raise BadInput(
            "This arena takes votes only from people who are signed in. Sign in at /sign-in.",
            code="sign_in_needed",
            status=403,
        )
