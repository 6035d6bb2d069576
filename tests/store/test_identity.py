import multiprocessing

import pytest
from support.commands import buildoff
from support.contents import start_with_the_others
from support.services import use

from buildoff.assembly import open_arena
from buildoff.errors import BadInput
from buildoff.settings import Settings, load_settings

MINE = "a secret that the operator holds, and nobody else"


def secret_of(**settings):
    with open_arena(Settings(**settings)) as arena:
        return arena.secret


def test_a_lost_secret_stops_the_arena_until_it_is_back(tmp_path):
    secret = secret_of(data=tmp_path)
    (tmp_path / "secret").unlink()
    with pytest.raises(BadInput, match="secret is missing"):
        secret_of(data=tmp_path)
    with pytest.raises(BadInput, match="not the one given"):
        secret_of(data=tmp_path, secret=MINE)
    assert secret_of(data=tmp_path, secret=secret) == secret


def test_a_secret_is_replaced_only_if_it_is_lost(tmp_path):
    secret = secret_of(data=tmp_path)
    assert buildoff("doctor", "--new-secret", "--data", tmp_path).status == 2
    assert secret_of(data=tmp_path) == secret
    (tmp_path / "secret").write_text("")
    assert buildoff("doctor", "--data", tmp_path).status == 1
    assert buildoff("doctor", "--new-secret", "--data", tmp_path).status == 0
    assert secret_of(data=tmp_path) not in (secret, "")


def test_the_operators_own_secret_is_stored_nowhere(tmp_path):
    assert secret_of(data=tmp_path, secret=MINE) == MINE
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert not any(MINE.encode() in file.read_bytes() for file in files)


@pytest.mark.services
def test_processes_with_blobs_of_their_own_are_refused(tmp_path, postgres):
    secret_of(data=tmp_path / "one", database_url=postgres)
    with pytest.raises(BadInput, match="blobs are missing"):
        secret_of(data=tmp_path / "other", database_url=postgres)


def test_a_folder_and_a_database_are_never_mixed_up(tmp_path):
    secret_of(data=tmp_path)
    with pytest.raises(BadInput, match="holds an arena in SQLite"):
        secret_of(data=tmp_path, database_url="postgresql:///never-reached")


def test_a_separate_arena_shares_no_store(tmp_path, monkeypatch):
    shared = {"database_url": "postgresql:///a", "blob_url": "s3://b", "redis_url": "redis://c"}
    use(monkeypatch, **shared, secret=MINE, queue=True)
    alone = Settings().alone_in(tmp_path)
    assert [name for name in [*shared, "secret", "queue"] if getattr(alone, name)] == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("database_url", "mysql://me:hunter2@host/db"),
        ("database_url", "postgresql://me:hunter2@host:port/db"),
        ("redis_url", "me:hunter2@host"),
        ("blob_url", "/srv/hunter2"),
        ("secret", "hunter2"),
        ("queue", "true"),
        ("trusted_proxies", "10.0.0.1, proxy"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not(monkeypatch, name, value):
    use(monkeypatch, **{name: value})
    with pytest.raises(BadInput, match=f"BUILDOFF_{name.upper()}") as refusal:
        load_settings()
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("store", ["sqlite", pytest.param("postgres", marks=pytest.mark.services)])
def test_processes_that_start_at_once_make_one_arena(request, tmp_path, store):
    url = request.getfixturevalue("postgres") if store == "postgres" else None
    spawn = multiprocessing.get_context("spawn")
    line, results = spawn.Barrier(3), spawn.Queue()
    for _ in range(3):
        arguments = Settings(data=tmp_path / "new", database_url=url), line, results
        spawn.Process(target=start_with_the_others, args=arguments, daemon=True).start()
    outcomes = {results.get(timeout=120) for _ in range(3)}
    assert outcomes == {(secret_of(data=tmp_path / "new", database_url=url), 3)}
