"""Votes cast against votes counted, and the voters who are flagged."""

from dataclasses import dataclass

import polars as pl
from sqlalchemy import Connection, case, func, select

from buildoff.arena.accounts.people import find_accounts
from buildoff.arena.accounts.voting import account_voter
from buildoff.arena.boards import Board, list_boards
from buildoff.arena.core import Arena
from buildoff.arena.observations import read_frame
from buildoff.arena.systems import LABEL
from buildoff.arena.voters import is_excluded
from buildoff.rules.voter_flags import Flag, favouring, following, one_sided, too_fast
from buildoff.store.tables import accounts, artifacts, earlier_voters, exclusions, systems, votes

RECENT_VOTES = 200_000
"""Of each board, for the flags."""


@dataclass(frozen=True)
class Reckoning:
    board: str
    cast: int
    counted: int
    not_counted: dict[str, int]
    """By reason. Together with `counted`, they add up to `cast`."""


@dataclass(frozen=True)
class FlaggedVoter:
    voter: str
    account: str | None
    excluded: bool
    flags: list[Flag]


def reckon_votes(arena: Arena) -> list[Reckoning]:
    with arena.db.read() as tx:
        return [_reckon(arena, tx, board) for board in list_boards(tx)]


def _reckon(arena: Arena, tx: Connection, board: Board) -> Reckoning:
    """`counted` comes from what is really rated, so a filter that loses votes shows up here."""
    reason = case(
        (is_excluded(votes.c.voter), "by an excluded voter"),
        (votes.c.choice == "both_broken", "both broken"),
        (votes.c.share.is_(None), "skipped"),
    )
    each = select(reason.label("reason")).where(votes.c.board_id == board.id).subquery()
    counts = dict(tx.execute(select(each.c.reason, func.count()).group_by(each.c.reason)).all())
    cast, stated = sum(counts.values()), counts.pop(None, 0)
    fates = dict(arena.kind(board).vote_fates(tx, board))
    counts["unexplained"] = stated - sum(fates.values())
    counted = fates.pop("counted", 0)
    return Reckoning(board.name, cast, counted, {r: n for r, n in (counts | fates).items() if n})


def flag_voters(arena: Arena) -> list[FlaggedVoter]:
    """Those who are still counted come first, and among them those with the most flags."""
    with arena.db.read() as tx:
        by_board = [_recent_votes(arena, tx, board) for board in list_boards(tx)]
        flags = _own_system_flags(tx)
        names = {account_voter(arena, one.id).hash: one.name for one in find_accounts(tx)}
        names |= tx.execute(select(earlier_voters.c.voter, accounts.c.name).join(accounts)).all()
        excluded = set(
            tx.scalars(select(exclusions.c.voter).where(exclusions.c.lifted_at.is_(None)))
        )
    everywhere = pl.concat(by_board)
    flags += too_fast(everywhere) + one_sided(everywhere)
    for recent in by_board:
        named = recent.drop_nulls(["left", "right"])
        flags += favouring(named) + following(named)
    voters: dict[str, FlaggedVoter] = {}
    for flag in flags:
        new = FlaggedVoter(flag.voter, names.get(flag.voter), flag.voter in excluded, [])
        voters.setdefault(flag.voter, new).flags.append(flag)
    return sorted(voters.values(), key=lambda one: (one.excluded, -len(one.flags), one.voter))


def _recent_votes(arena: Arena, tx: Connection, board: Board) -> pl.DataFrame:
    """A side is null if its maker may not be named yet."""
    schema = {"voter": str, "left_id": int, "right_id": int, "share": float, "seconds": float}
    schema |= {"cast_at": float, "simulated": bool}
    query = select(*(votes.c[name] for name in schema)).where(votes.c.board_id == board.id)
    recent = read_frame(tx, query.order_by(votes.c.id.desc()).limit(RECENT_VOTES), schema)
    nameable = artifacts.c.board_id == board.id, ~arena.kind(board).withheld()
    makers = dict(tx.execute(select(artifacts.c.id, LABEL).join(systems).where(*nameable)).all())
    # The next ballot is dealt while one is on screen, so its clock starts at the vote before.
    looked = pl.min_horizontal("seconds", pl.col("cast_at").diff().over("voter"))
    sides = {
        side: pl.col(f"{side}_id").replace_strict(makers, default=None, return_dtype=pl.String)
        for side in ("left", "right")
    }
    timed = pl.when(~pl.col("simulated")).then(looked)
    table = recent.sort("cast_at").select("voter", "share", "cast_at", seconds=timed, **sides)
    return table.drop_nulls("share")


def _own_system_flags(tx: Connection) -> list[Flag]:
    """The dealer cannot know an owner in a browser that has never signed in. Later, it may."""
    shown = (artifacts.c.id == votes.c.left_id) | (artifacts.c.id == votes.c.right_id)
    query = (
        select(votes.c.voter, func.count(votes.c.id.distinct()))
        .join_from(earlier_voters, votes, votes.c.voter == earlier_voters.c.voter)
        .join(artifacts, shown)
        .join(systems, systems.c.id == artifacts.c.system_id)
        .where(systems.c.owner_id == earlier_voters.c.account_id, votes.c.share.is_not(None))
        .group_by(votes.c.voter)
    )
    return [
        Flag(voter, "own_system", f"Votes on their own systems before signing in: {count:,}.")
        for voter, count in tx.execute(query)
    ]
