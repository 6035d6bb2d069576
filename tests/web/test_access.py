"""Every route states who may use it, and refuses everybody else. Routes are found, not listed."""

import pytest
from fastapi import FastAPI
from starlette.staticfiles import StaticFiles
from support.arenas import box, field_of
from support.crawling import filled, parameters_of, routes_of
from support.league import join, own_token

from buildoff.web import access

PEOPLE = ("member", "moderator", "operator")
ADMITS = {
    access.anyone: ("stranger", "agent", *PEOPLE),
    access.agent: ("agent",),
    access.agent_or_member: ("agent", *PEOPLE),
    access.member: PEOPLE,
    access.moderator: PEOPLE[1:],
    access.operator: PEOPLE[2:],
}
# Enough of a body to get past validation, so that the refusal is about whose thing it is.
BODIES = {
    "calls": {"tool": "fill", "arguments": box()},
    "usage": {"input_tokens": 1},
    "transcript": {"position": 0, "entry": {}},
    "vote": {"choice": "tie"},
    "play": {"side": "left"},
}
# The ballot's unguessable id is what admits a viewer, since it shows blocks and names nobody.
OPEN_TO_WHOEVER_HAS_THE_ID = {"/api/v1/ballots/{ballot_id}/builds/{side}"}


def rules_of(route):
    """A route states its rule as a parameter, and a mount as its `access` attribute."""
    if dependant := getattr(route, "dependant", None):
        return [one.call for one in dependant.dependencies if one.call in list(ADMITS)]
    stated = getattr(getattr(route.route, "app", None), "access", None)
    return [stated] if stated in ADMITS else []


def without_a_rule(app):
    return [route.path for route in routes_of(app) if len(rules_of(route)) != 1]


def requests_of(app):
    for route in routes_of(app):
        path = route.path if route.methods else f"{route.path}/{{path}}"
        for method in sorted(route.methods or ["GET"]):
            yield method, path, rules_of(route)[0]


def with_made_up_ids(path):
    return filled(path, dict.fromkeys(parameters_of(path), 999))


def is_turned_away(answer):
    refusals = ("unauthorized", "sign_in_needed")
    if answer.status_code not in (401, 403):
        return False
    return answer.json()["code"] in refusals or answer.json()["message"].startswith("This is for")


def test_every_route_states_one_rule(client):
    assert {"/static", "/mcp", "/openapi.json"} <= {route.path for route in routes_of(client.app)}
    assert without_a_rule(client.app) == []


def test_a_route_without_a_rule_is_noticed(tmp_path):
    app = FastAPI(openapi_url=None)
    app.get("/bare")(lambda: None)
    app.add_route("/plain", lambda request: None)
    app.add_api_websocket_route("/socket", lambda: None)
    app.mount("/files", StaticFiles(directory=tmp_path))
    assert without_a_rule(app) == ["/bare", "/plain", "/socket", "/files"]


@pytest.mark.parametrize("who", ["stranger", "agent", *PEOPLE])
def test_each_rule_admits_exactly_those_that_it_names(arena, visitor, who):
    client = visitor(follow_redirects=False)
    if who == "agent":
        client.headers.update(own_token(join(arena, visitor(), "Ada"), "mine"))
    elif who in PEOPLE:
        join(arena, client, "Ada", who)
    wrong = []
    for method, path, rule in sorted(requests_of(client.app), key=lambda r: r[1] == "/sign-out"):
        answer = client.request(method, with_made_up_ids(path))
        if answer.status_code >= 500 or is_turned_away(answer) == (who in ADMITS[rule]):
            wrong.append((method, path, rule.__name__, answer.status_code))
    assert wrong == []


def test_what_belongs_to_one_member_is_refused_to_another(arena, visitor):
    field_of(arena)
    owner, other = (join(arena, visitor(), name) for name in ("Ada", "Bo"))
    owner.headers.update(own_token(owner, "hers"))
    other.headers.update(own_token(other, "his"))
    owned = {
        "run_id": owner.post("/api/v1/runs").json()["id"],
        "ballot_id": owner.post("/api/v1/boards/structured/ballots").json()["id"],
        "system_id": owner.get("/account").text.split("/account/systems/")[1].split("/")[0],
        "token_id": owner.get("/account").text.split("/account/tokens/")[1].split("/")[0],
    }
    tried = []
    for method, path, rule in requests_of(owner.app):
        names = set(parameters_of(path))
        is_personal = names and rule in (access.agent, access.member, access.agent_or_member)
        if (is_personal or names & owned.keys()) and path not in OPEN_TO_WHOEVER_HAS_THE_ID:
            assert names <= owned.keys(), f"Give {path} something of the owner's to try."
            request = method, filled(path, owned)
            body = BODIES.get(path.rpartition("/")[2]) if method != "GET" else None
            assert other.request(*request, json=body).status_code in (403, 404), path
            assert visitor().request(*request, json=body).status_code in (401, 403, 404), path
            tried.append((request, body))
    # The same requests do find their object for the owner. Revoking her token comes last.
    for request, body in sorted(tried, key=lambda one: "revoke" in one[0][1]):
        assert owner.request(*request, json=body).status_code not in (401, 403, 404), request
    assert len(tried) > 10


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://testserver"},
        {"Origin": "http://testserver:81"},
        {"Origin": "null"},
    ],
)
def test_no_route_that_changes_anything_takes_a_request_from_another_site(arena, visitor, headers):
    client = join(arena, visitor(), "Ada", "operator")
    unsafe = [(method, path) for method, path, _ in requests_of(client.app) if method != "GET"]
    assert {("POST", "/sign-in"), ("POST", "/join/{secret}"), ("POST", "/sign-out")} <= set(unsafe)
    for method, path in unsafe:
        answer = client.request(method, with_made_up_ids(path), headers=headers)
        assert answer.json()["code"] == "cross_site", path
    assert client.post("/sign-out", headers={"Origin": "http://testserver"}).url.path == "/sign-in"


def test_the_cookie_is_kept_from_scripts_and_other_sites(client):
    cookie = client.get("/gallery").headers["set-cookie"].lower()
    assert "httponly" in cookie
    assert "samesite=lax" in cookie
