import json

import pytest
from support.sites import LoggedSite, box


@pytest.fixture
def run():
    run = LoggedSite()
    run.call("fill", box([15, 0, 4], [17, 0, 5], color="red"))
    run.call("place", {"at": [15, 2, 4], "color": "blue"})
    return run


def test_summary(run):
    outcome = run.call("inspect")
    colors = [["red", 6], ["blue", 1]]
    assert outcome.result == {"blocks": 7, "from": [15, 0, 4], "to": [17, 2, 5], "colors": colors}
    assert outcome.operations == []
    assert run.call("inspect", box([16, 9, 9], [0, 0, 0])).result["blocks"] == 5
    assert run.call("inspect", box([0, 0, 0], [1, 1, 1])).result == {"blocks": 0}


def test_slices_are_drawn_upright_and_skip_empty_layers(run):
    plan = run.call("inspect", {"view": "slices"}).result
    assert plan["legend"] == {"a": "red", "b": "blue", ".": "empty"}
    assert plan["slices"] == [{"y": 0, "rows": ["aaa", "aaa"]}, {"y": 2, "rows": ["b..", "..."]}]
    front = run.call("inspect", {"view": "slices", "axis": "z"}).result
    assert front["slices"][0] == {"z": 4, "rows": ["b..", "...", "aaa"]}


@pytest.mark.parametrize(("view", "items"), [("blocks", "cells"), ("slices", "slices")])
def test_pages_fit_the_budget_and_add_up_to_the_whole(run, view, items):
    run.call("ellipsoid", {"center": [14, 9, 9], "radius": 4, "color": "gold"})
    pages = [{"next_skip": 0}]
    while "next_skip" in pages[-1]:
        arguments = {"view": view, "skip": pages[-1]["next_skip"]}
        pages.append(run.call("inspect", arguments, output_bytes=500).result)
    assert len(pages) > 3
    assert max(len(json.dumps(page)) for page in pages) <= 500
    whole = run.call("inspect", {"view": view}).result[items]
    assert [item for page in pages[1:] for item in page[items]] == whole


def test_a_roomy_budget_still_gives_short_pages_unless_one_slice_is_larger():
    run = LoggedSite(size=(200, 2, 200))
    run.call("fill", box([0, 0, 0], [199, 1, 199], color="red"))
    listed = run.call("inspect", {"view": "blocks"}, output_bytes=10**6).result
    assert 15_000 < len(json.dumps(listed)) <= 16_000
    sliced = run.call("inspect", {"view": "slices"}, output_bytes=10**6).result
    assert (len(sliced["slices"]), sliced["next_skip"]) == (1, 1)


def test_blocks_come_in_canonical_order(run):
    cells = run.call("inspect", {"view": "blocks"}).result["cells"]
    assert cells == sorted([*cell, "blue" if cell[1] else "red"] for cell in run.blocks)


@pytest.mark.parametrize("view", ["summary", "slices", "blocks"])
def test_an_answer_that_cannot_fit_is_refused(run, view):
    assert run.refusal("inspect", {"view": view}, output_bytes=70).code == "output_bytes"


def test_colours_beyond_the_letters_share_a_mark():
    run = LoggedSite(color_mode="rgb")
    for x in range(64):
        run.call("place", {"at": [x, 0, 0], "color": f"#{x:06x}"})
    result = run.call("inspect", {"view": "slices"}).result
    assert result["slices"][0]["rows"][0].endswith("89??")
    assert result["legend"]["?"] == "any other colour"
