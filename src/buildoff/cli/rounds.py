"""`buildoff rounds`."""

from pathlib import Path
from typing import Annotated

import typer

from buildoff.cli import rounds_text
from buildoff.cli.common import (
    DEFAULT_DATA,
    DataOption,
    Format,
    FormatOption,
    report,
    transaction,
)

app = typer.Typer(name="rounds", help="Import or generate browser games, and open them to voters.")

Round = Annotated[str, typer.Argument(metavar="ROUND")]
Title = Annotated[str | None, typer.Option(help="What pages call a new round.")]
Games = Annotated[
    list[str], typer.Argument(metavar="GAME...", help="An id, a source, TASK/MODEL, or a model.")
]
AllowHost = Annotated[
    list[str] | None,
    typer.Option(metavar="HOST:PORT", help="Fetch from here although its address is private."),
]


@app.command("import")
def import_(
    name: Round,
    source: Annotated[Path, typer.Argument(metavar="DIR", help="A folder, or a zip archive.")],
    brief: Annotated[
        list[str] | None,
        typer.Option(metavar="[TASK=]TEXT", help="A task's brief, or one for all without any."),
    ] = None,
    brief_file: Annotated[
        list[str] | None, typer.Option(metavar="[TASK=]FILE", help="The same, from a file.")
    ] = None,
    title: Title = None,
    fetch: Annotated[
        bool, typer.Option(help="Store copies of what the games load from other hosts.")
    ] = False,
    allow_host: AllowHost = None,
    check: Annotated[bool, typer.Option(help="Run the build check, if there is a browser.")] = True,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Add games to a round, which is made if need be. Importing twice changes nothing."""
    from buildoff.assembly import open_arena
    from buildoff.rounds.checks import fetch_copies
    from buildoff.rounds.importing import import_games, read_briefs

    briefs = read_briefs(brief or [], brief_file or [])
    with open_arena(data) as arena:
        done = import_games(arena, name, source, briefs, title)
        fetched = fetch_copies(arena, done.board, allow_host or ()) if fetch else None
        unchecked = rounds_text.check_quietly(arena, done.board) if check else None
        counts = {"added": len(done.added), "unchanged": done.unchanged, "left_out": done.left_out}
        lines = [f"Added {len(done.added)} games to {done.board.name}."]
        lines += [f"{done.unchanged} were already there."] * bool(done.unchanged)
        lines += [f"Left out: {note}" for note in done.left_out] + [unchecked or ""]
        rounds_text.show_round(arena, done.board, output, counts, lines, fetched)


@app.command()
def create(
    name: Round,
    pack: Annotated[
        Path | None, typer.Option(help="A TOML task pack. By default, the three starter briefs.")
    ] = None,
    title: Title = None,
    shell: Annotated[bool, typer.Option(help="Offer a shell, if it can be sandboxed here.")] = True,
    budget: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=N", help="turns, actions, seconds, output_bytes or tokens."),
    ] = None,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Make a round whose games are generated with `buildoff run --board ROUND`."""
    from buildoff.arena.packs import read_pack
    from buildoff.arena.terms import Terms
    from buildoff.harness.games.shell import has_sandbox
    from buildoff.rounds.boards import STARTER, add_tasks, create_round, game_contract

    briefs, offers_shell = read_pack(pack or STARTER).tasks, shell and has_sandbox()
    budgets = Terms.from_options(None, None, None, budget).budgets
    contract = game_contract(shell=offers_shell, budgets=budgets)
    with transaction(data) as (arena, tx):
        board = create_round(arena, tx, name, contract, title)
        add_tasks(arena, tx, board, briefs)
    ids = [brief.id for brief in briefs]
    why = ", since bubblewrap does not work here" * shell
    text = (
        f"Made {board.name}, with the briefs {', '.join(ids)}. Its contract offers "
        f"{'a sandboxed shell' if offers_shell else f'no shell{why}'}.\n"
        f"Next: buildoff run --board {board.name} --model PROVIDER:NAME"
    )
    report(output, {"round": board.name, "tasks": ids, "contract": contract.as_json()}, text)


@app.command()
def show(name: Round, data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """List a round's games, with whatever needs a look."""
    with rounds_text.opened(data, name) as (arena, board):
        rounds_text.show_round(arena, board, output)


@app.command()
def check(
    name: Round,
    again: Annotated[bool, typer.Option(help="Also the games that have a result.")] = False,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """See in a headless browser whether each game loads and draws, and take its pictures."""
    with rounds_text.opened(data, name) as (arena, board):
        rounds_text.check(arena, board, again=again)
        rounds_text.show_round(arena, board, output)


@app.command()
def fetch(
    name: Round,
    allow_host: AllowHost = None,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Store copies of what the games load from other hosts, and check them again offline."""
    from buildoff.rounds.checks import fetch_copies

    with rounds_text.opened(data, name) as (arena, board):
        fetched = fetch_copies(arena, board, allow_host or ())
        rounds_text.show_round(arena, board, output, fetched=fetched)


@app.command()
def publish(
    name: Round,
    drop_broken: Annotated[
        bool, typer.Option(help="Keep games that failed their build check off ballots.")
    ] = False,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Publish and enter the games that are waiting, and open the round for voting."""
    from buildoff.rounds import publishing
    from buildoff.rounds.boards import get_round

    with transaction(data) as (arena, tx):
        board = get_round(tx, name, locked=True)
        done = publishing.publish(arena, tx, board, drop_broken=drop_broken)
    rounds_text.show_published(board, done, output)


@app.command()
def drop(
    name: Round, games: Games, data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT
) -> None:
    """Keep games off ballots, or make their entries inactive. Past votes still count."""
    from buildoff.rounds import publishing
    from buildoff.rounds.boards import get_round

    with transaction(data) as (arena, tx):
        chosen = publishing.choose_games(tx, get_round(tx, name, locked=True), games)
        for game in chosen:
            publishing.drop(arena, tx, game)
    sources = [game.source for game in chosen]
    report(output, {"dropped": sources}, f"Dropped {', '.join(sources)}.")


@app.command()
def restore(
    name: Round, games: Games, data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT
) -> None:
    """Undo a drop."""
    from buildoff.rounds import publishing
    from buildoff.rounds.boards import get_round

    with transaction(data) as (arena, tx):
        board = get_round(tx, name, locked=True)
        chosen = publishing.choose_games(tx, board, games)
        for game in chosen:
            publishing.restore(arena, tx, board, game)
    sources = [game.source for game in chosen]
    report(output, {"restored": sources}, f"Restored {', '.join(sources)}.")


@app.command()
def close(name: Round, data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """End a round's voting and runs. Its page stays, and publishing opens it again."""
    from buildoff.rounds import publishing
    from buildoff.rounds.boards import get_round

    with transaction(data) as (arena, tx):
        publishing.close(arena, tx, get_round(tx, name, locked=True))
    report(output, {"round": name, "status": "closed"}, f"{name} is closed.")
