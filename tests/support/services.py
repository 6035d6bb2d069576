"""PostgreSQL, Redis and S3 servers for tests. `.ci/services` starts them and names them."""

import os
import secrets
from contextlib import contextmanager

import pytest
from sqlalchemy import make_url


def service(name):
    address = os.environ.get(f"BUILDOFF_TEST_{name}")
    if not address:
        pytest.skip(f"Set BUILDOFF_TEST_{name}, or run the tests through .ci/services.")
    return address


@contextmanager
def scratch_database(like=None):
    """The URL of a new PostgreSQL database: empty, or a copy of the one at the URL `like`."""
    import psycopg

    server, name = service("POSTGRES"), f"test_{secrets.token_hex(8)}"
    with psycopg.connect(server, autocommit=True) as admin:
        template = make_url(like).database if like else "template1"
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    try:
        yield make_url(server).set(database=name).render_as_string(hide_password=False)
    finally:
        with psycopg.connect(server, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def scratch_bucket():
    """A new prefix in the test bucket."""
    bucket = service("S3")
    # Without these the library would look for Amazon, and for a machine's own credentials.
    assert {"AWS_ENDPOINT_URL", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"} <= os.environ.keys()
    return f"{bucket}/{secrets.token_hex(8)}"


@contextmanager
def database_down(url):
    """Cuts every connection to the database, and refuses new ones until the block ends."""
    import psycopg

    name = make_url(url).database
    with psycopg.connect(service("POSTGRES"), autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s",
            [name],
        )
        try:
            yield
        finally:
            admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


def use(monkeypatch, **settings):
    """Sets `BUILDOFF_*` variables, for this process and those that it starts."""
    for name, value in settings.items():
        monkeypatch.setenv(f"BUILDOFF_{name.upper()}", str(value))
