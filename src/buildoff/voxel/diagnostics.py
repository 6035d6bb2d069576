"""What geometry can say about a build. None of it enters a rating."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from buildoff.voxel.build import Build, Point


@dataclass(frozen=True)
class Diagnostics:
    blocks: int
    size: Point
    height: int
    """From the ground to the top of the highest block."""
    connected_parts: int
    """Groups of blocks joined face to face."""
    floating_blocks: int
    """Blocks in parts that do not touch the ground, y = 0."""
    blocks_in_regions: dict[str, int]
    """For each region that had to stay empty."""


def diagnose(build: Build, keep_empty: Mapping[str, tuple[Point, Point]]) -> Diagnostics:
    regions = {name: _blocks_between(build, *corners) for name, corners in keep_empty.items()}
    if not build.blocks:
        return Diagnostics(0, (0, 0, 0), 0, 0, 0, regions)
    starts, stops = _rows(build)
    _, height, depth = build.size
    parts = _parts(starts, stops, steps=(depth + 1, (height + 1) * (depth + 1)))
    on_ground = starts // (depth + 1) % (height + 1) + build.origin[1] <= 0
    lengths = stops - starts
    return Diagnostics(
        blocks=int(lengths.sum()),
        size=build.size,
        height=build.origin[1] + height,
        connected_parts=int(parts.max()) + 1,
        floating_blocks=int(lengths[~np.isin(parts, parts[on_ground])].sum()),
        blocks_in_regions=regions,
    )


def _blocks_between(build: Build, a: Point, b: Point) -> int:
    box = tuple(
        slice(max(min(ends) - start, 0), max(max(ends) - start + 1, 0))
        for start, *ends in zip(build.origin, a, b, strict=True)
    )
    return int(np.count_nonzero(build.cells[box]))


def _rows(build: Build) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each unbroken row along z starts and stops, in a grid one larger in y and z.

    Labelling rows instead of cells spares a 512 arena its 512 MB of labels.
    """
    _, height, depth = build.size
    padded = np.zeros(1 + (height + 1) * (depth + 1), bool)
    edges = []
    for x, layer in enumerate(build.cells):
        padded[1:].reshape(height + 1, depth + 1)[:-1, :-1] = layer
        edges.append(np.flatnonzero(padded[1:] != padded[:-1]) + x * (len(padded) - 1))
    both = np.concatenate(edges)
    return both[::2].copy(), both[1::2].copy()


def _parts(
    starts: NDArray[np.intp], stops: NDArray[np.intp], steps: tuple[int, int]
) -> NDArray[np.int32]:
    """Each row's part. Of two rows that touch, one starts beside a cell of the other."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = []
    for step in (*steps, *(-step for step in steps)):
        beside = np.searchsorted(starts, starts + step, side="right") - 1
        touching = np.flatnonzero((beside >= 0) & (starts + step < stops[beside]))
        links.append(np.stack([touching, beside[touching]]).astype(np.int32))
    rows, neighbours = np.concatenate(links, axis=1)
    graph = coo_array((np.ones(len(rows), bool), (rows, neighbours)), shape=(len(starts),) * 2)
    return connected_components(graph, directed=False)[1]
