import copy
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.naive_voxels import NaiveSite, Refused
from support.sites import ROOMY, LoggedSite, blocks_of, box

from buildoff.errors import BadInput
from buildoff.voxel.replay import frames, replay, replay_sha256, state_sha256
from buildoff.voxel.site import Site
from buildoff.voxel.space import Space
from buildoff.voxel.toolsets import tool_set

# The calls gather round [16, 16, 16], where eight of the grid's cubes meet, and pass two walls.
SIZE = (21, 20, 40)
LIMITS = {"blocks_per_call": 300, "total_blocks": 400}


def three(values):
    return st.lists(values, min_size=3, max_size=3)


def calls_to(tool, **arguments):
    return st.tuples(st.just(tool), st.fixed_dictionaries(arguments))


cell = three(st.integers(12, 20))
center = three(st.integers(26, 36).map(lambda n: n / 2))
radius = st.integers(0, 8).map(lambda n: n / 2)
corners = box(cell, cell)
ink = {
    "color": st.sampled_from(["red", "blue", "gold", "empty"]),
    "mode": st.sampled_from(["replace", "replace", "keep", "paint"]),
}
form = ink | {"hollow": st.booleans()}
any_call = st.one_of(
    calls_to("place", at=st.lists(cell, min_size=1, max_size=5), **ink),
    calls_to("remove", **corners),
    calls_to("fill", **corners, **form),
    calls_to(
        "line",
        via=st.lists(cell, max_size=2),
        thickness=st.integers(1, 5),
        end_thickness=st.integers(1, 4),
        **corners,
        **ink,
    ),
    calls_to(
        "ellipsoid",
        center=center,
        radius=three(radius),
        half=st.sampled_from([None, "top", "bottom"]),
        **form,
    ),
    calls_to(
        "cylinder",
        base=center,
        radius=radius,
        top_radius=radius,
        height=st.integers(1, 6),
        axis=st.sampled_from("xyz"),
        **form,
    ),
    calls_to(
        "copy",
        at=three(st.integers(9, 15)),
        mirror=st.sampled_from([None, "x", "y", "z"]),
        turns=st.integers(0, 3),
        times=st.integers(1, 3),
        move=st.booleans(),
        **corners,
    ),
    calls_to("undo", steps=st.integers(1, 3)),
)


@settings(max_examples=120)
@given(st.lists(any_call, min_size=6, max_size=14))
def test_any_calls_match_a_naive_model_and_replay_exactly(calls):
    run = LoggedSite(size=SIZE)
    naive = NaiveSite(SIZE, run.space.palette, **LIMITS)
    for tool, arguments in calls:
        try:
            naive.call(tool, arguments)
        except Refused:
            run.refusal(tool, arguments, **LIMITS)
        else:
            assert run.call(tool, arguments, **LIMITS).result["blocks"] == len(naive.blocks)
        assert run.blocks == naive.blocks
    logged = json.loads(json.dumps(run.log), parse_float=pytest.fail)
    replayed = replay(run.space, logged)
    assert blocks_of(replayed) == naive.blocks
    assert state_sha256(replayed) == state_sha256(run.site.snapshot())


@pytest.fixture(scope="module")
def run():
    run = LoggedSite()
    run.call("fill", box([1, 0, 2], [9, 4, 7], color="red", hollow=True))
    run.call("inspect")
    run.call("ellipsoid", {"center": [20, 9.5, 20], "radius": [6, 4, 5], "color": "blue"})
    run.call(
        "cylinder", {"base": [40, 0, 9], "radius": 5, "top_radius": 1, "height": 9, "color": "gold"}
    )
    run.call("line", box([0, 0, 0], [30, 21, 8], color="green", thickness=4, end_thickness=1))
    run.call("copy", box([0, 0, 0], [9, 4, 7], at=[30, 30, 30], turns=1))
    run.call("remove", box([20, 0, 20], [30, 30, 30]))
    run.call("place", {"at": [[5, 5, 5]], "color": "white"})
    run.call("undo")
    run.call("finish")
    return run


