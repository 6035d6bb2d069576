"""Publishing: what lets a game onto the round's page, and what lets it onto ballots."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from sqlalchemy import Connection

from buildoff.arena.ballots import withdraw_ballots
from buildoff.arena.boards import Board, mark_changed, set_status
from buildoff.arena.core import Arena
from buildoff.arena.entries import deactivate, enter, set_listed
from buildoff.errors import BadInput, not_found
from buildoff.rounds.games import Game, games_of, update_game
from buildoff.rounds.standings import comparisons_of
from buildoff.rules.rounds import Need, Pair, is_connected, still_needed
from buildoff.store.tables import artifacts, ballots


@dataclass(frozen=True)
class Published:
    entered: list[Game]
    dropped: list[Game]
    models: int
    need: Need
    can_connect: bool


def publish(arena: Arena, tx: Connection, board: Board, *, drop_broken: bool = False) -> Published:
    """Publishes the games that are waiting, and opens the round. The others stay as they are."""
    waiting = [game for game in games_of(tx, board) if not game.published]
    dropped = [g for g in waiting if g.dropped or not g.has_page or (drop_broken and g.is_broken)]
    out = {game.artifact.id for game in dropped}
    entered = [game for game in waiting if game.artifact.id not in out]
    _require_briefs(board, entered)
    for game in waiting:
        update_game(tx, game, published=True, dropped=game.artifact.id in out)
        set_listed(tx, True, artifacts.c.id == game.artifact.id)
    for game in entered:
        enter(arena, tx, game.artifact)
    active = [game for game in games_of(tx, board) if game.active]
    matchups, models = _matchups(active), {game.system.label for game in active}
    if not matchups:
        raise BadInput(
            f'"{board.name}" has no two models with a game for the same task, so there is nothing '
            "to compare. Add more games first."
        )
    set_status(tx, board.id, "open")
    counted, compared = comparisons_of(arena.kind(board).observations(tx, board))
    can_connect = is_connected(models, [*matchups, *compared])
    return Published(entered, dropped, len(models), still_needed(counted, matchups), can_connect)


def _require_briefs(board: Board, entered: list[Game]) -> None:
    if bare := sorted({game.task.name for game in entered if not game.task.prompt}):
        raise BadInput(
            f'"{board.name}" cannot be published while a task has no brief: {", ".join(bare)}. '
            f"Write {bare[0]}/TASK.md and import again, or import with --brief {bare[0]}=TEXT."
        )


def _matchups(active: list[Game]) -> Counter[Pair]:
    by_task: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for game in active:
        by_task[game.task.id][game.system.label] += 1
    matchups: Counter[Pair] = Counter()
    for made in by_task.values():
        for one, other in combinations(sorted(made), 2):
            matchups[one, other] += made[one] * made[other]
    return matchups


def close(arena: Arena, tx: Connection, board: Board) -> None:
    if board.status == "draft":
        raise BadInput(f'"{board.name}" was never published, so there is nothing to close.')
    withdraw_ballots(arena, tx, "withdrawn", ballots.c.board_id == board.id)
    set_status(tx, board.id, "closed")


def choose_games(tx: Connection, board: Board, wanted: Sequence[str]) -> list[Game]:
    """Each of `wanted` is a game's id, its source, `TASK/MODEL`, or a model for all its games."""
    everything, chosen = games_of(tx, board), dict[int, Game]()
    for name in wanted:
        matching = {g.artifact.id: g for g in everything if name.lower() in _names_of(g)}
        if not matching:
            raise not_found(
                f'"{board.name}" has no game "{name}". '
                f"`buildoff rounds show {board.name}` lists them."
            )
        chosen |= matching
    return list(chosen.values())


def _names_of(game: Game) -> set[str]:
    models = game.system.name, game.system.label
    names = [game.artifact.public_id, game.source, *models]
    return {name.lower() for name in (*names, *(f"{game.task.name}/{m}" for m in models))}


def drop(arena: Arena, tx: Connection, game: Game) -> None:
    """Keeps a game off ballots. Its row stays on the page, and its past votes still count."""
    update_game(tx, game, dropped=True)
    if game.active:
        deactivate(arena, tx, game.artifact)
    mark_changed(tx, game.artifact.board_id)


def restore(arena: Arena, tx: Connection, board: Board, game: Game) -> None:
    if game.published and not game.artifact.listed:
        raise BadInput(f"{game.source} was hidden by a moderator, and only one can bring it back.")
    if not game.has_page:
        raise BadInput(f"{game.source} has no page to play.")
    update_game(tx, game, dropped=False)
    if game.published:
        _require_briefs(board, [game])
        enter(arena, tx, game.artifact)
