"""From a call log back to its build, and the hashes of both. docs/hashes.md defines them."""

import hashlib
from collections.abc import Iterable, Iterator

import numpy as np

from buildoff.errors import BadInput
from buildoff.hashing import canonical_json
from buildoff.voxel.build import Build
from buildoff.voxel.operations import Logged
from buildoff.voxel.site import Site
from buildoff.voxel.space import Space

ENGINE_VERSION = 1
"""Rises whenever the same operations could give another build, or another hash."""

_BLOCK = np.dtype([("x", ">i4"), ("y", ">i4"), ("z", ">i4"), ("color", "V3")])

Calls = Iterable[list[Logged]]
"""Each logged call's operations, in order."""


def replay(space: Space, calls: Calls) -> Build:
    site = Site(space)
    for position, operations in enumerate(calls):
        _apply(site, position, operations)
    return site.snapshot()


def frames(space: Space, calls: Calls, most: int = 60) -> Iterator[tuple[int, Build]]:
    """The state after evenly spread calls that have operations, the last included.

    Each comes with its call's position in `calls`, counted from 0.
    """
    changing = [(position, call) for position, call in enumerate(calls) if call != []]
    shown = min(most, len(changing))
    site = Site(space)
    for done, (position, operations) in enumerate(changing):
        _apply(site, position, operations)
        if (done + 1) * shown // len(changing) > done * shown // len(changing):
            yield position, site.snapshot()


def state_sha256(build: Build) -> str:
    digest = hashlib.sha256(b"buildoff-state-1\n")
    colors = np.ascontiguousarray(build.colors).view("V3").ravel()
    x0, y0, z0 = build.origin
    for x, layer in enumerate(build.cells):
        places = np.flatnonzero(layer != 0)
        y, z = np.divmod(places, layer.shape[1])
        blocks = np.empty(len(places), _BLOCK)
        blocks["x"], blocks["y"], blocks["z"] = x + x0, y + y0, z + z0
        blocks["color"] = colors.take(layer.take(places) - 1)
        digest.update(blocks.tobytes())
    return digest.hexdigest()


def replay_sha256(space: Space, calls: Calls) -> str:
    header = {"engine": ENGINE_VERSION, "space": space.model_dump(mode="json")}
    digest = hashlib.sha256(canonical_json(header) + b"\n")
    for position, operations in enumerate(calls):
        if operations == []:
            continue
        try:
            digest.update(canonical_json(operations) + b"\n")
        except (TypeError, ValueError) as error:
            raise _unusable(position, f"{error}.") from None
    return digest.hexdigest()


def _apply(site: Site, position: int, operations: list[Logged]) -> None:
    try:
        site.apply(operations)
    except BadInput as error:
        raise _unusable(position, str(error)) from None


def _unusable(position: int, problem: str) -> BadInput:
    return BadInput(
        f"Call {position} of the log (from 0) cannot be replayed: {problem} "
        "Get an unchanged copy of the log.",
        code="bad_operation",
    )
