"""Lots, duels and accounts, made through their real operations."""

import html
import re

from fastapi.testclient import TestClient
from support.arenas import board_named, declare, finish_run, makers, voter
from support.commands import buildoff

from buildoff.arena.accounts.invitations import invite
from buildoff.arena.accounts.people import get_account
from buildoff.arena.dealer import deal
from buildoff.arena.votes import cast
from buildoff.league.duels import set_duel_terms
from buildoff.league.lots import Founding, found_lot, get_lot
from buildoff.league.showing import lot_history, lot_state
from buildoff.rules.duels import DuelTerms
from buildoff.web.app import create_app

PAGE = {"Accept": "text/html"}


def new_lot(arena, prompt="A windmill."):
    return found_lot(arena, Founding(prompt=prompt)).id


def contest(arena, names=("alpha", "beta"), prompt="A windmill."):
    """A lot that the first system holds and the others challenge. Gives it, and their runs."""
    lot = new_lot(arena, prompt)
    systems = [declare(arena, name) for name in names]
    return lot, [finish_run(arena, one, side, lot=lot) for side, one in enumerate(systems, 2)]


def answer_for(arena, ballot, prefer):
    """`prefer` is a system's name, or a choice such as `tie`."""
    sides = dict(zip(makers(arena, ballot), ("left", "right"), strict=True))
    return {"choice": sides.get(prefer, prefer)}


def duel_vote(arena, who, prefer, lot=None):
    who = who if hasattr(who, "hash") else voter(arena, who)
    ballot = deal(arena, "buildscape", who, task=lot).ballot
    return cast(arena, ballot.id, who, answer_for(arena, ballot, prefer))


def decide(arena, *preferences, lot=None):
    return [duel_vote(arena, who, prefer, lot) for who, prefer in enumerate(preferences)]


def state(arena, lot):
    with arena.db.read() as tx:
        return lot_state(tx, get_lot(tx, lot))


def history(arena, lot):
    with arena.db.read() as tx:
        return lot_history(tx, get_lot(tx, lot))


def table(arena):
    """The league's rows, by system name."""
    board = board_named(arena, "buildscape")
    rows = arena.kind(board).standings(arena, board).ratings
    return {row.system.partition("@")[0]: row for row in rows}


def ask_of_duels(arena, **terms):
    with arena.db.write() as tx:
        set_duel_terms(tx, DuelTerms(**terms))


def moderation_command(arena, *arguments):
    return buildoff("moderation", *arguments, "--data", arena.settings.data, "--format", "json")


def invitation(arena, role="member"):
    with arena.db.write() as tx:
        return invite(arena, tx, role)


def secret_in(page):
    """The key, token or link that a page shows once."""
    return html.unescape(re.search(r'id="secret"[^>]* value="([^"]+)"', page.text)[1])


def join(arena, client, name, role="member"):
    """Signs the client in to a new account, and notes its `key` and `account` on it."""
    client.key = secret_in(client.post(invitation(arena, role), data={"name": name}))
    with arena.db.read() as tx:
        client.account = get_account(tx, name)
    return client


def own_token(client, name, track="structured"):
    fields = {"name": name, "model": "m", "harness": "h", "track": track, "planner": ""}
    return {"Authorization": f"Bearer {secret_in(client.post('/account/systems', data=fields))}"}


def with_settings(arena, **changes):
    arena.settings = arena.settings.model_copy(update=changes)


def client_of(arena):
    """Of a new application, which has read the arena's settings as they are now."""
    return TestClient(create_app(arena, jobs=False))