def test_engine_version_1_keeps_its_hashes(run):
    """If this fails, published runs no longer verify: raise ENGINE_VERSION."""
    assert (
        state_sha256(run.site.snapshot())
        == "73eef7b3133efcd4686d54e488c45dd08a25e7a5271b49a52207569183a1a5ec"
    )
    assert (
        replay_sha256(run.space, run.log)
        == "6e715dd1884e6b7011d6715c8dcd879df8123f75fc82ddc2d725532452a780e5"
    )


def test_the_documented_program_recomputes_both_hashes(run, tmp_path):
    page = (Path(__file__).parents[2] / "docs/hashes.md").read_text()
    (program,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    cells = []
    while len(cells) < run.site.blocks:
        arguments = {"view": "blocks", "skip": len(cells)}
        cells += run.site.call(tool_set("structured"), "inspect", arguments, ROOMY).result["cells"]
    record = {"space": run.space.model_dump(), "calls": run.log, "cells": cells[::-1]}
    (tmp_path / "run.json").write_text(json.dumps(record))
    printed = subprocess.check_output([sys.executable, "-IS", "-c", program, tmp_path / "run.json"])
    hashes = [state_sha256(run.site.snapshot()), replay_sha256(run.space, run.log)]
    assert printed.decode().split() == hashes


def test_replay_hash_ignores_empty_calls_and_palette_order_but_nothing_else(run):
    expected = replay_sha256(run.space, run.log)
    backwards = Space(palette=dict(reversed(run.space.palette.items())))
    changing = [call for call in run.log if call]
    assert replay_sha256(backwards, changing) == expected
    assert replay_sha256(Space(size=(65, 64, 64)), changing) != expected
    assert replay_sha256(run.space, changing[::-1]) != expected
    assert replay_sha256(run.space, [changing[0] + changing[1], *changing[2:]]) != expected


def test_state_hash_follows_place_and_colour_not_history():
    def hashed(*blocks):
        run = LoggedSite()
        for at, color in blocks:
            run.call("place", {"at": at, "color": color})
        return state_sha256(run.site.snapshot())

    a, b = ([1, 2, 3], "red"), ([40, 2, 3], "blue")
    assert hashed(a, b) == hashed((a[0], "gold"), b, a)
    assert len({hashed(), hashed(a), hashed((a[0], "blue")), hashed((b[0], "red"))}) == 4


def test_undo_works_after_catching_up(run):
    site = Site(run.space)
    for operations in [*run.log, [{"op": "undo", "steps": 5}]]:
        site.apply(operations)
    assert blocks_of(site.snapshot()) == blocks_of(replay(run.space, run.log[:1]))


@pytest.mark.parametrize(
    ("most", "positions"), [(60, [0, 2, 3, 4, 5, 6, 7, 8]), (4, [2, 4, 6, 8]), (1, [8])]
)
def test_frames_are_spread_over_changing_calls(run, most, positions):
    shown = dict(frames(run.space, iter(run.log), most))
    assert list(shown) == positions
    for position, build in shown.items():
        assert blocks_of(build) == blocks_of(replay(run.space, run.log[: position + 1]))


def test_an_empty_log_has_no_frames():
    assert list(frames(Space(), [[], []])) == []


JUNK = [None, -1, 1.5, 10**30, "red", "#123456", [], [[1]], [600] * 3, [-9] * 3, [10**6] * 3, {}]


def test_any_changed_field_is_refused_as_bad_input(run):
    for position, (operation,) in ((p, call) for p, call in enumerate(run.log) if call):
        for field in [*operation, "extra"]:
            for junk in JUNK:
                log = copy.deepcopy(run.log[: position + 1])
                log[position][0][field] = junk
                with pytest.raises(BadInput, match=f"Call {position} of the log"):
                    replay(run.space, log)


@pytest.mark.parametrize(
    "call", [None, "fill", {"op": "undo"}, [3], [{"op": "undo", "steps": 1}] * 2]
)
def test_a_malformed_call_is_refused(run, call):
    with pytest.raises(BadInput):
        replay(run.space, [run.log[0], call])


def test_a_log_that_is_not_json_has_no_hash():
    with pytest.raises(BadInput):
        replay_sha256(Space(), [[{"op": float("nan")}]])
