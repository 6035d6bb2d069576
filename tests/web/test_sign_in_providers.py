import html
import re

import httpx2
import pytest
from fastapi.testclient import TestClient
from joserfc.jwk import ECKey
from support.identity_provider import identity_provider, settings_for
from support.league import client_of, join, with_settings

from buildoff.arena.accounts.people import find_accounts
from buildoff.arena.moderation.actions import act
from buildoff.errors import BadInput
from buildoff.settings import load_settings


@pytest.fixture(scope="module")
def running():
    with identity_provider() as provider:
        yield provider


@pytest.fixture
def provider(running):
    running.reset()
    return running


@pytest.fixture
def browser_like(arena, provider):
    with_settings(arena, **settings_for(provider))
    app = client_of(arena).app
    return lambda: TestClient(app)


def way_back(client, start):
    away = client.get(start, follow_redirects=False).headers["Location"]
    return httpx2.get(away, trust_env=False).headers["Location"]


def sign_in(client, name="oidc"):
    return client.get(way_back(client, f"/sign-in/{name}"))


def names(arena):
    with arena.db.read() as tx:
        return [(account.name, account.role) for account in find_accounts(tx)]


@pytest.mark.parametrize("name", ["oidc", "github"])
def test_a_person_is_known_by_their_subject_and_never_by_their_name(
    arena, provider, browser_like, name
):
    join(arena, browser_like(), "Ada", "operator")
    assert f'href="/sign-in/{name}"' in browser_like().get("/sign-in").text
    assert sign_in(browser_like(), name).url.path == "/account"
    provider.name = "renamed"
    assert "<h1>ada 2 " in sign_in(browser_like(), name).text
    assert names(arena) == [("Ada", "operator"), ("ada 2", "member")]


@pytest.mark.parametrize(
    "fault",
    [
        {"wrong_claims": {"iss": "http://127.0.0.1/another"}},
        {"wrong_claims": {"aud": "another client"}},
        {"wrong_claims": {"nonce": "an earlier one"}},
        {"wrong_claims": {"exp": 1}},
        {"signing_key": ECKey.generate_key("P-256", {"kid": "one"})},
        {"sends_id_token": False},
    ],
)
def test_a_bad_id_token_signs_nobody_in(arena, provider, browser_like, fault):
    vars(provider).update(fault)
    assert sign_in(browser_like()).json()["code"] == "sign_in_failed"
    assert names(arena) == []


@pytest.mark.parametrize("name", ["oidc", "github"])
def test_a_callback_works_only_in_the_browser_that_left_and_only_once(browser_like, name):
    client, other = browser_like(), browser_like()
    callback = way_back(client, f"/sign-in/{name}")
    way_back(other, f"/sign-in/{name}")
    assert [one.get(callback).status_code for one in (other, client, client)] == [400, 200, 400]
    refused = other.get("/account", headers={"Accept": "text/html"})
    assert refused.status_code == 401
    assert 'class="button primary" href="/sign-in"' in refused.text
    assert client.get(f"/sign-in/{name}/callback?error=access_denied").status_code == 400


def test_an_account_connects_a_provider_only_from_its_own_page(arena, provider, browser_like):
    client = join(arena, browser_like(), "Boss", "operator")
    link = re.search(r'"(/sign-in/oidc\?proof=\w+)"', client.get("/account").text)[1]
    assert "Disconnect" in client.get(way_back(client, html.unescape(link))).text
    assert "<h1>Boss " in sign_in(browser_like()).text
    provider.subject = 2002
    assert "<h1>ada " in client.get(way_back(client, "/sign-in/oidc?proof=guess")).text


def test_a_provider_can_be_disconnected_once_there_is_another_way_in(arena, browser_like):
    client, form = browser_like(), {"provider": "oidc"}
    sign_in(client)
    assert client.post("/account/disconnect", data=form).json()["code"] == "no_key"
    client.post("/account/key")
    assert "Disconnect" not in client.post("/account/disconnect", data=form).text
    assert "<h1>ada 2 " in sign_in(browser_like()).text


def test_a_suspended_person_cannot_come_back_through_the_provider(arena, browser_like):
    sign_in(browser_like())
    act(arena, None, "suspend", "ada", "Spam.")
    assert sign_in(browser_like()).json()["code"] == "suspended"


def test_a_provider_that_is_misconfigured_gets_a_message(arena, provider):
    with_settings(arena, **settings_for(provider) | {"oidc_issuer": f"{provider.url}/wrong"})
    assert client_of(arena).get("/sign-in/oidc").json()["code"] == "sign_in_failed"
    with pytest.raises(BadInput, match="BUILDOFF_OIDC_CLIENT_SECRET"):
        load_settings(oidc_issuer=provider.url, oidc_client_id="arena")
    with pytest.raises(BadInput, match="https"):
        load_settings(github_url="http://github.example")
