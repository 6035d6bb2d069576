"""Matches colours as the eye does, for formats that have too few."""

import numpy as np
from numpy.typing import NDArray

from buildoff.voxel.build import Build, crop

Colors = NDArray[np.uint8]

# Oklab: Björn Ottosson, "A perceptual color space for image processing", 2020.
_TO_CONES = [
    [0.4122214708, 0.5363325363, 0.0514459929],
    [0.2119034982, 0.6806995451, 0.1073969566],
    [0.0883024619, 0.2817188376, 0.6299787005],
]
_TO_OKLAB = [
    [0.2104542553, 0.7936177850, -0.0040720468],
    [1.9779984951, -2.4285922050, 0.4505937099],
    [0.0259040371, 0.7827717662, -0.8086757660],
]
HUE_WEIGHT = 1.6
"""A block of the right hue in the wrong shade looks better than the reverse."""


def linear(colors: Colors) -> NDArray[np.float64]:
    """sRGB bytes as amounts of light, from 0 to 1."""
    level = colors / 255
    return np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)


def nearest(colors: Colors, choices: Colors) -> NDArray[np.intp]:
    """For each colour, the index of the choice that looks most like it."""
    points = _perceived(colors)
    best, gaps = np.zeros(len(colors), np.intp), np.full(len(colors), np.inf)
    for index, choice in enumerate(_perceived(choices).T):
        gap = _gaps(points, choice)
        best[gap < gaps] = index
        gaps = np.minimum(gap, gaps)
    return best


def with_at_most(limit: int, build: Build) -> tuple[Build, list[str]]:
    """The build in `limit` of its own colours, and a note if it had more."""
    if len(build.colors) <= limit:
        return build, []
    counts = np.bincount(build.cells[build.cells > 0], minlength=len(build.colors) + 1)[1:]
    points, weights = _perceived(build.colors), np.sqrt(counts)
    kept, gaps = [], np.full(len(counts), 10.0)
    for _ in range(limit):
        # The next to be kept is the one whose loss would show most.
        kept.append(int((gaps * weights).argmax()))
        gaps = np.minimum(gaps, _gaps(points, points[:, kept[-1]]))
    choices = build.colors[kept]
    reduced = crop(build.cells, choices[nearest(build.colors, choices)], build.origin)
    note = f"The build's {len(build.colors):,} colours were mapped to the nearest {limit:,}."
    return reduced, [note]


def _perceived(colors: Colors) -> NDArray[np.float64]:
    """(3, colours)"""
    oklab: NDArray[np.float64] = _TO_OKLAB @ np.cbrt(_TO_CONES @ linear(colors).T)
    oklab[1:] *= HUE_WEIGHT
    return oklab


def _gaps(points: NDArray[np.float64], point: NDArray[np.float64]) -> NDArray[np.float64]:
    gaps: NDArray[np.float64] = ((points - point[:, None]) ** 2).sum(axis=0)
    return gaps
