import json
import re
from dataclasses import asdict, replace
from html.parser import HTMLParser

import polars as pl
import pytest
from markupsafe import escape
from support.analyses import NEWCOMER, simulated_votes, with_newcomer

from buildoff.rating import analyse
from buildoff.rating.report import drawing, render_sections


@pytest.fixture(scope="module")
def analysis():
    return analyse(with_newcomer(simulated_votes(5, 1500)), covariates=["blocks"])


def sections(html):
    return dict(re.findall(r"<h2>(.*?)</h2>(.*?)</section>", str(html), re.DOTALL))


def test_every_view_is_there_and_says_what_it_is_about(analysis):
    found = sections(render_sections(analysis))
    assert list(found) == [
        "What the votes show",
        "Ratings and their intervals",
        "Which ranks are confirmed",
        "Head to head",
        "By family",
        "By task",
        "Do the results hold up?",
        "Checks on the voting",
        "Is bigger simply better?",
        "Who met whom",
        "The observed record",
    ]
    for text in ("Simulated votes", "board main, track open", "odd", analysis.scope_sentence):
        assert text in found["What the votes show"]
    assert "more than chance" in found["Is bigger simply better?"]
    for row in analysis.ratings[1:]:
        assert f"{row.low:.0f} to {row.high:.0f}" in found["Ratings and their intervals"]


def test_the_matrix_reads_from_row_to_column(analysis):
    pair = next(d for d in analysis.differences if (d.system, d.opponent) == ("s4", "s0"))
    matrix = sections(render_sections(analysis))["Head to head"].split("</table>")[0]
    cells = {
        name: re.findall(r"<td[^>]*>([^<]*)", row)
        for name, row in re.findall(r'<th scope="row">(.*?)</th>(.*)', matrix)
    }
    assert cells["s4"][-1] == f"{pair.win_probability:.0%}"
    assert cells["s0"][1] == f"{1 - pair.win_probability:.0%}"
    assert not any("%" in cell for cell in cells[escape(NEWCOMER)])


def test_cached_json_gives_the_same_page(analysis):
    assert render_sections(json.loads(json.dumps(asdict(analysis)))) == render_sections(analysis)


def test_names_stay_text_and_nothing_needs_inline_style_or_script(analysis):
    found = set()

    class Names(HTMLParser):
        def handle_starttag(self, tag, attributes):
            found.update([tag, *dict(attributes)])

    Names().feed(str(render_sections(analysis)))
    assert "svg" in found
    assert not found & {"script", "style", "i", "href", "src", "h1"}


def test_a_hidden_system_shows_only_its_record(analysis):
    found = sections(render_sections(analysis, hidden={"s4"}))
    assert [title for title, body in found.items() if "s4" in body] == [
        "Who met whom",
        "The observed record",
    ]
    last_row = found["The observed record"].rsplit("<tr>")[-1]
    assert "s4" in last_row
    assert "unrated" in last_row


def test_a_hidden_rating_leaves_no_trace(analysis):
    moved = [replace(row, rating=9000.0) if row.system == "s4" else row for row in analysis.ratings]
    other = replace(analysis, ratings=tuple(sorted(moved, key=lambda row: -row.rating)))
    assert render_sections(other, {"s4"}) == render_sections(analysis, {"s4"})
    assert render_sections(other) != render_sections(analysis)


def test_a_board_with_everyone_hidden_or_no_votes(analysis):
    everyone = {row.system for row in analysis.ratings}
    for html in (render_sections(analysis, everyone), render_sections(analyse(pl.DataFrame()))):
        assert "No system has enough votes" in html
        assert "Ratings and their intervals" not in html


@pytest.mark.parametrize("outcome", ["left", "tie", "skip"])
@pytest.mark.parametrize("method", ["crossed", "reference"])
def test_a_single_vote(outcome, method):
    votes = pl.DataFrame({"left": "a", "right": "b", "outcome": outcome, "task": "t", "voter": "v"})
    html = render_sections(analyse(votes, method=method))
    assert "is confirmed as the best" not in html
    assert not re.search(r"\b(None|nan)\b", html)


def test_a_mosaic_merges_runs_and_keeps_gaps():
    cells = {(0, 1): "a", (0, 2): "a", (0, 4): "a", (0, 5): "b", (1, 6): "b"}
    assert drawing.mosaic(cells) == {
        "a": "M1 0h2v1h-2zM4 0h1v1h-1z",
        "b": "M5 0h1v1h-1zM6 1h1v1h-1z",
    }
