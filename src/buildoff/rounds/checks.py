"""Runs build checks and fetches copies for a board's games, outside any transaction."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, select, update

from buildoff.arena.boards import Board, get_board
from buildoff.arena.core import Arena
from buildoff.arena.entries import get_artifact
from buildoff.errors import BadInput
from buildoff.game.browser import has_browser, sealed_browser
from buildoff.game.check import BuildCheck, Checked, check_build
from buildoff.game.fetching import Fetcher
from buildoff.game.outside import trace
from buildoff.game.traits import MAX_MENTIONS, mentions
from buildoff.rounds.games import Game, bundle_of, games_of, update_game
from buildoff.store.tables import artifacts, games, votes

AT_ONCE = 2
GAMES_A_JOB = 20
FETCH_PASSES = 3
"""A check can show a URL that the text did not, and that file can ask for another."""
IS_DUE = games.c.checked_at.is_(None)


def checks_are_due(arena: Arena, tx: Connection, board: Board) -> bool:
    due = select(games).join(artifacts).where(artifacts.c.board_id == board.id, IS_DUE)
    return bool(tx.scalar(select(due.exists()))) and has_browser(arena.settings.chromium)


def check_due_games(arena: Arena, board: Board) -> None:
    """The background job. A browser that will not start is noted, and not tried for ever."""
    with arena.db.read() as tx:
        due = games_of(tx, board, IS_DUE)[:GAMES_A_JOB]
    try:
        check_games(arena, due)
    except BadInput as refusal:
        with arena.db.read() as tx:
            left = games_of(tx, board, IS_DUE, artifacts.c.id.in_([g.artifact.id for g in due]))
        for game in left:
            _record(arena, game, Checked(BuildCheck(reason=str(refusal))))


def check_games(
    arena: Arena, chosen: Sequence[Game], done: Callable[[Game], object] = lambda _: None
) -> None:
    async def check_all() -> None:
        waiting = iter(playable)
        async with sealed_browser(arena.settings.chromium) as browser:

            async def work() -> None:
                for game in waiting:
                    _record(
                        arena, game, await check_build(browser, bundle_of(arena, game.artifact))
                    )
                    done(game)

            await asyncio.gather(*(work() for _ in range(AT_ONCE)))

    if playable := [game for game in chosen if not bundle_of(arena, game.artifact).is_empty]:
        asyncio.run(check_all())


def _record(arena: Arena, game: Game, checked: Checked) -> None:
    own = game.screenshots if game.making.has_screenshots else None
    on_screen = mentions([("on screen", checked.text)], game.maker_names)
    values = {
        "build_check": checked.check.model_dump(),
        "checked_at": arena.clock(),
        "screenshots": own or [arena.blobs.put(picture) for picture in checked.screenshots],
        "clip": checked.clip and arena.blobs.put(checked.clip),
        "outside": sorted({*game.outside, *checked.outside}),
        "mentions": (game.mentions or on_screen)[:MAX_MENTIONS],
    }
    with arena.db.write() as tx:
        get_board(tx, game.artifact.board_id, locked=True)
        # Copies may have been added meanwhile, and then this check is of another game.
        if get_artifact(tx, game.artifact.id).blob == game.artifact.blob:
            update_game(tx, game, **values)


@dataclass
class Fetched:
    files: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    changed: set[int] = field(default_factory=set)
    voted_on: list[str] = field(default_factory=list)
    """Games that were left as they are, since their votes were cast on them so."""


def fetch_copies(arena: Arena, board: Board, allowed: Collection[str] = ()) -> Fetched:
    """Stores what the games load from other hosts, and checks them again without a network."""
    fetcher, result = Fetcher(arena.blobs.put, allowed), Fetched()
    for _ in range(FETCH_PASSES):
        with arena.db.read() as tx:
            wanting = [game for game in games_of(tx, board) if game.outside]
            result.voted_on = [game.source for game in wanting if _has_votes(tx, game)]
        fresh = (game for game in wanting if game.source not in result.voted_on)
        changed = {game.artifact.id for game in fresh if _add_copies(arena, game, fetcher)}
        result.changed |= changed
        if not changed or not has_browser(arena.settings.chromium):
            break
        with arena.db.read() as tx:
            again = games_of(tx, board, artifacts.c.id.in_(changed))
        check_games(arena, again)
    result.files, result.failures = len(fetcher.fetched), fetcher.failures
    return result


def _has_votes(tx: Connection, game: Game) -> bool:
    id_ = game.artifact.id
    on_it = (votes.c.left_id == id_) | (votes.c.right_id == id_)
    cast = select(votes).where(votes.c.board_id == game.artifact.board_id, on_it)
    return bool(tx.scalar(select(cast.exists())))


def _add_copies(arena: Arena, game: Game, fetcher: Fetcher) -> bool:
    old = bundle_of(arena, game.artifact)
    found = trace(old, fetcher, also=game.outside)
    if found.copies == old.manifest.copies:
        return False
    blob = arena.blobs.put(old.manifest.model_copy(update={"copies": found.copies}).encode())
    with arena.db.write() as tx:
        get_board(tx, game.artifact.board_id, locked=True)
        if _has_votes(tx, game):
            return False
        tx.execute(update(artifacts).where(artifacts.c.id == game.artifact.id).values(blob=blob))
        unchecked = {"build_check": BuildCheck().model_dump(), "checked_at": None}
        update_game(tx, game, outside=found.missing, **unchecked)
    return True
