"""Voters, who are stored only as salted hashes."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, select

from buildoff.arena.core import Arena
from buildoff.store.tables import exclusions


@dataclass(frozen=True)
class Voter:
    hash: str
    address: str
    """Also a salted hash."""
    account_id: int | None = None
    """Stays set in a browser that signs out, so that an owner is still known as one."""
    simulated: bool = False
    signed_in: bool = False


def voter_for(
    arena: Arena,
    identity: str,
    address: str,
    *,
    account_id: int | None = None,
    simulated: bool = False,
    signed_in: bool = False,
) -> Voter:
    """`identity` is whatever stays the same for one person, such as the id in their cookie."""
    if simulated and not arena.is_demo:
        raise ValueError("Simulated voters exist only in a demo arena.")
    hashes = arena.keyed_hash("voter", identity), arena.keyed_hash("address", address)
    return Voter(*hashes, account_id, simulated, signed_in)


def is_excluded(voter: ColumnElement[str]) -> ColumnElement[bool]:
    standing = exclusions.c.voter == voter, exclusions.c.lifted_at.is_(None)
    return select(exclusions.c.id).where(*standing).exists()
