import json
import logging
import socket

import httpx2
import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families
from support.arenas import bearer, field_of
from support.servers import serving, serving_command
from support.services import use

from buildoff.assembly import open_arena
from buildoff.logs import JsonLines
from buildoff.settings import Settings
from buildoff.web.app import create_app

BALLOTS = "/api/v1/boards/structured/ballots"


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return [sample for family in families for sample in family.samples]


def test_metrics_count_requests_and_name_nobody(arena, client):
    field_of(arena)
    ballot = client.post(BALLOTS).json()["id"]
    for _ in range(2):
        client.post(f"/api/v1/ballots/{ballot}/vote", json={"choice": "left"})
    client.get("/systems/alpha@1")
    values = {(s.name, *sorted(s.labels.values())): s.value for s in samples(client)}
    voting = "buildoff_request_seconds_count", "/api/v1/ballots/{ballot_id}/vote"
    assert values[*voting, "200", "POST"] == values[*voting, "409", "POST"] == 1
    assert values["buildoff_votes",] == values["buildoff_database_up",] == 1
    text = client.get("/metrics").text
    assert [word for word in (ballot, "alpha", "structured") if word in text] == []


def test_no_request_can_add_a_label(client):
    def ask(number):
        client.get(f"/nowhere-{number}")
        client.get(f"/static/missing-{number}.js")
        client.get(f"/api/v1/boards/unknown-{number}")
        client.request(f"METHOD{number}", "/healthz")

    ask(0)
    samples(client)
    before = len(samples(client))
    for number in range(1, 5):
        ask(number)
    assert len(samples(client)) == before


def test_metrics_can_require_a_token(tmp_path):
    with open_arena(Settings(data=tmp_path, metrics_token="for the monitor only")) as arena:
        get = TestClient(create_app(arena, jobs=False)).get
        assert get("/metrics").status_code == 401
        for token, status in [("a guess", 401), ("for the monitor only", 200)]:
            assert (
                get("/metrics", headers={"Authorization": f"Bearer {token}"}).status_code == status
            )


def test_neither_the_log_nor_the_folder_holds_a_token_or_an_address(arena, monkeypatch, tmp_path):
    token, address = bearer(arena, field_of(arena)[0]), "203.0.113.77"
    use(monkeypatch, log_level="debug", trusted_proxies="127.0.0.1")
    with (
        (tmp_path / "log").open("w") as log,
        serving_command("serve", "--data", arena.settings.data, stderr=log) as (url, _),
        httpx2.Client(base_url=url, headers={**token, "X-Forwarded-For": address}) as client,
    ):
        ballot = client.post(BALLOTS).json()["id"]
        client.post(f"/api/v1/ballots/{ballot}/vote", json={"choice": "left"})
        client.post("/api/v1/runs?note=private", json={})
        (cookie,) = client.cookies.values()
    logged = (tmp_path / "log").read_text()
    lines = [json.loads(line) for line in logged.splitlines()]
    assert ("POST", "/api/v1/runs", 200) in [
        (line.get("method"), line.get("route"), line.get("status")) for line in lines
    ]
    private = [token["Authorization"].split()[1], address, cookie]
    assert [word for word in [*private, ballot, "private"] if word in logged] == []
    stored = b"".join(f.read_bytes() for f in arena.settings.data.rglob("*") if f.is_file())
    assert [word for word in private if word.encode() in stored] == []


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://me:hunter2-hunter2@db/arena",
        "Authorization: Bearer hunter2-hunter2",
        "GET /v1?key=hunter2-hunter2&x=1",
        "token bo_hunter2hunter2",
        "the provider echoed sk-hunter2-from-the-environment",
    ],
)
def test_an_error_that_quotes_a_credential_is_logged_without_it(monkeypatch, text):
    monkeypatch.setenv("SOME_API_KEY", "sk-hunter2-from-the-environment")
    error = ValueError(f"{text}\n\x1b[2J")
    record = logging.makeLogRecord({"msg": text, "exc_info": (ValueError, error, None)})
    line = JsonLines().format(record)
    assert "hunter2" not in line
    assert line.isprintable()
    assert json.loads(line)["error"].startswith("ValueError")


@pytest.mark.parametrize(
    ("proxies", "second"), [("", 429), ("10.9.8.7", 429), ("127.0.0.0/8", 404)]
)
def test_a_forwarded_address_counts_only_from_a_trusted_proxy(tmp_path, proxies, second):
    settings = Settings(data=tmp_path, rate_limit="1/hour", trusted_proxies=proxies)
    with open_arena(settings) as arena, serving(arena) as url:
        answers = [
            httpx2.post(url + BALLOTS, headers={"X-Forwarded-For": f"203.0.113.{number}"})
            for number in (1, 2)
        ]
    assert [answer.status_code for answer in answers] == [404, second]


def test_the_rate_limit_holds_while_redis_is_silent(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"redis://127.0.0.1:{silent.getsockname()[1]}/0"
        with open_arena(Settings(data=tmp_path, rate_limit="2/hour", redis_url=url)) as arena:
            client = TestClient(create_app(arena, jobs=False))
            assert [client.post(BALLOTS).status_code for _ in range(3)] == [404, 404, 429]
