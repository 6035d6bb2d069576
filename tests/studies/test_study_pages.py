from support.commands import buildoff
from support.servers import serving, strict_page
from support.studies import Trial, instructed

STRATA = [{"id": "craft", "question": "Do you <i>build</i>?", "answers": ["yes", "no"]}]


def test_a_voter_goes_from_their_link_to_their_code_in_a_browser(arena, browser):
    rules = {"strata": STRATA, "cap": 2, "checks": 1}
    trial = Trial(arena, voters=rules, stopping={"votes": 16}, runs=1).build()
    with serving(arena) as url, strict_page(browser, url) as page:
        page.goto(f"/studies/trial/join/{trial.token('ada')}")
        page.get_by_role("group", name="Do you <i>build</i>?").get_by_label("yes").check()
        page.get_by_role("button", name="Join the study").click()
        for number in (1, 2, 3):
            page.wait_for_selector('#booth[aria-busy="false"]')
            choice = instructed(page.inner_text("#prompt")) or "left"
            page.click(f'[data-choice="{choice}"]')
            page.get_by_text(f"Vote {number}:").wait_for()
            assert page.is_hidden("#reveal")
        code = page.get_by_text("completion code").inner_text().split()[-1]
        assert page.is_hidden("#retry")
        assert page.get_by_role("navigation", name="Boards").count() == 0
        page.goto("/boards/trial")
        assert page.inner_text("#completion-code") == code
    assert trial.status().votes == {"counted": 2, "attention check, passed": 1}
    assert "stay hidden" in buildoff("boards", "show", "trial", "--data", arena.settings.data).out
