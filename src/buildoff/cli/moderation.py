"""`buildoff moderation`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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

if TYPE_CHECKING:
    from buildoff.arena.moderation.log import Verb

app = typer.Typer(name="moderation", help="Read reports and flags, act on them, and undo that.")
Reason = Annotated[str, typer.Option(help="Why, for the audit log.")]
_ACTIONS: dict["Verb", tuple[str, str]] = {
    "hide": (
        "ID",
        "Hide a lot, task, build or game: give the id in its link, or a report's subject.",
    ),
    "dismiss": ("SUBJECT", "Close the reports on something, and leave it as it is."),
    "suspend": ("ACCOUNT", "Stop an account's sign-ins and its systems' tokens."),
    "exclude": ("VOTER", "Stop counting a voter's votes: give their hash, or an account's name."),
}


def _add_action(verb: "Verb", what: str, summary: str) -> None:
    @app.command(verb, help=summary)
    def command(
        target: Annotated[str, typer.Argument(metavar=what)],
        reason: Reason,
        data: DataOption = DEFAULT_DATA,
        output: FormatOption = Format.TEXT,
    ) -> None:
        from buildoff.arena.moderation.actions import act
        from buildoff.assembly import open_arena

        with open_arena(data) as arena:
            action = act(arena, None, verb, target, reason)
        text = f"Done. To reverse it: buildoff moderation undo {action.id} --reason TEXT"
        report(output, {"action": action.id, "subject": action.subject}, text)


for _verb, _wording in _ACTIONS.items():
    _add_action(_verb, *_wording)


@app.command()
def undo(
    action: Annotated[int, typer.Argument(help="Its number in the log.")],
    reason: Reason,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Reverse an action. Both stay in the log."""
    from buildoff.arena.moderation import actions
    from buildoff.assembly import open_arena

    with open_arena(data) as arena:
        undoing = actions.undo(arena, None, action, reason)
    report(output, {"action": undoing.id, "undoes": action}, f"Action {action} is undone.")


@app.command()
def reports(data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """List the reports that are waiting."""
    from buildoff.arena.moderation.inbox import waiting_cases

    with transaction(data) as (_, tx):
        cases = waiting_cases(tx)
    rows = [
        {"subject": f"report:{case.number}", "about": case.about, "reason": reason}
        for case in cases
        for reason in case.reasons
    ]
    report_rows(output, "reports", rows, "No report is waiting.")


@app.command()
def author(
    target: Annotated[str, typer.Argument(metavar="ID", help="As for `hide`.")],
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Print the account behind a lot, or behind a build or game that is hidden."""
    from buildoff.arena.moderation.inbox import author_of
    from buildoff.arena.moderation.subjects import find_content

    with transaction(data) as (arena, tx):
        name = author_of(arena, tx, find_content(tx, target), None).name
    report(output, {"account": name}, name)


@app.command()
def log(
    file: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write it to a .csv or .json file.")
    ] = None,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Print the audit log, newest first."""
    from buildoff.arena.audit import timestamp
    from buildoff.arena.moderation.log import find_actions
    from buildoff.arena.moderation.subjects import Subject, describe

    with transaction(data) as (_, tx):
        rows = [
            {
                "action": action.id,
                "time": timestamp(action.created_at),
                "by": action.actor,
                "verb": action.verb,
                "subject": action.subject,
                "about": describe(tx, Subject.parse(action.subject)),
                "reason": action.reason,
                "undone_by": action.undone_by,
            }
            for action in find_actions(tx)
        ]
    if file is None:
        return report_rows(output, "actions", rows, "Nothing has been done yet.")
    import polars as pl

    from buildoff.rating.writing import write_table

    words = dict.fromkeys(("time", "by", "verb", "subject", "about", "reason"), str)
    write_table(pl.DataFrame(rows, {"action": int, **words, "undone_by": int}), file)
    return report(output, {"file": file, "rows": len(rows)}, f"Wrote {len(rows):,} rows to {file}.")


@app.command()
def votes(data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """Print each board's votes cast against votes counted, by reason."""
    from buildoff.arena.moderation.scrutiny import reckon_votes
    from buildoff.assembly import open_arena

    with open_arena(data) as arena:
        rows = [asdict(board) for board in reckon_votes(arena)]
    if output is Format.TEXT:
        for row in rows:
            row["not_counted"] = "; ".join(f"{n:,} {why}" for why, n in row["not_counted"].items())
    report_rows(output, "boards", rows, "No boards.")


@app.command()
def flags(data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """List voters who are implausibly fast, always pick one side, or promote one system."""
    from buildoff.arena.moderation.scrutiny import flag_voters
    from buildoff.assembly import open_arena

    with open_arena(data) as arena:
        voters = flag_voters(arena)
    rows = [
        {**asdict(flag), "account": voter.account, "excluded": voter.excluded}
        for voter in voters
        for flag in voter.flags
    ]
    report_rows(output, "flags", rows, "No voter is flagged.")
