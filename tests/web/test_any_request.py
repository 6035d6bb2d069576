"""schemathesis against every route of the demo, pages included: no request gives a 5xx.

BUILDOFF_TEST_EXAMPLES raises the number of requests for each route and visitor.
"""

import copy
import os
from collections import Counter
from contextlib import ExitStack
from functools import cache

import httpx2
import pytest
import schemathesis
from fastapi.openapi.utils import get_openapi
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.core.control import SkipTest
from sqlalchemy import select
from support.arenas import bearer, declare
from support.servers import serving
from support.services import scratch_database

from buildoff.arena.accounts.people import create_account
from buildoff.arena.accounts.sign_ins import replace_key
from buildoff.arena.systems import LABEL
from buildoff.assembly import open_arena
from buildoff.demo.filling import open_demo
from buildoff.operations.backups import back_up, restore
from buildoff.settings import Settings
from buildoff.store.tables import artifacts, boards
from buildoff.web import api, pages
from buildoff.web.mcp.route import router as mcp

pytestmark = pytest.mark.slow
EXAMPLES = int(os.environ.get("BUILDOFF_TEST_EXAMPLES", "5"))
AWKWARD = ["\0", "a\0b", "\u202e☃", "%", "x" * 3_000, "9" * 30, 2**31, 2**63, -1, 1e308, [], {}]


@pytest.fixture(scope="module")
def arena(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("any-request")
    with ExitStack() as stack:
        demo = stack.enter_context(open_demo(Settings(data=folder), print))
        url = stack.enter_context(scratch_database()) if request.config.option.postgres else None
        copied = Settings(data=folder / "copy", database_url=url, rate_limit="1000000/minute")
        back_up(demo.settings, folder / "backup")
        restore(folder / "backup", copied)
        opened = stack.enter_context(open_arena(copied))
        opened.db.stop_syncing()
        yield opened


@cache
def every_operation():
    routers = (*api.ROUTERS, mcp, *pages.ROUTERS)
    routes = [copy.copy(route) for router in routers for route in router.routes]
    for route in routes:
        route.include_in_schema = True
    schema = schemathesis.openapi.from_dict(get_openapi(title="all", version="1", routes=routes))
    operations = [found.ok() for found in schema.get_all_operations()]
    # These would end the run, or sign the operator out, before the other routes had their turn.
    return sorted(operations, key=lambda one: one.path.endswith(("/end", "/sign-out", "/key")))


def headers_of(arena, url, visitor):
    """With the cookie of a voter, who holds a ballot on each board."""
    with httpx2.Client(base_url=url, timeout=60) as client:
        if visitor == "operator":
            with arena.db.write() as tx:
                key = replace_key(tx, create_account(arena, tx, "The operator", "operator"))
            assert client.post("/sign-in", data={"key": key}).status_code == 303
        client.post("/api/v1/boards/structured/ballots")
        cookie = "; ".join(f"{name}={value}" for name, value in client.cookies.items())
    return {"Cookie": cookie, **(bearer(arena, declare(arena)) if visitor == "agent" else {})}


def real_values(arena, url, headers):
    """By a parameter's name, so that requests get past the first lookup."""
    with arena.db.read() as tx:
        names = tx.scalars(select(boards.c.name)).all()
        made = tx.scalars(select(artifacts.c.public_id).order_by(artifacts.c.id)).all()
        labels = tx.scalars(select(LABEL)).all()
    with httpx2.Client(base_url=f"{url}/api/v1", headers=headers, timeout=60) as client:
        dealt = [client.post(f"/boards/{name}/ballots").json().get("id") for name in names]
        runs = [client.post("/runs", json={}).json().get("id", made[0]) for _ in range(3)]
        lots = [lot["id"] for lot in client.get("/lots").json()["lots"]]
    known = {
        ("board", "name"): names,
        ("ballot_id", "ballot", "holding"): [*filter(None, dealt)],
        ("run_id",): runs,
        ("build_id", "game_id", "artifact", "target"): [made[0], *made[-4:]],
        ("lot_id", "lot", "brief"): lots,
        ("label",): labels,
        ("task",): ["dragon"],
        ("tool",): ["fill", "inspect", "undo"],
        ("system_id", "token_id", "account_id", "action_id", "artifact_id", "number"): [1, 2],
    }
    return {name: values for names, values in known.items() for name in names}


@st.composite
def requests_to(draw, operation, mode, real):
    case = draw(operation.as_strategy(generation_mode=mode))
    chance = draw(st.randoms(use_true_random=True))
    for part in (case.path_parameters, case.query, case.body):
        for name in part if isinstance(part, dict) else ():
            if name in real and chance.random() < 0.7:
                part[name] = chance.choice(real[name])
            elif chance.random() < 0.2:
                part[name] = chance.choice(AWKWARD)
    return case


@pytest.mark.filterwarnings("ignore:Duplicate Operation ID")
@pytest.mark.parametrize("visitor", ["voter", "agent", "operator"])
def test_no_request_gives_a_server_error(arena, visitor):
    statuses, failures = Counter(), {}
    limits = {"phases": [Phase.generate], "suppress_health_check": list(HealthCheck)}
    with serving(arena) as url:
        headers = headers_of(arena, url, visitor)
        real = real_values(arena, url, headers)

        def send(case):
            status = case.call(url, headers=headers, allow_redirects=False, timeout=60).status_code
            statuses[status] += 1
            if status >= 500:
                sent = case.path_parameters, case.query, case.body
                failures.setdefault(case.operation.label, repr(sent)[:400])

        for operation in every_operation():
            for mode in GenerationMode:
                fuzz = given(requests_to(operation, mode, real))(send)
                try:
                    settings(max_examples=EXAMPLES, **limits)(fuzz)()
                except (Unsatisfiable, SkipTest):
                    assert mode is GenerationMode.NEGATIVE  # The route takes nothing to get wrong.
    print(f"{statuses.total():,} requests: {dict(statuses)}")
    assert failures == {}
    assert statuses[200] > statuses.total() / 10
