import json

import pytest
from support.sites import LoggedSite, blocks_of, box

from buildoff.voxel import script
from buildoff.voxel.replay import replay

START = "fill((0, 0, 0), (3, 3, 3), 'red')\n"
SCATTER = "import random\nplace([(random.randrange(64), y, 0) for y in range(20)], 'red')"


@pytest.fixture
def run():
    return LoggedSite()


def test_a_script_logs_what_the_same_tool_calls_would(run):
    code = """
cells = [[1, 1, 1]]
place(cells, "blue")
cells.clear()
fill([0, 0, 0], to=[SIZE[0] - 1, 0, 0], color="Red", hollow=True)
line((0, 0, 0), (9, 9, 9), "red", thickness=2)
ellipsoid((9, 9, 9), 3, "gold")
cylinder((20, 0, 20), 3, 5, "gold", top_radius=0)
copy(from_=(0, 0, 0), to=(5, 5, 5), mirror="z")
remove((0, 0, 0), (1, 0, 0))
print("done")
"""
    outcome = run.call("script", {"code": code})
    direct = LoggedSite()
    direct.call("place", {"at": [[1, 1, 1]], "color": "blue"})
    direct.call("fill", box([0, 0, 0], [63, 0, 0], color="red", hollow=True))
    direct.call("line", box([0, 0, 0], [9, 9, 9], color="red", thickness=2))
    direct.call("ellipsoid", {"center": [9, 9, 9], "radius": 3, "color": "gold"})
    direct.call(
        "cylinder",
        {"base": [20, 0, 20], "radius": 3, "height": 5, "color": "gold", "top_radius": 0},
    )
    direct.call("copy", box([0, 0, 0], [5, 5, 5], mirror="z"))
    direct.call("remove", box([0, 0, 0], [1, 0, 0]))
    assert outcome.operations == [operation for (operation,) in direct.log]
    assert (outcome.actions, outcome.result["printed"]) == (7, "done\n")
    assert blocks_of(replay(run.space, run.log)) == run.blocks == direct.blocks
    assert run.call("undo").result["blocks"] == 0


def test_random_follows_the_seed(run):
    first, again, other = (run.call("script", {"code": SCATTER, "seed": n}) for n in (1, 1, 2))
    assert first.operations == again.operations != other.operations


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("1 / 0", "script_error", "ZeroDivisionError"),
        ("x = (", "script_error", "SyntaxError"),
        ("x = [0] * 10**9", "script_error", "MemoryError"),
        ("open('notes.txt')", "script_error", "PermissionError"),
        ("place([0, 0, 0], 'red', 'keep')", "script_error", "place takes at, color"),
        ("place([70, 0, 0], 'red')", "out_of_bounds", "[70, 0, 0]"),
        ("place([0.5, 0, 0], 'red')", "bad_arguments", "at[0][0]"),
        ("place([0, 0, 0], 'rouge')", "unknown_color", "rouge"),
        ("fill([0, 0, 0], [3, 3, 3], 'blue')", "blocks_per_call", "128 cells"),
        ("while True: place([0, 0, 0], 'red')", "actions", "more than the 100 calls"),
    ],
)
def test_a_failure_names_its_line_and_applies_nothing(run, line, code, words):
    error = run.refusal("script", {"code": START + line}, blocks_per_call=120)
    assert error.code == code
    assert "line 2:" in str(error)
    assert words in str(error)


def test_an_endless_script_is_stopped(run, monkeypatch):
    monkeypatch.setattr(script, "MAX_SECONDS", 0.3)
    assert "TimeoutError" in str(run.refusal("script", {"code": START + "while True: pass"}))


def test_a_script_may_spend_every_action_but_not_pass_the_total(run):
    assert run.refusal("script", {"code": START}, total_blocks=63).code == "total_blocks"
    assert run.call("script", {"code": START * 3}, actions=3).actions == 3


@pytest.mark.parametrize("code", ["_calls.append('[')", "_calls.append('[\"undo\", {}]')"])
def test_a_script_that_spoils_its_list_of_calls_is_refused(run, code):
    assert run.refusal("script", {"code": code}).code == "script_error"


def test_printing_is_cut_to_the_budget_and_costs_one_action(run):
    outcome = run.call("script", {"code": "for n in range(9999): print('é', n)"}, output_bytes=300)
    assert (outcome.actions, outcome.operations) == (1, [])
    assert outcome.result["printed"].startswith("é 0\né 1\n")
    assert outcome.result["printed"].endswith("...")
    assert len(json.dumps(outcome.result)) <= 300
