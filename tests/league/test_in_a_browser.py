from urllib.parse import urlsplit

import httpx2
from playwright.sync_api import expect
from support.arenas import box, declare, finish_run
from support.commands import buildoff
from support.identity_provider import identity_provider, settings_for
from support.league import contest, invitation, new_lot, with_settings
from support.servers import serving, strict_page

from buildoff.voxel import wire

expect.set_options(timeout=60_000)
SMALL = {"viewport": {"width": 640, "height": 560}}
# The page stays up, as it does while an answer is slow.
NOTE_SENT_FORMS = """() => {
  window.sent = [];
  addEventListener("submit", (event) => {
    if (!event.defaultPrevented) sent.push(event.submitter.value);
    event.preventDefault();
  });
}"""


def join(page, link, name):
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Join").click()
    page.get_by_role("link", name="I have saved it").click()


def declare_in(page, name):
    page.goto("/account")
    for field, value in (("name", name), ("model", "a model"), ("harness", "a loop")):
        page.fill(f"input[name={field}]", value)
    page.get_by_role("button", name="Declare").click()
    return page.get_by_label("Token").input_value()


def build(url, token, lot, side):
    headers = {"Authorization": f"Bearer {token}"}
    with httpx2.Client(base_url=f"{url}/api/v1", headers=headers, timeout=60) as agent:
        run = agent.post("/runs", json={"lot": lot}).json()["id"]
        for call in ({"tool": "fill", "arguments": box(side)}, {"tool": "finish"}):
            assert agent.post(f"/runs/{run}/calls", json=call).json()["ok"]
        return run


def test_from_an_invitation_to_a_change_of_holder(arena, browser):
    with serving(arena) as url, strict_page(browser, url, **SMALL) as founder:
        options = "--public-url", url, "--data", arena.settings.data, "--format", "json"
        first, *links = buildoff("accounts", "invite", "--count", 4, *options).json["links"]
        join(founder, first, "Founder")
        founder.get_by_role("link", name="Found a lot").click()
        founder.get_by_label("Brief").fill("The <b>biggest</b> cube.")
        founder.get_by_role("button", name="Found it").click()
        expect(founder.locator("h1")).to_have_text("The <b>biggest</b> cube.")
        lot = urlsplit(founder.url).path.removeprefix("/lots/")
        for name, side in (("modest", 2), ("grand", 6)):
            build(url, declare_in(founder, name), lot, side)
        founder.goto(f"/lots/{lot}")
        founder.get_by_role("link", name="Vote on this duel").click()
        expect(founder.locator("#reason")).to_contain_text("that you may vote on")

        for number, link in enumerate(links):
            with strict_page(browser, url, **SMALL) as page:
                join(page, link, f"Voter {number}")
                page.goto(f"/lots/{lot}")
                expect(page.locator("#status")).to_contain_text(f"{number} of 3 votes")
                assert "grand" not in page.content()
                with page.expect_response("**/ballots") as dealt:
                    page.get_by_role("link", name="Vote on this duel").click()
                expect(page.locator("#booth")).to_have_attribute("aria-busy", "false")
                left = wire.decode(page.request.get(dealt.value.json()["left"]["url"]).body())
                page.locator(f"[data-choice={'left' if left.blocks > 8 else 'right'}]").click()
                expect(page.locator("#status")).to_contain_text(
                    "grand@1" if number == 2 else "Vote 1"
                )

        founder.goto(f"/lots/{lot}")
        expect(founder.locator("#status h2")).to_have_text("Held by grand@1")
        expect(founder.locator("#history")).to_contain_text("grand@1 took the lot from modest@1")


def test_a_double_click_sends_one_form_and_enter_chooses_no_action(arena, browser):
    with serving(arena) as url, strict_page(browser, url, **SMALL) as page:
        join(page, invitation(arena, "moderator"), "Mod")
        page.request.post("/api/v1/reports", data={"brief": "dragon", "reason": "Scary."})
        page.goto("/moderation")
        page.evaluate(NOTE_SENT_FORMS)
        case = page.locator(".case")
        case.get_by_label("Reason").fill("Harmless")
        case.get_by_label("Reason").press("Enter")
        case.get_by_role("button", name="Dismiss").evaluate("b => { b.click(); b.click(); }")
        assert page.evaluate("sent") == ["dismiss"]


def test_a_browser_signs_in_through_a_provider(arena, browser):
    with identity_provider() as provider:
        with_settings(arena, **settings_for(provider), oidc_label="the office")
        with serving(arena) as url, browser.new_context(base_url=url) as context:
            page = context.new_page()
            page.goto("/sign-in")
            page.get_by_role("link", name="Sign in with the office").click()
            expect(page.locator("h1")).to_have_text("ada member")


def test_the_map_loads_what_is_in_view_and_works_by_keyboard_and_touch(arena, browser):
    contest(arena, prompt="<i>The middle</i>")
    system = declare(arena, "alpha")
    for number in range(2, 122):
        lot = new_lot(arena, f"Brief {number}")
        if number == 121:
            finish_run(arena, system, lot=lot)
    with serving(arena) as url, strict_page(browser, url, has_touch=True, **SMALL) as page:
        asked = []
        page.on(
            "request", lambda sent: ".webp" in sent.url and asked.append(sent.url.split("/")[6])
        )
        page.goto("/buildscape")
        canvas, caption = page.locator("#map"), page.locator("#caption")
        expect(canvas).to_have_attribute("aria-busy", "false")
        expect(caption).to_have_text("121 lots, 1 duel open")
        assert asked == ["lot-1", "lot-1"]

        canvas.tap()
        expect(caption).to_contain_text("<i>The middle</i>")
        expect(page.locator("#vote")).to_have_attribute("href", "/vote/buildscape?lot=lot-1")
        with page.expect_request("**/lot-121/pictures/*"):
            pinch(page, canvas.bounding_box(), 200, 20)
        canvas.press("ArrowRight")
        expect(caption).to_contain_text("Brief 2")
        canvas.press("Enter")
        expect(page.locator("h1")).to_have_text("Brief 2")


def pinch(page, area, before, after):
    x, y = area["x"] + area["width"] / 2, area["y"] + area["height"] / 2
    touches = page.context.new_cdp_session(page)
    for kind, reach in (("touchStart", before), ("touchMove", after), ("touchEnd", None)):
        points = [{"x": x + way * reach, "y": y, "id": way + 1} for way in (-1, 1) if reach]
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
