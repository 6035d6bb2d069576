"""`buildoff systems`."""

from pathlib import Path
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

app = typer.Typer(name="systems", help="Declare systems and manage their tokens.")
Label = Annotated[str, typer.Argument(metavar="NAME@VERSION")]


@app.command()
def add(
    name: str,
    model: Annotated[str, typer.Option(help="The model, as its provider names it.")],
    harness: Annotated[str, typer.Option(help="The program that drives the model.")],
    track: Annotated[str, typer.Option(help="structured, open or buildscape.")],
    harness_version: Annotated[str | None, typer.Option(help="The harness's version.")] = None,
    prompts: Annotated[Path | None, typer.Option(help="A text file of its prompts.")] = None,
    planner: Annotated[str | None, typer.Option(help="How it plans.")] = None,
    memory: Annotated[str | None, typer.Option(help="What it remembers.")] = None,
    retries: Annotated[str | None, typer.Option(help="When it tries again.")] = None,
    tool_policy: Annotated[str | None, typer.Option(help="Which tools it may use.")] = None,
    observation: Annotated[str | None, typer.Option(help="What it can see.")] = None,
    source_revision: Annotated[str | None, typer.Option(help="Such as a commit hash.")] = None,
    owner: Annotated[str | None, typer.Option(help="The account that it belongs to.")] = None,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Declare a system and print a token. Any change to a declaration makes a new version."""
    from buildoff.arena.accounts.people import get_account
    from buildoff.arena.systems import Declaration, declare_system, issue_token
    from buildoff.validation import read_text, validate

    declared = {
        "name": name,
        "model": model,
        "harness": harness,
        "track": track.lower(),
        "harness_version": harness_version,
        "prompts": prompts and read_text(prompts),
        "planner": planner,
        "memory": memory,
        "retries": retries,
        "tool_policy": tool_policy,
        "observation": observation,
        "source_revision": source_revision,
    }
    declaration = validate(Declaration, declared, "systems add")
    with transaction(data) as (arena, tx):
        owner_id = get_account(tx, owner).id if owner else None
        system = declare_system(arena, tx, declaration, owner_id)
        token = issue_token(arena, tx, system)
    _report_token(output, system.label, token)


@app.command("list")
def list_(data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """List every version of every system."""
    from buildoff.arena.systems import list_systems

    with transaction(data) as (_, tx):
        found = list_systems(tx)
    shown = ("track", "model", "harness")
    rows = [{"system": s.label, **{name: s.declaration[name] for name in shown}} for s in found]
    report_rows(output, "systems", rows, "No systems yet. Declare one with `buildoff systems add`.")


@app.command()
def token(
    label: Label, data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT
) -> None:
    """Print another token for a system."""
    from buildoff.arena.systems import get_system, issue_token

    with transaction(data) as (arena, tx):
        issued = issue_token(arena, tx, get_system(tx, label))
    _report_token(output, label, issued)


@app.command()
def revoke(
    label: Label, data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT
) -> None:
    """Revoke all of a system's tokens. Its runs and ratings stay."""
    from buildoff.arena.systems import get_system, revoke_tokens
    from buildoff.store.tables import tokens

    with transaction(data) as (arena, tx):
        count = revoke_tokens(arena, tx, tokens.c.system_id == get_system(tx, label).id)
    report(output, {"system": label, "revoked": count}, f"Tokens of {label} revoked: {count}.")


def _report_token(output: Format, label: str, token: str) -> None:
    text = f"System: {label}\nToken:  {token}\nKeep the token: it is not shown again."
    report(output, {"system": label, "token": token}, text)
