import io
import tracemalloc

import pytest
from PIL import Image
from support.sites import ROOMY, LoggedSite, box

from buildoff.errors import BadInput
from buildoff.voxel import editor
from buildoff.voxel.diagnostics import diagnose
from buildoff.voxel.space import DEFAULT_PALETTE, Space
from buildoff.voxel.toolsets import tool_set
from buildoff.voxel.vocabulary import UNDO_DEPTH

RED = DEFAULT_PALETTE["red"]
CUBE = box([0, 0, 0], [3, 3, 3], color="red")


@pytest.fixture
def run():
    return LoggedSite()


def test_fill_forgives_corner_order_letter_case_and_nulls(run):
    outcome = run.call("fill", box([3, 0, 3], [0, 3.0, 0], color=" RED", mode="Keep", hollow=None))
    assert outcome.result == {"changed": 64, "blocks": 64}
    assert (outcome.actions, outcome.finished) == (1, False)
    assert set(run.blocks.values()) == {RED}


def test_place_and_remove_take_one_cell_or_many(run):
    run.call("place", {"at": [[1, 2, 3], [1, 2, 3], [4, 5, 6]], "color": "Light Grey"})
    assert run.call("remove", {"at": [4, 5, 6]}).result == {"changed": 1, "blocks": 1}
    assert run.blocks == {(1, 2, 3): DEFAULT_PALETTE["light_gray"]}


def test_a_mirror_without_a_place_reflects_across_the_arena(run):
    run.call("place", {"at": [[2, 0, 5], [3, 1, 5]], "color": "red"})
    run.call("copy", box([0, 0, 0], [9, 9, 9], mirror="x"))
    assert run.blocks.keys() == {(2, 0, 5), (3, 1, 5), (61, 0, 5), (60, 1, 5)}


def test_one_turn_takes_the_front_to_the_right(run):
    run.call("place", {"at": [1, 0, 2], "color": "red"})
    run.call("copy", box([0, 0, 0], [2, 0, 2], at=[0, 0, 0], turns=1, move=True))
    assert run.blocks == {(2, 0, 1): RED}


@pytest.mark.parametrize(
    ("tool", "shape", "size"),
    [
        ("ellipsoid", {"center": [31.5, 20, 30], "radius": 9}, (18, 19, 19)),
        ("ellipsoid", {"center": [30, 0, 30], "radius": [9, 5, 7], "half": "top"}, (19, 6, 15)),
        ("cylinder", {"base": [30, 0, 30], "radius": 9, "top_radius": 0, "height": 4}, (19, 4, 19)),
        ("cylinder", {"base": [0, 9, 9], "radius": 5, "height": 20, "axis": "x"}, (20, 11, 11)),
    ],
)
def test_hollow_shapes_reach_their_radius_and_hold_together(run, tool, shape, size):
    run.call(tool, shape | {"color": "red", "hollow": True})
    found = diagnose(run.site.snapshot(), {})
    assert (found.size, found.connected_parts) == (size, 1)


@pytest.mark.parametrize(
    ("tool", "arguments", "code", "words"),
    [
        ("fill", CUBE | {"to": [70, 3, 5]}, "out_of_bounds", "[70, 3, 5] is outside the arena (x"),
        (
            "place",
            {"at": [[9, 9, 9], [0, -1, 0]], "color": "red"},
            "out_of_bounds",
            "y runs from 0",
        ),
        ("copy", box([0, 0, 0], [3, 3, 3], at=[20, 0, 0], times=4), "out_of_bounds", "last copy"),
        ("fill", CUBE | {"color": "crimson"}, "unknown_color", "dark_red"),
        ("fill", CUBE | {"color": "#010203"}, "unknown_color", "#010203"),
        ("fill", CUBE | {"to": [1, 2]}, "bad_arguments", "to: List should have at least 3"),
        ("fill", CUBE | {"to": [1, 2, 10**400]}, "bad_arguments", "to[2]"),
        (
            "fill",
            CUBE | {"colour": "red"},
            "bad_arguments",
            "fill(from, to, color, hollow?, mode?)",
        ),
        ("fill", '{"from": [0, 0', "bad_arguments", "JSON object"),
        ("remove", {}, "bad_arguments", "either from and to, or at"),
        ("remove", {"to": [0, 0, 0]}, "bad_arguments", "both from and to"),
        ("copy", box([0, 0, 0], [3, 3, 3]), "bad_arguments", "give at"),
        (
            "ellipsoid",
            {"center": [9] * 3, "radius": "nan", "color": "red"},
            "bad_arguments",
            "radius",
        ),
        ("undo", {"steps": 2}, "nothing_to_undo", "number 1, not 2"),
        ("paint", {}, "unknown_tool", "place, remove, fill"),
    ],
)
def test_a_bad_call_changes_nothing_and_says_why(run, tool, arguments, code, words):
    run.call("fill", CUBE)
    error = run.refusal(tool, arguments)
    assert error.code == code
    assert words in str(error)
    assert run.call("undo").result == {"changed": 64, "blocks": 0}


