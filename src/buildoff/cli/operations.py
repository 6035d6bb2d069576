"""`buildoff backup`, `restore`, `move` and `doctor`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from buildoff.cli.common import DEFAULT_DATA, DataOption, Format, FormatOption, report, say

if TYPE_CHECKING:
    from buildoff.operations.stores import Copied

app = typer.Typer()


@app.command()
def backup(
    folder: Annotated[Path, typer.Argument(help="A new folder for the backup.")],
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Take a consistent copy of an arena, which may be in use."""
    from buildoff.operations.backups import back_up
    from buildoff.settings import load_settings

    copied = back_up(load_settings(data=data), folder)
    advice = "It holds the arena's secret, so keep it private."
    if not copied.has_secret:
        advice = "It lacks the arena's secret. Keep BUILDOFF_SECRET safe: a restore needs it."
    _report_copy(output, copied, f"to {folder}. {advice}")


@app.command()
def restore(
    folder: Annotated[Path, typer.Argument(help="A folder that `buildoff backup` made.")],
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Bring a backup back, into a new folder or an empty PostgreSQL database."""
    from buildoff.operations import backups
    from buildoff.settings import load_settings

    settings = load_settings(data=data)
    place = "PostgreSQL" if settings.database_url else data
    _report_copy(output, backups.restore(folder, settings), f"to {place}.")


@app.command()
def move(data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """Move a stopped arena from SQLite to BUILDOFF_DATABASE_URL, and BUILDOFF_BLOB_URL if set."""
    from buildoff.operations import moving
    from buildoff.settings import load_settings

    copied = moving.move(load_settings(data=data))
    _report_copy(output, copied, "to the new store. Start the arena with the same settings.")


def _report_copy(output: Format, copied: "Copied", ending: str) -> None:
    counts = f"{sum(copied.rows.values()):,} rows and {copied.blobs:,} blobs"
    report(output, asdict(copied), f"Copied and checked {counts} {ending}")
    if copied.damaged_blobs:
        count = len(copied.damaged_blobs)
        say(f"Damaged blobs left out: {count:,}. `buildoff doctor` names them.", err=True)
        raise typer.Exit(1)


@app.command()
def doctor(
    data: DataOption = DEFAULT_DATA,
    new_secret: Annotated[
        bool,
        typer.Option(
            "--new-secret",
            help="Replace a secret that is lost for good. Every voter then starts afresh.",
        ),
    ] = False,
    output: FormatOption = Format.TEXT,
) -> None:
    """Check the database, the blobs and the replay hashes. Exits 1 if anything is damaged."""
    from buildoff.operations.doctor import examine, replace_secret
    from buildoff.settings import load_settings

    settings = load_settings(data=data)
    if new_secret:
        replace_secret(settings)
    found = examine(settings)
    checked = ", ".join(f"{count:,} {what}" for what, count in found.checked.items())
    verdict = f"Problems: {found.problem_count:,}." if found.problems else "Nothing is damaged."
    lines = [*found.problems, checked and f"Checked {checked}.", verdict]
    report(output, {"ok": not found.problems, **vars(found)}, "\n".join(filter(None, lines)))
    if found.problems:
        raise typer.Exit(1)
