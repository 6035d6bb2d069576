import pytest
from support.arenas import declare, finish_run, vote_once, voter
from support.commands import buildoff
from support.contents import contents, fill_up
from support.servers import serving_command
from support.services import scratch_bucket, use

from buildoff.assembly import open_arena
from buildoff.errors import BadInput
from buildoff.settings import Settings

pytestmark = pytest.mark.services


@pytest.fixture
def before(tmp_path):
    with open_arena(tmp_path) as arena:
        fill_up(arena)
        return contents(arena)


@pytest.mark.parametrize("to_bucket", [False, True])
def test_a_moved_arena_is_the_same_and_goes_on(tmp_path, before, postgres, monkeypatch, to_bucket):
    use(monkeypatch, database_url=postgres, blob_url=scratch_bucket() if to_bucket else "")
    assert buildoff("move", "--data", tmp_path, "--format", "json").json["rows"]["votes"] == 4
    with open_arena(tmp_path) as moved:
        assert contents(moved) == before
        finish_run(moved, declare(moved, "delta"))
        vote_once(moved, voter(moved))
    assert buildoff("doctor", "--data", tmp_path).status == 0


def test_the_old_file_is_kept_and_not_served_by_mistake(tmp_path, before, postgres, monkeypatch):
    use(monkeypatch, database_url=postgres)
    assert buildoff("move", "--data", tmp_path).status == 0
    use(monkeypatch, database_url="")
    with pytest.raises(BadInput, match="was moved"):
        open_arena(tmp_path)
    (tmp_path / "arena-before-move.db").rename(tmp_path / "arena.db")
    with open_arena(tmp_path) as old:
        assert contents(old) == before


def test_an_arena_that_is_being_served_stays_put(tmp_path, before, postgres, monkeypatch):
    with serving_command("serve", "--data", tmp_path):
        use(monkeypatch, database_url=postgres)
        assert "Stop its server" in buildoff("move", "--data", tmp_path).err
    assert buildoff("move", "--data", tmp_path).status == 0


def test_a_database_with_data_is_left_alone(tmp_path, before, postgres, monkeypatch):
    with open_arena(Settings(data=tmp_path / "other", database_url=postgres)) as other:
        theirs = contents(other)
        use(monkeypatch, database_url=postgres)
        assert "never overwritten" in buildoff("move", "--data", tmp_path).err
        assert contents(other) == theirs
    with open_arena(Settings().alone_in(tmp_path)) as old:
        assert contents(old) == before
