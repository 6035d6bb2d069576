"""The demo's round: small games that were written for it, at three levels of care."""

from pathlib import Path
from random import Random
from typing import Any

from sqlalchemy import insert

from buildoff.arena.core import Arena
from buildoff.arena.dealer import deal
from buildoff.arena.votes import cast
from buildoff.demo.cast import Crowd
from buildoff.game.submissions import Making
from buildoff.rounds.games import games_of, update_game
from buildoff.rounds.importing import import_games
from buildoff.rounds.publishing import publish
from buildoff.rules.rounds import CATEGORIES, CENTRE, POINTS, PRIMARY, REVIEW_SECONDS
from buildoff.store.tables import plays

ROUND = "arcade"
SKILLS = {"rough-draft": -1.6, "plain-build": 0.0, "polished-build": 1.4}
SIMULATED_COSTS = {"rough-draft": 0.12, "plain-build": 0.65, "polished-build": 1.9}
VOTERS = 28
VOTES_EACH = 3
TOUCH_RATE = 0.7


def fill_round(arena: Arena) -> None:
    board = import_games(
        arena, ROUND, Path(__file__).with_name("games"), title="Arcade round"
    ).board
    with arena.db.write() as tx:
        publish(arena, tx, board)
        games = games_of(tx, board)
        for game in games:
            making = Making(cost_usd=SIMULATED_COSTS[game.system.name], cost_source="simulated")
            update_game(tx, game, making=making.model_dump())
    skills = {game.system.id: SKILLS[game.system.name] for game in games}
    crowd, rng = Crowd(arena, skills, VOTERS), Random(0)
    for voter in crowd.voters * VOTES_EACH:
        ballot = deal(arena, ROUND, voter).ballot
        # The play time is simulated like the vote, since nobody waits for a review here.
        played: dict[str, Any] = dict.fromkeys(["left_seconds", "right_seconds"], REVIEW_SECONDS)
        with arena.db.write() as tx:
            tx.execute(insert(plays), {**played, "ballot_id": ballot.id, "reported_at": 0})
        touched = [PRIMARY, *(name for name in CATEGORIES if rng.random() < TOUCH_RATE)]
        sliders = {name: _position(crowd.lean(ballot)) for name in touched}
        cast(arena, ballot.id, voter, {"sliders": sliders})


def _position(lean: float) -> float:
    return min(POINTS, max(0.0, CENTRE + round(1.5 * lean) / 2))
