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
def scratch_database():
    """The URL of a new, empty PostgreSQL database."""
    import psycopg

    server, name = service("POSTGRES"), f"test_{secrets.token_hex(8)}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    try:
        yield make_url(server).set(database=name).render_as_string(hide_password=False)
    finally:
        with psycopg.connect(server, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
