"""What the `rounds` commands tell an operator about a round's games."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from buildoff.cli.common import Format, print_json, print_table, report, say
from buildoff.errors import BadInput

if TYPE_CHECKING:
    from buildoff.arena.boards import Board
    from buildoff.arena.core import Arena
    from buildoff.rounds.checks import Fetched
    from buildoff.rounds.games import Game
    from buildoff.rounds.publishing import Published

USUAL_VOTES_EACH = 10


@contextmanager
def opened(data: Path, name: str) -> Iterator[tuple["Arena", "Board"]]:
    from buildoff.assembly import open_arena
    from buildoff.rounds.boards import get_round

    with open_arena(data) as arena:
        with arena.db.read() as tx:
            board = get_round(tx, name)
        yield arena, board


def check(arena: "Arena", board: "Board", *, again: bool = False) -> None:
    from buildoff.rounds.checks import check_games
    from buildoff.rounds.games import games_of

    with arena.db.read() as tx:
        chosen = [g for g in games_of(tx, board) if again or g.build_check.status == "not checked"]
    check_games(arena, chosen, lambda game: say(f"Checked {game.source}", err=True))


def check_quietly(arena: "Arena", board: "Board") -> str | None:
    """Gives the reason, if there is no browser to check with."""
    try:
        check(arena, board)
    except BadInput as refusal:
        return f"Not checked. {refusal}"
    return None


def show_round(
    arena: "Arena",
    board: "Board",
    output: Format,
    facts: dict[str, Any] | None = None,
    lines: Sequence[str] = (),
    fetched: "Fetched | None" = None,
) -> None:
    from buildoff.rounds.games import games_of

    with arena.db.read() as tx:
        games = games_of(tx, board)
    rows, facts = [_row(game) for game in games], dict(facts or {})
    warnings = _warnings(board, games)
    if fetched:
        facts |= {"fetched": fetched.files, "not_fetched": fetched.failures}
        lines = [*lines, f"Fetched {fetched.files} files for {len(fetched.changed)} games."]
        warnings += [f"{url} was not fetched: {why}." for url, why in fetched.failures.items()]
        warnings += [f"{source} has votes, so it was left as it is." for source in fetched.voted_on]
    if output is Format.JSON:
        about = {"round": board.name, "status": board.status, **facts}
        return print_json({**about, "games": rows, "warnings": warnings})
    shown = ("task", "system", "source", "status", "entry", "lines")
    if rows:
        print_table([*shown[:-1], ">lines"], [[row[key] for key in shown] for row in rows])
    waiting = sum(not game.published for game in games)
    next_step = f"{waiting} games wait for `buildoff rounds publish {board.name}`." * bool(waiting)
    return say("\n".join(filter(None, [*lines, *warnings, next_step])) or f"{len(rows)} games.")


def _row(game: "Game") -> dict[str, Any]:
    return {
        "id": game.artifact.public_id,
        "task": game.task.name,
        "system": game.system.label,
        "source": game.source,
        "status": game.status,
        "entry": game.entry,
        "files": game.artifact.diagnostics["files"],
        "lines": game.artifact.size,
        "build_check": game.build_check.model_dump(),
        "outside": game.outside,
        "names_its_maker": game.mentions,
    }


def _warnings(board: "Board", games: Sequence["Game"]) -> list[str]:
    live = [game for game in games if game.entry in ("waiting", "active")]
    bare = sorted({game.task.name for game in live if not game.task.prompt})
    warnings = [f'"{task}" has no brief, which blocks publishing. See --brief.' for task in bare]
    for game in live:
        if game.is_broken:
            why = [game.build_check.reason or "Its harness said so.", *game.build_check.errors[:1]]
            warnings.append(f"{game.source} failed its build check. {' '.join(why)}")
        if game.mentions:
            warnings.append(f"{game.source} may name its maker, in {game.mentions[0]}")
        if game.outside:
            more = f" and {len(game.outside) - 1} more" * (len(game.outside) > 1)
            warnings.append(f"{game.source} loads {game.outside[0]}{more}.")
    if hosts := sorted({urlsplit(url).netloc for game in live for url in game.outside}):
        warnings.append(
            f"Voters' browsers will not contact {', '.join(hosts[:10])}. "
            f"`buildoff rounds fetch {board.name}` stores copies to serve instead."
        )
    return warnings


def show_published(board: "Board", done: "Published", output: Format) -> None:
    from buildoff.rules.rounds import MIN_COMPARISONS

    need, warnings = done.need, _warnings(board, done.entered)
    if not done.can_connect:
        warnings.append("Some models share no task with the rest, so the gate cannot open yet.")
    usual = max(need.voters, -(-need.votes // USUAL_VOTES_EACH))
    gate = (
        f"Ratings appear when each has {MIN_COMPARISONS} counted comparisons. That takes about "
        f"{need.votes:,} more votes, from at least {need.voters:,} voters, since nobody votes "
        f"twice on the same two games. Plan on {usual:,}, at up to {USUAL_VOTES_EACH} votes each."
    )
    lines = [
        f"{board.name} is open at /vote/{board.name}: {len(done.entered)} games entered, "
        f"{len(done.dropped)} dropped, and {done.models} models in all.",
        *[gate] * bool(need.votes),
        *warnings,
    ]
    result = {
        "round": board.name,
        "entered": len(done.entered),
        "dropped": [game.source for game in done.dropped],
        "models": done.models,
        "votes_needed": need.votes,
        "voters_needed": need.voters,
        "warnings": warnings,
    }
    report(output, result, "\n".join(lines))
