import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select
from support.arenas import bearer, declare, field_of, finish_run, pass_time
from support.commands import buildoff
from support.league import (
    contest,
    invitation,
    join,
    own_token,
    secret_in,
    state,
    with_settings,
)

from buildoff.store.tables import metadata

DAY = 86_400


def is_signed_in(client):
    return client.get("/account").status_code == 200


def ballot(client, board="structured"):
    return client.post(f"/api/v1/boards/{board}/ballots")


def vote(client, board="structured"):
    path = f"/api/v1/ballots/{ballot(client, board).json()['id']}/vote"
    return client.post(path, json={"choice": "left"}).json()


def test_the_first_operator_comes_from_a_command(arena, client):
    data = "--data", arena.settings.data, "--format", "json"
    assert buildoff("accounts", "list", *data).json == {"accounts": []}
    [link] = buildoff("accounts", "invite", "--role", "Operator", *data).json["links"]
    client.post(link.removeprefix("http://127.0.0.1:8000"), data={"name": "Ada"})
    assert client.get("/people").status_code == 200
    buildoff("accounts", "role", "ada", "member", *data)
    assert client.get("/people").status_code == 403


def test_an_invitation_survives_previews_and_mistakes_and_works_once(arena, visitor):
    join(arena, visitor(), "Ada")
    link, client = invitation(arena), visitor()
    assert [visitor().get(link).status_code for _ in range(2)] == [200, 200]
    for name, status in (("ADA", 409), (" ", 422), ("x" * 41, 422), ("a\0b", 422)):
        assert client.post(link, data={"name": name}).status_code == status
    assert not is_signed_in(client)
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda name: visitor().post(link, data={"name": name}), "wxyz")
    assert sorted(answer.status_code for answer in answers) == [200, 404, 404, 404]


def test_invitations_and_sign_ins_expire(arena, visitor):
    client, link = join(arena, visitor(), "Ada"), invitation(arena)
    pass_time(arena, 8 * DAY)
    assert (client.get(link).status_code, is_signed_in(client)) == (404, True)
    pass_time(arena, 83 * DAY)
    assert not is_signed_in(client)


def test_signing_out_ends_the_cookie_and_the_key_gets_back_in(arena, visitor):
    client = join(arena, visitor(), "Ada")
    copy = visitor(cookies=dict(client.cookies))
    assert is_signed_in(copy)
    client.post("/sign-out")
    assert (is_signed_in(client), is_signed_in(copy)) == (False, False)
    assert client.post("/sign-in", data={"key": client.key[:-1]}).status_code == 403
    client.post("/sign-in", data={"key": f" {client.key}\n"})
    assert is_signed_in(client)


def test_a_link_from_the_operator_replaces_a_lost_key(arena, visitor):
    lost, found = join(arena, visitor(), "Ada"), visitor()
    made = buildoff("accounts", "link", "Ada", "--data", arena.settings.data, "--format", "json")
    key = secret_in(found.post(made.json["link"].removeprefix("http://127.0.0.1:8000")))
    assert (is_signed_in(found), is_signed_in(lost)) == (True, False)
    tries = [visitor().post("/sign-in", data={"key": one}).status_code for one in (lost.key, key)]
    assert tries == [403, 200]


def test_a_new_sign_in_link_cancels_the_one_before(arena, visitor):
    boss, member = join(arena, visitor(), "Boss", "operator"), join(arena, visitor(), "Ada")
    links = [secret_in(boss.post(f"/people/{member.account.id}/link")) for _ in range(2)]
    assert [visitor().get(link).status_code for link in links] == [404, 200]
    assert boss.get("/people").text.count("To sign in as Ada") == 1


def test_a_refused_form_comes_back_with_the_reason_and_what_was_typed(arena, client):
    join(arena, client, "Ada")
    with_settings(arena, lots_quota=0)
    declared = {"name": "a@b", "model": '"<m>', "harness": "h", "track": "open", "planner": "<p>"}
    refusals = [
        (invitation(arena), {"name": "ADA"}, 409, ("is taken", 'value="ADA"')),
        ("/lots", {"prompt": "</textarea>"}, 429, ("quota", ">&lt;/textarea&gt;</textarea>")),
        ("/lots", {"prompt": "\u200b", "title": "Blank"}, 422, ("can be seen", 'value="Blank"')),
        ("/account/systems", declared, 422, ("leave out", "&#34;&lt;m&gt;", '"open" selected')),
    ]
    for path, typed, status, shown in refusals:
        page = client.post(path, data=typed)
        assert (page.status_code, [text for text in shown if text not in page.text]) == (status, [])


def test_an_operator_invites_cancels_and_promotes_from_the_page(arena, visitor):
    boss, member = join(arena, visitor(), "Boss", "operator"), join(arena, visitor(), "Ada")
    link = secret_in(boss.post("/people/invitations", data={"role": "moderator"}))
    assert "moderator" in visitor().get(link).text
    boss.post(re.search(r"/people/invitations/\d+/cancel", boss.get("/people").text)[0])
    assert visitor().get(link).status_code == 404
    boss.post(f"/people/{member.account.id}/role", data={"role": "moderator"})
    assert "From member to moderator" in member.get("/moderation/log").text
    assert boss.post(f"/people/{boss.account.id}/role", data={"role": "member"}).status_code == 422


