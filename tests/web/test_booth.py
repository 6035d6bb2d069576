"""The voting page in a real browser, when a voter's sitting does not go smoothly."""

import pytest
from playwright.sync_api import expect
from support.arenas import board_named, field_of, pass_time, vote_once, voter
from support.servers import serving, strict_page

from buildoff.arena.ballots import LIFETIME_SECONDS
from buildoff.arena.views import refresh_view

expect.set_options(timeout=30_000)


@pytest.fixture
def page(arena, browser):
    field_of(arena, tasks=["dragon", "lighthouse"], runs=2)
    viewport = {"width": 720, "height": 480}
    with serving(arena) as url, strict_page(browser, url, viewport=viewport) as opened:
        yield opened


def wait_for_ballot(page):
    expect(page.locator("#booth")).to_have_attribute("aria-busy", "false")


def enter_booth(page):
    """Waits for the preloaded ballot too."""
    with page.expect_response(lambda got: "holding" in (got.request.post_data or "")):
        page.goto("/")
    wait_for_ballot(page)


def press(page, key, status):
    page.keyboard.press(key)
    expect(page.locator("#status")).to_contain_text(status)
    wait_for_ballot(page)


def test_holding_enter_on_a_button_is_one_vote(arena, page):
    enter_booth(page)
    page.get_by_role("button", name="A is better").focus()
    page.keyboard.down("Enter")
    expect(page.locator("#status")).to_contain_text("Vote 1")
    wait_for_ballot(page)
    page.keyboard.down("Enter")  # The key repeats.
    page.keyboard.up("Enter")
    wait_for_ballot(page)
    assert board_named(arena).votes == 1


def test_after_a_long_break_only_the_ballot_on_screen_is_lost(arena, page):
    enter_booth(page)
    pass_time(arena, LIFETIME_SECONDS + 1)
    press(page, "1", "expired")
    press(page, "1", "Vote 1")


def test_a_voter_whose_cookie_is_gone_is_dealt_a_new_ballot(page):
    enter_booth(page)
    page.context.clear_cookies()
    press(page, "1", "another voter")
    press(page, "1", "Vote 1")


def test_a_vote_and_a_reveal_can_be_tried_again_after_an_outage(page):
    enter_booth(page)
    for route, key, done in (("**/vote", "1", "Vote 1"), ("**/reveal", "n", "A was")):
        page.route(route, lambda request: request.abort(), times=1)
        press(page, key, "did not answer")
        press(page, key, done)


def test_the_site_s_styles_leave_the_evidence_s_tables_readable(arena, page):
    for number in range(12):
        vote_once(arena, voter(arena, number), choice=("left", "right", "tie")[number % 3])
    refresh_view(arena, board_named(arena).id, "evidence")
    page.goto("/boards/structured/evidence")
    sizes = page.locator(".report td").evaluate_all(
        "cells => cells.map(cell => parseFloat(getComputedStyle(cell).fontSize))"
    )
    assert 0 < max(sizes) <= 16
    lines = page.locator(".report .plot thead .figure").first.evaluate(
        """cell => {
            const text = new Range();
            text.selectNodeContents(cell);
            return text.getClientRects().length;
        }"""
    )
    assert lines == 1
