import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from buildoff.settings import Settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

# The shell's own settings could point the tests at a real arena.
for setting in Settings.model_fields:
    os.environ.pop(f"BUILDOFF_{setting.upper()}", None)


def pytest_addoption(parser):
    parser.addoption(
        "--postgres",
        action="store_true",
        help="Run only the tests that use the arena fixture, on BUILDOFF_TEST_POSTGRES.",
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("postgres"):
        items[:] = [item for item in items if "arena" in item.fixturenames]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so a skip there means that something went untested."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("BUILDOFF_TEST_DATA")
    if not folder:
        pytest.skip("Set BUILDOFF_TEST_DATA to the folder of public votes and voxel files.")
    return Path(folder)


@pytest.fixture(scope="session")
def chromium():
    path = os.environ.get("BUILDOFF_CHROMIUM") or shutil.which("chromium")
    if not path:
        pytest.skip("Install Chromium (apt-get install chromium), or set BUILDOFF_CHROMIUM.")
    return path


@pytest.fixture(scope="module")
def browser(chromium):
    # One per module: Playwright's event loop would get in the way of tests that run their own.
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def postgres():
    """The URL of an empty database. Mark the test `services`."""
    from support.services import scratch_database

    with scratch_database() as url:
        yield url


@pytest.fixture(scope="session")
def postgres_tables():
    """A migrated database, which is much quicker to copy for each test than to make again."""
    from support.services import scratch_database

    from buildoff.store.database import Postgres
    from buildoff.store.migrations import migrate

    with scratch_database() as url:
        with closing(Postgres(url)) as database:
            migrate(database)
        yield url


@pytest.fixture
def migrated_postgres(postgres_tables):
    from support.services import scratch_database

    with scratch_database(like=postgres_tables) as url:
        yield url


@pytest.fixture
def arena(request, tmp_path, monkeypatch):
    """On SQLite, or with `--postgres` on PostgreSQL, where commands and servers then find it."""
    from buildoff.assembly import open_arena

    if request.config.getoption("postgres"):
        monkeypatch.setenv("BUILDOFF_DATABASE_URL", request.getfixturevalue("migrated_postgres"))
    with open_arena(tmp_path / "arena") as opened:
        opened.rng.seed(0)
        opened.db.stop_syncing()
        yield opened


@pytest.fixture
def visitor(arena):
    """Makes HTTP clients of one application, each with cookies of its own."""
    from fastapi.testclient import TestClient

    from buildoff.web.app import create_app

    app = create_app(arena, jobs=False)
    return lambda **options: TestClient(app, **options)


@pytest.fixture
def client(visitor):
    return visitor()