@pytest.mark.parametrize(
    ("budget", "need"), [("blocks_per_call", 64), ("total_blocks", 64), ("actions", 1)]
)
def test_each_budget_holds_exactly(run, budget, need):
    assert run.refusal("fill", CUBE, **{budget: need - 1}).code == budget
    assert run.call("fill", CUBE, **{budget: need}).result["blocks"] == 64


def test_finish_costs_nothing_and_needs_a_block(run):
    assert run.refusal("finish").code == "empty_build"
    run.call("fill", CUBE)
    outcome = run.call("finish", {}, actions=0)
    assert (outcome.finished, outcome.actions, outcome.operations) == (True, 0, [])


def test_rgb_mode_takes_names_and_more_colours_than_a_byte_holds():
    run = LoggedSite(color_mode="rgb")
    run.call("place", {"at": [0, 9, 0], "color": "red"})
    wanted = {(n % 60, 0, n // 60): f"#{n:06x}" for n in range(300)}
    for cell, color in wanted.items():
        run.call("place", {"at": list(cell), "color": color.upper()})
    assert run.blocks == wanted | {(0, 9, 0): RED}
    assert "#rrggbb" in str(run.refusal("fill", CUBE | {"color": "#12"}))


def test_undo_reaches_back_a_fixed_depth(run):
    for x in range(UNDO_DEPTH + 3):
        run.call("place", {"at": [x, 0, 0], "color": "red"})
    assert run.call("undo", {"steps": UNDO_DEPTH}).result["blocks"] == 3
    assert run.refusal("undo").code == "nothing_to_undo"


def test_undo_keeps_a_bounded_number_of_cells_but_always_the_latest_call(run, monkeypatch):
    monkeypatch.setattr(editor, "UNDO_CELLS", 60)
    run.call("fill", CUBE)
    run.call("fill", CUBE | {"color": "blue"})
    run.call("undo")
    assert set(run.blocks.values()) == {RED}
    assert run.refusal("undo").code == "nothing_to_undo"


def test_memory_follows_the_cells_and_not_the_arena():
    run = LoggedSite(size=(512, 512, 512))
    tracemalloc.start()
    run.call("line", box([0, 0, 0], [511, 511, 511], color="red"))
    run.call("inspect")
    run.call("copy", box([0, 0, 0], [511, 511, 511], mirror="x"))
    with pytest.raises(BadInput, match="134,217,728 cells"):
        run.call("fill", box([0, 0, 0], [511, 511, 511], color="red"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert run.site.blocks == 1024
    assert run.site.nbytes < 2**20
    assert peak < 20 * 2**20


def test_the_largest_hollow_shapes_are_exact():
    run = LoggedSite(size=(512, 512, 512))
    walls = run.call("fill", box([0, 0, 0], [511, 511, 511], color="red", hollow=True))
    assert walls.result["blocks"] == 512**3 - 510**3
    tube = {"base": [255.5, 255.5, 0], "radius": 256, "height": 512, "axis": "z", "hollow": True}
    run.call("undo")
    run.call("cylinder", tube | {"color": "red"})
    summary = run.call("inspect").result
    assert (summary["from"], summary["to"]) == ([0, 0, 0], [511, 511, 511])
    assert summary["blocks"] == 512 * 4 * 511


def test_render_gives_a_picture_for_each_view(run):
    assert run.refusal("render").code == "empty_build"
    run.call("fill", CUBE)
    run.call("fill", box([0, 0, 3], [3, 3, 3], color="blue"))
    outcome = run.call("render", {"views": [{"yaw": 0, "pitch": 0}, {"yaw": 180}], "size": 64})
    front, back = (Image.open(io.BytesIO(png)).getpixel((32, 36)) for png in outcome.images)
    assert front[2] > front[0]
    assert back[0] > back[2]
    assert outcome.operations == []


@pytest.mark.parametrize("tool", ["render", "script"])
def test_the_structured_track_has_no_open_tools(run, tool):
    with pytest.raises(BadInput, match="There is no tool"):
        run.site.call(tool_set("structured"), tool, {}, ROOMY)


@pytest.mark.parametrize(
    "space",
    [
        {"size": (513, 1, 1)},
        {"palette": {}},
        {"palette": {"red": "red"}},
        {"palette": {"empty": "#000000"}},
        {"palette": {"Red": "#000000", "red": "#000001"}},
    ],
)
def test_a_bad_space_is_refused(space):
    with pytest.raises(ValueError, match=next(iter(space))):
        Space(**space)
