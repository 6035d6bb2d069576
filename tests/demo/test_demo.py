"""The demo as a person meets it: the real command, and a real browser."""

import re
import subprocess
from pathlib import Path

import httpx2
import polars as pl
import pytest
from playwright.sync_api import expect
from support.commands import buildoff
from support.servers import serving_command, strict_page

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="module")
def url(data):
    with serving_command("demo", "--no-browser", "--data", data) as (served, _):
        yield served


def board(url):
    return httpx2.get(f"{url}/api/v1/boards/structured", timeout=60).json()


def wait_for_ballot(page):
    expect(page.locator("#booth")).to_have_attribute("aria-busy", "false")
    expect(page.locator("canvas[data-ready]")).to_have_count(2)


def test_a_person_votes_and_sees_the_board_move(browser, url):
    before = {row["system"]: row for row in board(url)["ratings"]}
    with strict_page(browser, url) as page:
        page.goto("/boards")
        table = page.locator(".standings").inner_text()
        page.get_by_role("link", name="Vote on this board").click()
        wait_for_ballot(page)
        page.keyboard.press("ArrowLeft")
        page.get_by_role("button", name="Who built them?").click()
        expect(page.locator("#status a")).to_have_count(2)
        winner = page.locator("#status a").first.inner_text()
        page.locator("#last").get_by_role("link", name="See the board").click()
        assert page.locator(".standings").inner_text() != table
    after = {row["system"]: row for row in board(url)["ratings"]}
    assert after[winner]["wins"] == before[winner]["wins"] + 1
    assert after[winner]["rating"] > before[winner]["rating"]


def test_a_phone_shows_both_builds_and_the_buttons_and_a_double_tap_is_one_vote(browser, url):
    cast = board(url)["votes_cast"]
    with strict_page(browser, url, viewport={"width": 375, "height": 667}, has_touch=True) as page:
        page.goto("/")
        wait_for_ballot(page)
        for part in ("#left", "#right", ".choices"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        page.get_by_role("button", name="B is better").dblclick(delay=50)
        expect(page.locator("#status")).to_contain_text("Vote 1")
        wait_for_ballot(page)
    assert board(url)["votes_cast"] == cast + 1


def test_a_run_s_page_scrubs_through_its_replay(browser, url):
    with strict_page(browser, url) as page:
        page.goto("/gallery")
        page.locator(".thumbnails a").first.click()
        page.get_by_role("slider").fill("0")
        expect(page.locator("#position")).to_contain_text("Call 1:")
        page.get_by_role("button", name="Show the maker").click()
        expect(page.get_by_text("Replay SHA-256")).to_be_visible()


def test_the_readme_s_curl_agent_finishes_a_run_that_reaches_a_ballot(url, data):
    readme = (Path(__file__).parents[2] / "README.md").read_text()
    [script] = [
        block for block in re.findall(r"```sh\n(.*?)```", readme, re.S) if "curl -" in block
    ]
    declared = ("curl-agent", "--model", "m", "--harness", "curl", "--track", "structured")
    token = buildoff("systems", "add", *declared, "--data", data / "demo", "--format", "json")
    script = f"TOKEN={token.json['token']}\n" + script.replace("http://127.0.0.1:8000", url)
    subprocess.run(["sh", "-ec", script], check=True, capture_output=True, cwd=data)
    with httpx2.Client(base_url=f"{url}/api/v1") as client:
        ballot = client.post("/boards/structured/ballots").json()["id"]
        client.post(f"/ballots/{ballot}/vote", json={"choice": "skip"})
        assert "curl-agent@1" in client.post(f"/ballots/{ballot}/reveal").json().values()


def test_simulated_votes_are_marked_everywhere_and_stay_out_of_the_real_arena(url, data):
    for path in ("/", "/boards/open", "/gallery", "/connect", "/systems/box-script@1"):
        assert "simulated" in httpx2.get(url + path, timeout=60).text
    buildoff("votes", "export", "open", "-o", data / "demo.csv", "--data", data / "demo")
    assert set(pl.read_csv(data / "demo.csv")["simulated"]) == {True}
    assert (
        buildoff("boards", "show", "open", "--data", data, "--format", "json").json["ratings"] == []
    )
