import pytest
from sqlalchemy import select
from support.arenas import declare

from buildoff.arena.systems import Declaration, authenticate, issue_token, revoke_tokens
from buildoff.errors import BadInput
from buildoff.store.tables import tokens

CHANGEABLE = Declaration.model_fields.keys() - {"name", "track", "settings"}


def test_the_same_declaration_is_the_same_system(arena):
    assert declare(arena) == declare(arena)


def test_any_change_makes_a_new_version(arena):
    changes = [{}, {"track": "open"}, {"settings": {"temperature": 1}}]
    changes += [{field: "other"} for field in sorted(CHANGEABLE)]
    labels = [declare(arena, **change).label for change in changes]
    assert labels == [f"alpha@{version + 1}" for version in range(len(changes))]


def test_a_token_is_stored_hashed_and_can_be_revoked(arena):
    system = declare(arena)
    with arena.db.write() as tx:
        token = issue_token(arena, tx, system)
        assert token not in str(tx.execute(select(tokens)).all())
    assert authenticate(arena, token) == system
    with arena.db.write() as tx:
        revoke_tokens(arena, tx, tokens.c.system_id == system.id)
    with pytest.raises(BadInput, match="unknown or revoked"):
        authenticate(arena, token)
