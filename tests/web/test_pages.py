import pytest
from support.arenas import Builder, board_named, declare, field_of, finish_run, vote_once, voter

from buildoff.arena.endings import EndRequest, current_run
from buildoff.arena.packs import STARTER, Pack, add_pack, read_pack
from buildoff.arena.views import refresh_view

PAGES = [
    "/",
    "/boards",
    "/boards/structured/evidence",
    "/gallery",
    "/connect",
    "/methodology",
    "/docs",
]
BALLOTS = "/api/v1/boards/structured/ballots"


def text_of(client, path):
    answer = client.get(path)
    assert answer.status_code == 200, path
    return answer.text


def rate_the_board(arena):
    for number in range(12):
        vote_once(arena, voter(arena, number), choice=("left", "right", "tie")[number % 3])
    refresh_view(arena, board_named(arena).id, "evidence")


@pytest.mark.parametrize("path", ["/", "/boards/open", "/gallery"])
def test_an_empty_arena_says_what_to_do_next(client, path):
    assert "Connect an agent" in text_of(client, path)


def test_a_board_says_what_it_is_about_and_what_it_is_not(arena, client):
    field_of(arena)
    page = text_of(client, "/boards/structured")
    contract = board_named(arena).contract.sha256
    for expected in ("Structured Harness track", "creatures", contract, "not official results"):
        assert expected in page
    assert "It is not a confidence interval" in page


def test_runs_reported_as_stopped_stand_beside_the_completion_rate(arena, client):
    alpha, _ = field_of(arena)
    current_run(arena, Builder(arena, alpha).id, alpha, EndRequest(reason="interrupted"))
    assert "1 reported stopped" in text_of(client, "/boards/structured")


def test_a_challenge_is_on_its_ballot_and_on_no_public_page(arena, client):
    brief = next(task for task in read_pack(STARTER).tasks if task.id == "two-seasons")
    runs = [finish_run(arena, declare(arena, name), task=brief.id) for name in ("alpha", "beta")]
    rate_the_board(arena)
    public = [
        text_of(client, path) for path in [*PAGES, "/api/v1/tasks", "/api/v1/boards/structured"]
    ]
    public.append(client.post("/systems/alpha@1").text)
    for secret in (brief.id, brief.title, brief.prompt[:30]):
        assert not any(secret in page for page in public)
    assert client.get(f"/runs/{runs[0]}").status_code == 404
    assert client.post(BALLOTS).json()["prompt"] == brief.prompt


def test_a_running_build_has_no_page_or_picture(arena, client):
    run = Builder(arena, declare(arena), task="dragon")
    run.fill()
    paths = [f"/api/v1/builds/{run.id}/{part}" for part in ("blocks", "thumbnail.png", "replay")]
    assert {client.get(path).status_code for path in [f"/runs/{run.id}", *paths]} == {404}


def test_a_build_is_unnamed_until_asked_for_and_is_then_never_dealt(arena, visitor, client):
    run_id = finish_run(arena, declare(arena, "alpha"))
    finish_run(arena, declare(arena, "beta"))
    record = f"/api/v1/builds/{run_id}/record"
    assert run_id in text_of(client, "/gallery")
    assert "alpha" not in text_of(client, "/gallery") + text_of(client, f"/runs/{run_id}")
    assert run_id not in text_of(client, "/systems/alpha@1")
    assert client.get(record).status_code == 403
    page = client.post(f"/runs/{run_id}/reveal").text
    assert "alpha@1" in page
    assert client.get(record).json()["replay_sha256"] in page
    assert client.post(BALLOTS).status_code == 404
    assert visitor().post(BALLOTS).status_code == 200


def test_listing_a_system_s_builds_names_them(arena, client):
    field_of(arena)
    assert "/thumbnail.png" in client.post("/systems/alpha@1").text
    assert client.post(BALLOTS).status_code == 404


def test_users_text_stays_text(arena, client):
    markup = "<i>a/b?</i>"
    brief = {"id": "hut", "prompt": markup, "title": markup, "family": markup}
    with arena.db.write() as tx:
        add_pack(arena, tx, Pack(name="mine", tasks=[brief]))
    run = Builder(arena, declare(arena, markup, planner=markup), task="hut")
    run.call(markup, {markup: markup})
    run.fill()
    run.call("finish")
    field_of(arena, ["beta"], ["hut"])
    rate_the_board(arena)
    pages = [client.post(f"/runs/{run.id}/reveal").text]
    paths = [
        "/boards",
        "/boards/structured/evidence",
        "/gallery",
        "/systems/%3Ci%3Ea%2Fb%3F%3C%2Fi%3E@1",
    ]
    for page in pages + [text_of(client, path) for path in paths]:
        assert "&lt;i&gt;" in page
        assert markup not in page


def test_every_page_has_a_strict_content_security_policy(client):
    for path in PAGES:
        policy = client.get(path).headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy


def test_the_api_page_lists_every_route_of_the_openapi_document(client):
    page = text_of(client, "/docs")
    assert all(path in page for path in client.get("/openapi.json").json()["paths"])


def test_a_missing_page_is_a_page_for_people_and_json_for_programs(client):
    assert "<h1>" in client.get("/boards/none", headers={"Accept": "text/html"}).text
    assert client.get("/api/v1/boards/none").json()["code"] == "not_found"
