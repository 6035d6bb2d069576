"""`buildoff league`."""

from typing import Annotated

import typer

from buildoff.cli.common import (
    DEFAULT_DATA,
    DataOption,
    Format,
    FormatOption,
    report,
    report_rows,
    transaction,
)

app = typer.Typer(name="league", help="Found and list Buildscape's lots, and set its duels' terms.")


@app.command()
def found(
    prompt: Annotated[str, typer.Argument(help="The brief, which never changes.")],
    title: Annotated[str | None, typer.Option(help="By default, the start of the brief.")] = None,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Found a lot."""
    from buildoff.assembly import open_arena
    from buildoff.league.lots import Founding, found_lot
    from buildoff.validation import validate

    founding = validate(Founding, {"prompt": prompt, "title": title}, "league found")
    with open_arena(data) as arena:
        lot = found_lot(arena, founding)
    report(output, {"id": lot.id}, f"Founded {lot.id}. The first finished build holds it.")


@app.command()
def lots(data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """List the lots."""
    from buildoff.league.lots import public_lots

    with transaction(data) as (_, tx):
        rows = [{"id": lot.id, "status": lot.status, "title": lot.title} for lot in public_lots(tx)]
    report_rows(output, "lots", rows, "No lots yet. Found one with `buildoff league found`.")


@app.command()
def terms(
    votes: Annotated[
        int | None, typer.Option(help="The votes that a duel needs: 3 or more.")
    ] = None,
    min_hours: Annotated[float | None, typer.Option(help="The least time that it is open.")] = None,
    expiry_hours: Annotated[
        float | None, typer.Option(help="How long it then waits for its votes.")
    ] = None,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Print or change the terms of new duels. One that is open keeps its own."""
    from buildoff.league.duels import duel_terms, set_duel_terms
    from buildoff.rules.duels import DuelTerms
    from buildoff.validation import validate

    given = {"votes": votes, "min_hours": min_hours, "expiry_hours": expiry_hours}
    changes = {name: value for name, value in given.items() if value is not None}
    with transaction(data) as (_, tx):
        now = validate(DuelTerms, duel_terms(tx).model_dump() | changes, "league terms")
        set_duel_terms(tx, now)
    text = (
        f"A duel needs {now.votes} votes, is open for {now.min_hours:g} hours at least, "
        f"and expires {now.expiry_hours:g} hours after that."
    )
    report(output, now.model_dump(), text)
