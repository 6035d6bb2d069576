"""Checks one run: its record, its calls, and that they give its artifact and its picture."""

import io
import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, cast

import numpy as np
from PIL import Image

from buildoff.hashing import canonical_json, sha256
from buildoff.release import layout
from buildoff.release.chains import Record, read_chain
from buildoff.release.comparing import data_differences
from buildoff.release.folder import Folder
from buildoff.release.games import game_differences
from buildoff.release.layout import RunRecord
from buildoff.rules.contract import Budgets, lock
from buildoff.rules.protocol import Protocol, StudyTask
from buildoff.voxel import wire
from buildoff.voxel.build import Build
from buildoff.voxel.diagnostics import diagnose
from buildoff.voxel.render import render_image
from buildoff.voxel.replay import ENGINE_VERSION, replay_sha256, state_sha256
from buildoff.voxel.site import Limits, Site
from buildoff.voxel.toolsets import tool_set

PICTURE_TOLERANCE = 0.5
"""The mean difference of a pixel's channels, out of 255. Rounding differs between machines."""


def check_run(
    folder: Folder, protocol: Protocol, protocol_sha256: str, task: StudyTask, run: RunRecord
) -> None:
    file, calls = layout.calls_file(run.id), None
    with folder.checking(file):
        content = folder.read(file)
        calls = list(
            read_chain(
                protocol_sha256,
                file,
                content,
                run.calls,
                lambda number, call: f"call {number} ({call.get('tool')}) of the run {run.id}",
                lambda what: folder.differs(file, what),
            )
        )
    expected: dict[str, Any] = {"prompt_sha256": sha256(task.prompt.encode())}
    build = None
    if protocol.contract.kind == "voxel" and calls is not None:
        with folder.checking(file, f"the run {run.id}"):
            build = _replay(folder, protocol, run, calls)
            expected |= _follows_from(protocol, task, build, [call for _, call in calls])
    for what in _record_differences(protocol, task, run, expected, build):
        folder.differs(layout.RUNS, f"the run {run.id}: {what}")
    _check_artifact(folder, protocol, run, build)


def _replay(
    folder: Folder, protocol: Protocol, run: RunRecord, calls: list[tuple[str, Record]]
) -> Build:
    """Makes each changing call again. A script is never run: its logged operations are applied."""
    contract, budgets = protocol.contract, protocol.contract.budgets or Budgets()
    assert contract.space
    site, tools = Site(contract.space), tool_set(cast(Any, contract.tool_set))
    limits = Limits(budgets.blocks_per_call, budgets.total_blocks, 1, budgets.output_bytes)
    file = layout.calls_file(run.id)
    for name, call in calls:
        with folder.checking(file, name):
            if call["tool"] == "script":
                site.apply(call["operations"])
            elif call["operations"]:
                outcome = site.call(tools, call["tool"], call["arguments"], limits)
                if canonical_json(outcome.operations) != canonical_json(call["operations"]):
                    folder.differs(file, f"{name} has operations that its arguments do not give")
    return site.snapshot()


def _follows_from(
    protocol: Protocol, task: StudyTask, build: Build, calls: list[Record]
) -> dict[str, Any]:
    assert protocol.contract.space
    accepted = sum(bool(call["ok"]) for call in calls)
    return {
        "engine_version": ENGINE_VERSION,
        "state_sha256": state_sha256(build),
        "replay_sha256": replay_sha256(protocol.contract.space, (c["operations"] for c in calls)),
        "counts": {"calls": len(calls), "accepted": accepted, "rejected": len(calls) - accepted},
        "diagnostics": json.loads(json.dumps(asdict(diagnose(build, task.keep_empty)))),
    }


def _record_differences(
    protocol: Protocol, task: StudyTask, run: RunRecord, audit: dict[str, Any], build: Build | None
) -> Iterator[str]:
    expected = {"lock": lock(task.id, task.prompt, protocol.track, protocol.contract), **audit}
    if build is not None and run.artifact_sha256:
        expected["size"] = build.blocks
    stated = {**run.audit, "lock": run.lock, "size": run.size}
    yield from data_differences(_part(stated, expected), expected)
    if run.artifact_sha256 and run.termination != "finished":
        yield "it has an artifact, but did not finish"


def _part(stated: Any, like: Any) -> Any:
    """As much of a record as can be worked out again. Times and costs cannot."""
    if isinstance(stated, dict) and isinstance(like, dict):
        return {key: _part(stated[key], like[key]) for key in like if key in stated}
    return stated


def _check_artifact(
    folder: Folder, protocol: Protocol, run: RunRecord, build: Build | None
) -> None:
    kind = protocol.contract.kind
    if run.artifact_sha256:
        with folder.checking(file := layout.artifact_file(run.id, kind)):
            content = folder.read(file)
            found = (
                _build_differences(content, run, build)
                if kind == "voxel"
                else game_differences(content, run.artifact_sha256)
            )
            for what in found:
                folder.differs(file, what)
    if run.picture_sha256:
        with folder.checking(file := layout.picture_file(run.id, kind)):
            content = folder.read(file)
            if sha256(content) != run.picture_sha256:
                folder.differs(file, f"it is not the picture recorded for the run {run.id}")
            elif build is not None and build.blocks and not _depicts(content, build):
                folder.differs(file, f"it does not show what the run {run.id} replays to")


def _build_differences(content: bytes, run: RunRecord, replayed: Build | None) -> Iterator[str]:
    if sha256(content) != run.artifact_sha256:
        yield f"it is not the build recorded for the run {run.id}"
    stored = wire.decode(content)
    if replayed is not None and state_sha256(stored) != state_sha256(replayed):
        yield _first_changed_block(stored, replayed)


def _first_changed_block(stored: Build, replayed: Build) -> str:
    layers = ({*range(one.origin[0], one.origin[0] + one.size[0])} for one in (stored, replayed))
    for x in sorted(set().union(*layers)):
        found, expected = _layer(stored, x), _layer(replayed, x)
        for (y, z), _ in sorted(found.items() ^ expected.items())[:1]:
            has, gives = (layer.get((y, z), "empty") for layer in (found, expected))
            return f"the block at [{x}, {y}, {z}] is {has}, and the replayed calls give {gives}"
    raise AssertionError("Builds whose hashes differ must differ in a block.")


def _layer(build: Build, x: int) -> dict[tuple[int, int], str]:
    x0, y0, z0 = build.origin
    if not 0 <= x - x0 < build.size[0]:
        return {}
    layer = build.cells[x - x0]
    colors = build.colors[layer[layer != 0] - 1]
    places = zip(np.argwhere(layer).tolist(), colors, strict=True)
    return {(y + y0, z + z0): f"#{color.tobytes().hex()}" for (y, z), color in places}


def _depicts(content: bytes, build: Build) -> bool:
    expected = render_image(build, size=layout.PICTURE_PIXELS)
    with Image.open(io.BytesIO(content), formats=["PNG"]) as picture:
        if (picture.size, picture.mode) != (expected.size, expected.mode):
            return False
        gap = np.asarray(picture, np.int16) - np.asarray(expected, np.int16)
    return bool(np.abs(gap).mean() <= PICTURE_TOLERANCE)
