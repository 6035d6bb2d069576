import pytest
from support.analyses import simulated_votes, with_newcomer

from buildoff.rating import analyse
from buildoff.rating.report import render_page


@pytest.mark.parametrize(("systems", "votes"), [(2, 200), (200, 8000)])
def test_the_page_stands_alone_and_fits_a_phone(browser, tmp_path, systems, votes):
    table = with_newcomer(simulated_votes(systems, votes, tasks=2))
    # The sandwich is the quickest method, and the page does not depend on the method.
    analysis = analyse(table.drop("time", "voter", "family"), method="sandwich")
    path = tmp_path / "report.html"
    path.write_text(render_page(analysis, "<b>" + "long" * 30 + ".csv"), encoding="utf-8")
    page = browser.new_page(viewport={"width": 360, "height": 700})
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(path.as_uri())
    assert (requests, complaints) == ([path.as_uri()], [])
    assert page.locator("script, h1 b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    dots = page.get_by_role("group", name="Ratings", exact=True).locator("circle")
    places = dots.evaluate_all("dots => dots.map(dot => dot.getBoundingClientRect().x)")
    assert len(places) == systems + 1
    assert places == sorted(places, reverse=True)
    assert 0 < places[-1] < places[0] - 50 < 310

    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.close()
