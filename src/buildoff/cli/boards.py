"""`buildoff boards`."""

from pathlib import Path
from typing import Annotated

import typer

from buildoff.cli.common import (
    DEFAULT_DATA,
    DataOption,
    Format,
    FormatOption,
    print_json,
    print_table,
    report,
    report_rows,
    say,
    transaction,
)

app = typer.Typer(name="boards", help="List boards, read their ratings, and set their contracts.")

Size = Annotated[str | None, typer.Option(help="The arena: one side, or XxYxZ. Up to 512.")]
Colors = Annotated[str | None, typer.Option(help="palette or rgb.")]
Palette = Annotated[Path | None, typer.Option(help='A TOML file of lines like red = "#d63a34".')]
Budget = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=N",
        help="turns, actions, blocks_per_call, total_blocks, seconds, output_bytes or tokens.",
    ),
]


@app.command("list")
def list_(data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """List the boards."""
    from buildoff.arena.boards import list_boards

    with transaction(data) as (_, tx):
        found = list_boards(tx, drafts=True)
    shown = ("name", "kind", "track", "status", "votes")
    report_rows(output, "boards", [{n: getattr(b, n) for n in shown} for b in found], "No boards.")


@app.command()
def show(name: str, data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """Print a board's standings, as its page shows them."""
    from buildoff.arena.boards import get_board
    from buildoff.arena.standings import NOTICE
    from buildoff.assembly import open_arena

    with open_arena(data) as arena:
        with arena.db.read() as tx:
            board = get_board(tx, name)
        standings = arena.kind(board).standings(arena, board)
    if output is Format.JSON:
        return print_json(standings.model_dump(mode="json"))
    say(f"{board.title}: {standings.votes_cast:,} votes cast, {standings.votes_counted:,} counted.")
    if standings.votes_simulated:
        say(f"{standings.votes_simulated:,} of the votes are simulated.")
    if not standings.ratings and standings.notice != NOTICE:
        return say(standings.notice)
    if not standings.ratings:
        return say("No systems yet. Declare one with `buildoff systems add`.")
    # What this kind of board adds to a row, such as the lots that a system holds.
    own = [
        name
        for name, value in (standings.ratings[0].model_extra or {}).items()
        if isinstance(value, int)
    ]
    rows = (
        (
            row.system,
            "unrated" if row.rating is None else f"{row.rating:.0f}",
            None if row.low is None else f"{row.low:.0f} to {row.high:.0f}",
            None if row.rank_low is None else f"{row.rank_low}-{row.rank_high}",
            None if row.wins is None else f"{row.wins}-{row.losses}-{row.ties}",
            None if row.completion_rate is None else f"{row.completion_rate:.0%}",
            *(getattr(row, name, None) for name in own),
        )
        for row in standings.ratings
    )
    print_table(
        [
            "system",
            ">rating",
            f">{100 * standings.level:.4g}% interval",
            ">ranks",
            ">W-L-T",
            ">finished",
            *(f">{name}".replace("_", " ") for name in own),
        ],
        rows,
    )
    return say("\n".join([*standings.notes, standings.notice]))


@app.command()
def add(
    name: str,
    track: Annotated[str, typer.Option(help="structured or open.")],
    title: Annotated[str | None, typer.Option(help="What pages call it.")] = None,
    size: Size = None,
    colors: Colors = None,
    palette: Palette = None,
    budget: Budget = None,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Add a board with a contract of its own. An agent asks for it with {"board": NAME}."""
    from buildoff.arena.terms import Terms, controlled_track
    from buildoff.arena.tracks import add_track_board

    chosen = controlled_track(track)
    contract = Terms.from_options(size, colors, palette, budget).contract(chosen)
    with transaction(data) as (arena, tx):
        board = add_track_board(arena, tx, name, chosen, contract, title)
    report(output, {"board": board.name, "contract": contract.as_json()}, f"Added {board.name}.")


@app.command("set")
def set_(
    name: str,
    size: Size = None,
    colors: Colors = None,
    palette: Palette = None,
    budget: Budget = None,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Change a board's contract. That starts a new board; the old one is closed and kept."""
    from buildoff.arena.boards import get_board
    from buildoff.arena.terms import Terms
    from buildoff.arena.tracks import change_contract

    terms = Terms.from_options(size, colors, palette, budget)
    with transaction(data) as (arena, tx):
        board = get_board(tx, name, locked=True)
        contract = terms.contract(board.track, board.contract)
        kept = change_contract(arena, tx, board, contract)
    result = {"board": name, "contract": contract.as_json(), "earlier_board": kept}
    earlier = f" Its earlier runs and votes are kept as {kept}." if kept else ""
    report(output, result, f"{name} has the contract {contract.sha256[:12]}.{earlier}")
