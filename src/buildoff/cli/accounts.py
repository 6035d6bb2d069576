"""`buildoff accounts`."""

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
from buildoff.cli.serve import PublicUrl

app = typer.Typer(name="accounts", help="Invite people, and give them roles.")
ROLES = "member, moderator or operator."


def _origin(public_url: str | None) -> str:
    from buildoff.arena.watching import USUAL_ORIGIN
    from buildoff.settings import load_settings

    return load_settings(public_url=public_url).public_url or USUAL_ORIGIN


@app.command()
def invite(
    role: Annotated[str, typer.Option(help=ROLES)] = "member",
    days: Annotated[int, typer.Option(help="How long the link lasts.")] = 7,
    count: Annotated[int, typer.Option(min=1, max=1_000, help="How many links.")] = 1,
    public_url: PublicUrl = None,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Print a link that makes one account. Start with your own: --role operator."""
    from buildoff.arena.accounts import invitations
    from buildoff.arena.accounts.people import read_role

    chosen, origin = read_role(role), _origin(public_url)
    with transaction(data) as (arena, tx):
        links = [origin + invitations.invite(arena, tx, chosen, days) for _ in range(count)]
    text = "\n".join(
        [*links, f"A link makes one {chosen}, within {days} days. Pass it on privately."]
    )
    report(output, {"role": chosen, "links": links}, text)


@app.command()
def link(
    name: str,
    public_url: PublicUrl = None,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Print a link that lets somebody back into their account, and replaces their key."""
    from buildoff.arena.accounts.people import get_account
    from buildoff.arena.moderation.roles import sign_in_link

    origin = _origin(public_url)
    with transaction(data) as (arena, tx):
        url = origin + sign_in_link(arena, tx, None, get_account(tx, name))
    report(output, {"account": name, "link": url}, f"{url}\nIt works once, within a day.")


@app.command("list")
def list_(data: DataOption = DEFAULT_DATA, output: FormatOption = Format.TEXT) -> None:
    """List the accounts."""
    from buildoff.arena.accounts.people import find_accounts

    with transaction(data) as (_, tx):
        found = find_accounts(tx)
    rows = [{"name": one.name, "role": one.role, "suspended": one.suspended} for one in found]
    report_rows(
        output, "accounts", rows, "No accounts. Make a link with `buildoff accounts invite`."
    )


@app.command("role")
def role_(
    name: str,
    role: Annotated[str, typer.Argument(help=ROLES)],
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Give an account another role."""
    from buildoff.arena.accounts.people import get_account, read_role
    from buildoff.arena.moderation.roles import set_role

    chosen = read_role(role)
    with transaction(data) as (arena, tx):
        set_role(arena, tx, None, get_account(tx, name), chosen)
    report(output, {"account": name, "role": chosen}, f"{name} now has the role {chosen}.")
