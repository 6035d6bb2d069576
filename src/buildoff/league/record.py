"""The league's observations, standings, and what became of each vote."""

from collections import Counter

import polars as pl
from sqlalchemy import Connection, case, func, select

from buildoff.arena.boards import Board
from buildoff.arena.core import Arena
from buildoff.arena.observations import as_vote_table
from buildoff.arena.standings import Standing, Standings, fit_standings
from buildoff.arena.systems import LABEL
from buildoff.arena.voters import is_excluded
from buildoff.league.duels import (
    CAST,
    COUNTS,
    HAS_ITS_VOTES,
    IS_PENDING,
    IS_RESOLVED,
    find_duels,
    tallies,
)
from buildoff.rules.duels import MIN_DUELS, MIN_LOTS, DuelRecord, is_provisional
from buildoff.store.tables import artifacts, duel_votes, duels, lots, systems, tasks, votes

NOTICE = (
    "Systems choose their lots, so these are league results with selection effects. "
    "They are not official, and do not measure a system in general."
)
NOTES = [
    "One resolved duel is one observation, however many people voted in it.",
    f"A rating is provisional until {MIN_DUELS} resolved duels across {MIN_LOTS} lots.",
]
_HOLDERS_SHARE = {"holder": 1.0, "draw": 0.5, "challenger": 0.0}
_SET_ASIDE = {
    "same_address": "from an address that had voted in the duel",
    "late": "cast after the duel closed",
    "holder_changed": "cast before the lot changed hands",
}
_SCHEMA = {
    **dict.fromkeys(("duel", "left_id", "right_id", "votes"), pl.Int64),
    **dict.fromkeys(("share", "seconds"), pl.Float64),
    **dict.fromkeys(("named", "simulated"), pl.Boolean),
}


def rated_duels(tx: Connection, board: Board) -> pl.DataFrame:
    """The holder is on the left. A duel is recounted without excluded voters, and left out if
    that leaves it short of votes."""
    counts = tallies(tx, IS_RESOLVED)
    having = select(duel_votes.c.duel_id).select_from(CAST).where(COUNTS)
    marked = [set(tx.scalars(having.where(mark))) for mark in (votes.c.named, votes.c.simulated)]
    rows = [
        (
            *(duel.id, *duel.sides, tally.votes),
            *(_HOLDERS_SHARE[tally.outcome], duel.closed_at),
            *(duel.id in ids for ids in marked),
        )
        for duel in find_duels(tx, IS_RESOLVED)
        if duel.has_enough(tally := counts[duel.id])
    ]
    raw = pl.DataFrame(rows, _SCHEMA, orient="row").with_columns(choice=pl.lit("duel"))
    return as_vote_table(tx, board, raw)


def league_standings(arena: Arena, board: Board) -> Standings:
    standings = fit_standings(arena, board, lambda row: row.comparisons > 0)
    with arena.db.read() as tx:
        shown = lots.join(tasks, (tasks.c.id == lots.c.task_id) & ~tasks.c.hidden)
        holders = shown.join(artifacts, artifacts.c.id == lots.c.holder_id).join(systems)
        held = Counter(tx.scalars(select(LABEL).select_from(holders)))
        simulated = select(func.count()).where(votes.c.board_id == board.id, votes.c.simulated)
        changes = {
            "duels": standings.votes_counted,
            "votes_counted": duel_vote_fates(tx)["counted"],
            "votes_simulated": tx.scalar(simulated),
            "tasks": tx.scalar(select(func.count()).select_from(shown)),
            "families": [],
            "notice": NOTICE,
            "notes": [*NOTES, *standings.notes],
            "ratings": [_league_row(row, held[row.system]) for row in standings.ratings],
        }
    return standings.model_copy(update=changes)


def _league_row(row: Standing, lots_held: int) -> Standing:
    provisional = is_provisional(DuelRecord(row.comparisons, row.tasks))
    return row.model_copy(update={"lots_held": lots_held, "provisional": provisional})


def duel_vote_fates(tx: Connection) -> Counter[str]:
    """For the votes that state a preference and whose voter is not excluded."""
    fate = case(
        *((duel_votes.c.set_aside == name, words) for name, words in _SET_ASIDE.items()),
        (IS_PENDING, "waiting in a duel that has not resolved"),
        (
            duels.c.id.in_(select(duels.c.id).where(IS_RESOLVED, HAS_ITS_VOTES).correlate(None)),
            "counted",
        ),
        (IS_RESOLVED, "in a duel that exclusions left short of votes"),
        else_="in a duel that ended unrated",
    )
    stated = votes.c.share.is_not(None), ~is_excluded(votes.c.voter)
    each = select(fate.label("fate")).select_from(CAST.join(duels)).where(*stated).subquery()
    return Counter(dict(tx.execute(select(each.c.fate, func.count()).group_by(each.c.fate)).all()))
