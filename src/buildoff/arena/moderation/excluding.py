"""Excluding a voter, or an account together with what its browsers cast before they signed in."""

from sqlalchemy import Connection, insert, select, update

from buildoff.arena.accounts.voting import account_voter
from buildoff.arena.boards import mark_changed
from buildoff.arena.core import Arena
from buildoff.arena.moderation.log import action_in_force
from buildoff.arena.moderation.subjects import Subject
from buildoff.store.tables import earlier_voters, exclusions, votes


def apply_exclusion(arena: Arena, tx: Connection, subject: Subject) -> None:
    """Brings the subject into line with the log. A voter is excluded if it or its account is."""
    links = [
        (account_voter(arena, account_id).hash, earlier)
        for account_id, earlier in tx.execute(select(earlier_voters))
    ]
    for voter in {subject.key, *(earlier for account, earlier in links if account == subject.key)}:
        covering = voter, *(account for account, earlier in links if earlier == voter)
        action = action_in_force(tx, "exclude", *(Subject("voter", one) for one in covering))
        _set_excluded(arena, tx, voter, action.reason if action else None)


def _set_excluded(arena: Arena, tx: Connection, voter: str, reason: str | None) -> None:
    standing = exclusions.c.voter == voter, exclusions.c.lifted_at.is_(None)
    if reason is None:
        tx.execute(update(exclusions).where(*standing).values(lifted_at=arena.clock()))
    elif not tx.scalar(select(exclusions.c.id).where(*standing)):
        tx.execute(insert(exclusions).values(voter=voter, reason=reason, created_at=arena.clock()))
    voted_on = select(votes.c.board_id).where(votes.c.voter == voter).distinct()
    for board_id in tx.scalars(voted_on).all():
        mark_changed(tx, board_id)
