from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select
from support.arenas import board_named, field_of
from support.servers import serving

from buildoff.arena.entries import find_artifacts
from buildoff.arena.runs import find_runs
from buildoff.assembly import open_arena
from buildoff.settings import load_settings
from buildoff.store.tables import ballots, votes
from buildoff.web.app import create_app

BALLOTS = "/api/v1/boards/structured/ballots"


def vote(client, ballot, choice="left", **options):
    return client.post(f"/api/v1/ballots/{ballot['id']}/vote", json={"choice": choice}, **options)


def test_nothing_before_the_vote_identifies_a_system_run_or_artifact(arena, visitor):
    field_of(arena)
    with arena.db.read() as tx:
        secrets = ["alpha", "beta", *(artifact.blob for artifact in find_artifacts(tx))]
        secrets += [
            s for r in find_runs(tx) for s in (r.public_id, r.state_sha256, r.replay_sha256)
        ]
    urls, header_names = [], set()
    for client in (visitor(), visitor()):
        dealt = client.post(BALLOTS)
        urls += [dealt.json()[side]["url"] for side in ("left", "right")]
        builds = [client.get(url) for url in urls[-2:]]
        early = client.post(f"/api/v1/ballots/{dealt.json()['id']}/reveal")
        assert [answer.status_code for answer in (*builds, early)] == [200, 200, 409]
        for answer in (client.get("/"), client.get("/gallery?task=none"), dealt, *builds, early):
            wire = f"{answer.url} {answer.headers.raw} {answer.content}"
            assert not [secret for secret in secrets if secret in wire]
        header_names.update(*(build.headers for build in builds))
    assert len(set(urls)) == 4
    assert not header_names & {"etag", "last-modified", "content-disposition"}


def test_names_come_only_when_asked_for_after_the_vote(arena, client):
    field_of(arena)
    ballot = client.post(BALLOTS).json()
    assert vote(client, ballot).json() == {"counted": True, "reveal": None}
    names = client.post(f"/api/v1/ballots/{ballot['id']}/reveal").json()
    rows = client.get("/api/v1/boards/structured").json()["ratings"]
    assert {row["system"]: row["wins"] for row in rows} == {names["left"]: 1, names["right"]: 0}


def test_a_ballot_is_its_voter_s_alone(arena, visitor, client):
    field_of(arena)
    ballot = client.post(BALLOTS).json()
    assert vote(visitor(), ballot).status_code == 403
    assert vote(client, ballot).status_code == 200
    assert visitor().post(f"/api/v1/ballots/{ballot['id']}/reveal").status_code == 403


def test_a_bad_choice_does_not_use_the_ballot_up(arena, client):
    field_of(arena)
    ballot = client.post(BALLOTS).json()
    assert [vote(client, ballot, bad).status_code for bad in ("both", None, [])] == [422] * 3
    assert vote(client, ballot, "skip").json()["counted"] is False


def test_of_many_votes_sent_at_once_one_counts(arena):
    field_of(arena)
    with serving(arena) as url, httpx2.Client(base_url=url) as client:
        ballot = client.post(BALLOTS).json()
        with ThreadPoolExecutor(12) as pool:
            statuses = list(pool.map(lambda _: vote(client, ballot).status_code, range(12)))
    assert sorted(statuses) == [200] + [409] * 11
    assert board_named(arena).votes == 1


def test_twelve_colleagues_vote_from_one_address_under_the_arena_s_own_name(tmp_path):
    public = "http://arena.office.example:8000"
    headers = {"Host": "arena.office.example:8000", "Origin": public}

    def colleague(_):
        with httpx2.Client(base_url=url, headers=headers) as client:
            assert public in client.get("/connect").text
            return [vote(client, client.post(BALLOTS).json()).status_code for _ in range(10)]

    with open_arena(load_settings(data=tmp_path, public_url=public)) as arena:
        field_of(arena, "abcde")
        with serving(arena) as url, ThreadPoolExecutor(12) as pool:
            assert list(pool.map(colleague, range(12))) == [[200] * 10] * 12
        with arena.db.read() as tx:
            cast = tx.execute(select(votes.c.voter, votes.c.address)).all()
            stored = str([tx.execute(select(table)).all() for table in (votes, ballots)])
    assert [len(set(column)) for column in zip(*cast, strict=True)] == [12, 1]
    assert "127.0.0.1" not in stored


def test_an_address_is_limited_whatever_its_cookies_or_forwarded_header(tmp_path, monkeypatch):
    monkeypatch.setenv("BUILDOFF_RATE_LIMIT", "3/minute")
    with open_arena(tmp_path) as arena, serving(arena) as url:
        field_of(arena)
        answers = [
            httpx2.post(url + BALLOTS, headers={"X-Forwarded-For": f"192.0.2.{number}"})
            for number in range(4)
        ]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert answers[-1].json()["code"] == "rate_limited"
    assert int(answers[-1].headers["Retry-After"]) > 0


@pytest.mark.parametrize(("public_url", "secure"), [(None, False), ("https://a.example", True)])
def test_the_cookie_is_hidden_from_scripts_and_secure_behind_https(tmp_path, public_url, secure):
    with open_arena(load_settings(data=tmp_path, public_url=public_url)) as arena:
        cookie = TestClient(create_app(arena)).post(BALLOTS).headers["set-cookie"]
    assert "httponly; samesite=lax" in cookie
    assert ("secure" in cookie) is secure


@pytest.mark.parametrize(
    "header", [{"Sec-Fetch-Site": "same-site"}, {"Origin": "http://a.example"}]
)
def test_another_site_cannot_vote_for_a_visitor(arena, client, header):
    field_of(arena)
    ballot = client.post(BALLOTS).json()
    assert vote(client, ballot, headers=header).json()["code"] == "cross_site"
