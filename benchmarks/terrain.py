"""A large build to measure with: hills of stone, soil and grass, with lakes, snow and trees."""

import numpy as np

from buildoff.voxel.build import Build, crop

STONE, DIRT, GRASS, SAND, WATER, SNOW, LOG, LEAVES = range(1, 9)
COLORS = [
    (125, 125, 125),
    (134, 96, 67),
    (106, 160, 66),
    (219, 207, 163),
    (63, 118, 228),
    (249, 254, 254),
    (109, 85, 50),
    (60, 120, 40),
]


def terrain(seed: int, side: int = 256) -> Build:
    """About 1.09 million blocks at side 256; the count grows with the cube of the side."""
    random = np.random.default_rng(seed)
    x, z = np.mgrid[:side, :side] / side
    relief = np.zeros((side, side))
    for waves in np.geomspace(1, 14, 24):
        heading, phase = random.uniform(0, 2 * np.pi, 2)
        along = x * np.cos(heading) + z * np.sin(heading)
        relief += np.sin(2 * np.pi * waves * along + phase) / waves**1.2
    unit = side / 256
    ground = (16.2 + 6 * (relief - relief.mean()) / relief.std()) * unit
    ground = ground.round().clip(1).astype(int)[:, None, :]
    sea, snow_line = round(10 * unit), 27 * unit
    y = np.arange(ground.max() + 8)[None, :, None]
    cover = np.select([ground <= sea + 1, ground > snow_line], [SAND, SNOW], GRASS)
    layers = [y < ground - 4, y < ground - 1, y < ground, y < sea]
    cells = np.select(layers, [STONE, DIRT, cover, WATER]).astype(np.uint8)
    for tx, tz in random.integers(2, max(side - 2, 3), (side**2 // 500, 2)):
        if cover[tx, 0, tz] == GRASS:
            foot = ground[tx, 0, tz]
            cells[tx - 2 : tx + 3, foot + 3 : foot + 5, tz - 2 : tz + 3] = LEAVES
            cells[tx - 1 : tx + 2, foot + 5 : foot + 7, tz - 1 : tz + 2] = LEAVES
            cells[tx, foot : foot + 4, tz] = LOG
    return crop(cells, np.array(COLORS, np.uint8))
