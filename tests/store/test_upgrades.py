import shutil

import pytest
from sqlalchemy import inspect
from support.commands import buildoff
from support.contents import contents, fill_up

from buildoff.assembly import open_arena
from buildoff.errors import BadInput
from buildoff.store import migrations

NEXT = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{last}"


def upgrade():
    op.add_column("boards", sa.Column("motto", sa.Text))
    with op.batch_alter_table("artifacts") as table:  # Which other tables refer to.
        table.alter_column("kind", nullable=True)
    {then}
"""


@pytest.fixture
def newer_program(tmp_path, monkeypatch):
    def install(then="pass"):
        folder = shutil.copytree(migrations.FOLDER, tmp_path / "migrations")
        script = NEXT.format(last=migrations.revisions()[-1], then=then)
        (folder / "versions" / "9000_next.py").write_text(script)
        monkeypatch.setattr(migrations, "FOLDER", folder)

    return install


def has_motto(arena):
    with arena.db.read() as tx:
        return "motto" in {column["name"] for column in inspect(tx).get_columns("boards")}


def test_an_upgrade_keeps_the_data_and_the_older_program_refuses_it(
    arena, newer_program, monkeypatch
):
    fill_up(arena)
    before, older = contents(arena), migrations.FOLDER
    newer_program()
    with open_arena(arena.settings) as upgraded:
        assert has_motto(upgraded)
        assert contents(upgraded) == before
    monkeypatch.setattr(migrations, "FOLDER", older)
    with pytest.raises(BadInput, match="newer buildoff"):
        open_arena(arena.settings)


def test_an_upgrade_that_fails_halfway_changes_nothing(arena, newer_program):
    fill_up(arena)
    before = contents(arena)
    newer_program(then='op.execute("DELETE FROM votes"); 1 / 0')
    with pytest.raises(ZeroDivisionError):
        open_arena(arena.settings)
    assert not has_motto(arena)
    assert contents(arena) == before


def test_a_newer_program_backs_up_older_data_without_upgrading_it(arena, newer_program, tmp_path):
    current = migrations.revisions()[-1]
    newer_program()
    taken = buildoff("backup", tmp_path / "b", "--data", arena.settings.data, "--format", "json")
    assert taken.json["data_format"] == current
    assert not has_motto(arena)
