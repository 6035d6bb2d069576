"""Every page in a real browser: axe-core in light and dark, and no sideways scroll on a phone."""

from pathlib import Path

import httpx2
import pytest
from support.commands import buildoff
from support.league import invitation
from support.servers import serving, strict_page
from support.studies import Trial

from buildoff.demo.filling import open_demo
from buildoff.rating.simulate import Simulation, World
from buildoff.settings import Settings
from buildoff.web.templating import templates

pytestmark = pytest.mark.slow

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
# A frame holds somebody's game, which is not ours to check.
AUDIT = """async () => (await axe.run({ iframes: false, resultTypes: ["violations"] })).violations
  .filter((found) => ["serious", "critical"].includes(found.impact))
  .map((found) => `${found.id} at ${found.nodes.slice(0, 3).map((node) => node.target)}`)"""
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
VIEWS = [("light", 1280), ("dark", 1280), ("light", 360)]
PUBLIC = [
    *("/", "/vote/buildscape", "/vote/arcade", "/boards", "/boards/structured/evidence"),
    *("/gallery", "/connect", "/methodology", "/docs", "/systems/box-script@1", "/nowhere"),
    *("/buildscape", "/boards/buildscape", "/lots", "/lots/lot-1", "/rounds/arcade"),
    *("/studies/trial", "/sign-in", "/report?brief=lot-1"),
]
SIGNED_IN = ["/account", "/lots/new", "/people", "/moderation/votes", "/moderation/log"]


class Tour:
    def __init__(self, page):
        self.page, self.findings = page, []

    def check(self, name=None):
        page = self.page
        page.wait_for_load_state()
        page.evaluate(AXE.read_text())
        for scheme, width in VIEWS:
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            found = page.evaluate(AUDIT) + ["scrolls sideways"] * (page.evaluate(OVERFLOW) > 0)
            self.findings += [f"{name or page.url}, {scheme}, {width}: {one}" for one in found]

    def visit(self, *paths):
        for path in paths:
            assert self.page.goto(path).ok == (path != "/nowhere"), path
            if self.page.locator("#booth").count():
                self.page.wait_for_selector("#booth[aria-busy=false]")
            self.check(path)

    def follow(self, path, link):
        self.page.goto(path)
        self.visit(self.page.locator(link).first.get_attribute("href"))

    def press(self, button, **fields):
        for name, value in fields.items():
            self.page.locator(f"form:has(button:text('{button}')) [name={name}]").fill(value)
        with self.page.expect_navigation():
            self.page.get_by_role("button", name=button).first.click()
        self.check(button)


def page_templates():
    sources = {n: templates.loader.get_source(templates, n)[0] for n in templates.list_templates()}
    return {name for name, source in sources.items() if "{% extends" in source}


@pytest.fixture
def rendered(monkeypatch):
    """The templates that pages have used."""
    names, get = set(), templates.get_template
    monkeypatch.setattr(
        templates, "get_template", lambda name, *more: names.add(name) or get(name, *more)
    )
    return names


def as_a_stranger(tour, trial):
    tour.visit(*PUBLIC, f"/studies/trial/join/{trial.token('Bo')}")
    tour.press("Join")
    tour.follow("/rounds/arcade", "a[href*='/games/']")
    tour.follow("/gallery", ".thumbnails a")
    tour.press("Show the maker")


def as_an_operator(tour, arena, url):
    page = tour.page
    tour.visit(invitation(arena, "operator"))
    tour.press("Join", name="Ada")
    page.goto("/account")
    tour.press("Declare", name="mine", model=" ", harness="h")  # Refused, and shown again.
    tour.press("Declare", name="mine", model="m", harness="h")
    token = page.locator("#secret").input_value()
    with httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}) as agent:
        lot = agent.post("/api/v1/lots", json={"prompt": "A teapot."}).json()["id"]
        run = agent.post("/api/v1/runs", json={"lot": lot}).json()["id"]
    page.goto(f"/report?brief={lot}")
    tour.press("Send the report", reason="It is a teapot.")
    tour.visit(f"/watch/{run}", f"/account/runs/{run}", "/moderation")
    tour.press("Do it", target=lot, reason="A trial.")
    tour.visit(*SIGNED_IN)
    tour.press("Whose is it?")
    page.goto("/people")
    tour.press("Make a link")


def test_every_page_is_accessible(browser, rendered, tmp_path):
    with (
        open_demo(Settings(data=tmp_path), print) as arena,
        serving(arena) as url,
        strict_page(browser, url) as page,
    ):
        tour = Tour(page)
        as_a_stranger(tour, Trial(arena).build())
        as_an_operator(tour, arena, url)
    assert tour.findings == []
    assert page_templates() - rendered == set()


def test_a_report_and_a_release_are_accessible(browser, arena, tmp_path):
    Trial(arena).build().collect().release(tmp_path / "release")
    votes = Simulation(World(systems=6, tasks=5, runs=2, voters=30, votes=900), 0).votes()
    votes.write_csv(tmp_path / "votes.csv")
    assert buildoff("rate", tmp_path / "votes.csv", "--report", tmp_path / "r.html").status == 0
    with strict_page(browser, f"{tmp_path.as_uri()}/") as page:
        tour = Tour(page)
        tour.visit("r.html", "release/index.html")
    assert tour.findings == []


def test_a_fault_is_found(browser):
    tour = Tour(browser.new_page())
    tour.page.set_content("<html lang=en><title>A</title><img src='data:,' width=500 height=9>")
    tour.check("A")
    assert {"A, dark, 1280: image-alt at img", "A, light, 360: scrolls sideways"} <= {
        *tour.findings
    }