def test_a_member_declares_a_system_sees_its_runs_and_revokes_its_token(arena, visitor):
    client, agent = join(arena, visitor(), "Ada"), visitor()
    token = own_token(client, "mine")
    run = agent.post("/api/v1/runs", json={"task": "dragon"}, headers=token).json()["id"]
    page = client.get("/account").text
    assert f"/account/runs/{run}" in page
    assert "wings spread" in client.get(f"/account/runs/{run}").text
    assert "bo_" not in page
    client.post(re.search(r"/account/tokens/\d+/revoke", page)[0])
    assert agent.post("/api/v1/runs", headers=token).status_code == 401


def test_no_secret_is_stored_as_it_was_shown(arena, client):
    token = own_token(join(arena, client, "Ada"), "mine")["Authorization"]
    secrets = [token, client.key, invitation(arena)]
    with arena.db.read() as tx:
        stored = str([tx.execute(select(table)).all() for table in metadata.sorted_tables])
    assert "mine" in stored
    assert [secret for secret in secrets if secret[-40:] in stored] == []


def test_quotas_cover_an_account_together_with_its_systems(arena, visitor):
    with_settings(arena, lots_quota=2, systems_quota=1, runs_quota=1)
    client, agent = join(arena, visitor(), "Ada"), visitor()
    agent.headers.update(own_token(client, "mine"))
    second = {"name": "more", "model": "m", "harness": "h", "track": "open"}
    assert client.post("/account/systems", data=second).status_code == 429

    def tries():
        founded = (
            one.post("/api/v1/lots", json={"prompt": "A mill."}) for one in (client, agent, agent)
        )
        started = (agent.post("/api/v1/runs") for _ in range(2))
        return [answer.status_code for answer in (*founded, *started)]

    assert tries() == [200, 200, 429, 200, 429]
    pass_time(arena, DAY + 1)
    assert tries() == [200, 200, 429, 200, 429]
    agent.headers.update(bearer(arena, declare(arena, "the operator's")))
    assert tries() == [429, 200, 200, 200, 200]


@pytest.mark.parametrize("board", ["structured", "buildscape"])
def test_an_owner_is_never_dealt_their_own_even_after_signing_out(arena, visitor, board):
    owner = join(arena, visitor(), "Ada")
    lot, _ = contest(arena, ["alpha"])
    field_of(arena, ["alpha"])
    own = declare(arena, "own", owner_id=owner.account.id)
    finish_run(arena, own, lot=lot)
    finish_run(arena, own)
    assert ballot(owner, board).status_code == 404
    owner.post("/sign-out")
    assert ballot(owner, board).status_code == 404
    assert ballot(visitor(), board).status_code == 200


@pytest.mark.parametrize("earlier", ["voted", "named", "holding"])
def test_signing_in_carries_a_browsers_past_to_the_account(arena, visitor, earlier):
    field_of(arena)
    home, away = join(arena, visitor(), "Ada"), visitor()
    if earlier == "named":
        build = re.search(r"run_\w+", away.get("/gallery").text)[0]
        away.post(f"/api/v1/builds/{build}/reveal")
    elif earlier == "voted":
        vote(away)
    else:
        held, cookies = ballot(away).json()["id"], dict(away.cookies)
    away.post("/sign-in", data={"key": home.key})
    if earlier == "holding":
        replayed = visitor(cookies=cookies)
        assert (
            replayed.post(f"/api/v1/ballots/{held}/vote", json={"choice": "tie"}).status_code == 409
        )
        vote(home)
    assert [ballot(one).status_code for one in (home, away)] == [404, 404]


def test_signing_in_withdraws_the_accounts_ballot_on_a_pair_that_the_browser_voted_on(
    arena, visitor
):
    contest(arena)
    field_of(arena)
    home, away = join(arena, visitor(), "Ada"), visitor()
    held = [ballot(home, board).json()["id"] for board in ("buildscape", "structured")]
    vote(away, "buildscape")
    away.post("/sign-in", data={"key": home.key})
    answers = [home.post(f"/api/v1/ballots/{one}/vote", json={"choice": "tie"}) for one in held]
    assert [answer.status_code for answer in answers] == [409, 200]


def test_accounts_are_distinct_at_one_address_and_an_ipv6_network_is_one_address(arena, visitor):
    lot, _ = contest(arena)
    hosts = ("2001:db8::1", "2001:db8::2:3")
    counted = [vote(visitor(client=(host, 1)), "buildscape")["counted"] for host in hosts]
    assert counted == [True, False]
    for name in ("Ada", "Bo"):
        assert vote(join(arena, visitor(client=(hosts[0], 1)), name), "buildscape")["counted"]
    assert state(arena, lot).status == "held"


def test_the_operator_can_ask_voters_for_an_account(arena, client):
    field_of(arena, ("alpha", "beta", "gamma"))
    with_settings(arena, voting_needs_account=True)
    assert ballot(client).json()["code"] == "sign_in_needed"
    assert vote(join(arena, client, "Ada"))["counted"]
    held = ballot(client).json()["id"]
    client.post("/sign-out")
    assert client.post(f"/api/v1/ballots/{held}/vote", json={"choice": "tie"}).status_code == 403
