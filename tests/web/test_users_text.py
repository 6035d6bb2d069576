"""Markup or a formula in a name, brief or reason stays text in every page and export."""

import csv
from urllib.parse import quote

import pytest
from support.arenas import board_named, declare, finish_run
from support.commands import buildoff
from support.crawling import crawl, holding
from support.league import PAGE, decide, join, secret_in

from buildoff.arena.moderation.actions import act
from buildoff.arena.views import refresh_view


def hostile(word):
    return f"=1+1\"'><{word} onx=1>[b]{{{{7*7}}}}"


@pytest.fixture
def filled(arena, visitor):
    """An operator's client, in an arena where every piece of text is hostile."""
    client = join(arena, visitor(), hostile("evil-name"), "operator")
    text = {"prompt": hostile("evil-brief") + "</textarea>", "title": hostile("evil-title")}
    lot = client.post("/lots", data=text).url.path.removeprefix("/lots/")
    names = [hostile("evil-system"), "+SUM(1)"]
    systems = [declare(arena, name, owner_id=client.account.id) for name in names]
    runs = [finish_run(arena, system, lot=lot) for system in systems]
    decide(arena, "tie", "tie", "tie")
    refresh_view(arena, board_named(arena, "buildscape").id, "evidence")
    for about in ({"brief": lot}, {"artifact": runs[0]}):
        client.post("/report", data={**about, "reason": hostile("evil-report")})
    act(arena, client.account, "exclude", client.account.name, hostile("evil-reason"))
    client.post(f"/runs/{runs[0]}/reveal")
    client.ids = {"lot_id": [lot], "build_id": runs, "run_id": runs, "name": ["buildscape"]}
    client.ids["label"] = [quote(system.label) for system in systems]
    client.ids["secret"] = [
        secret_in(client.post(f"/people/{client.account.id}/link")).rpartition("/")[2]
    ]
    return client


def test_no_page_holds_users_markup(filled):
    answers = crawl(filled, **filled.ids)
    lot, odd = filled.ids["lot_id"][0], hostile("evil-request")
    answers |= {
        "author": filled.post("/moderation/author", data={"target": lot}),
        "key": filled.post("/account/key"),
        "token": filled.post("/account/systems/1/tokens"),
        "report": filled.get("/report", params={"brief": odd}),
        "error": filled.get(f"/lots/{quote(odd)}", headers=PAGE),
    }
    pages = {url: one for url, one in answers.items() if "html" in one.headers["content-type"]}
    assert holding(pages, "<evil") == []
    for word in ("name", "brief", "title", "system", "report", "reason", "request"):
        assert holding(pages, f"&lt;evil-{word} onx=1&gt;[b]{{{{7*7}}}}"), word
    others = [one for url, one in answers.items() if url not in pages and b"<evil" in one.content]
    assert {one.headers["content-type"] for one in others} == {"application/json"}


def test_no_export_holds_a_formula(arena, filled, tmp_path):
    file = tmp_path / "out.csv"
    for export in (("votes", "export", "buildscape"), ("moderation", "log")):
        assert buildoff(*export, "-o", file, "--data", arena.settings.data).status == 0
        cells = [cell for row in csv.reader(file.read_text().splitlines()) for cell in row]
        assert [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))] == []
        assert any(cell.startswith("'=1+1") for cell in cells)


def test_commands_print_users_text_as_it_is(arena, filled):
    listings = ("accounts list", "league lots", "moderation log", "moderation reports")
    for listing in (*listings, "boards show buildscape"):
        assert "onx=1>[b]" in buildoff(*listing.split(), "--data", arena.settings.data).out
