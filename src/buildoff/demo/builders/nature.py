"""Water, rock and plants for the detailed builders. All of it is drawn within `Pen.detail`."""

import math

from buildoff.demo.builders.pen import Pen, Spot


def mottle(pen: Pen, color: str, into: str, share: float = 0.3) -> None:
    """Recolours patches of a surface, so that it doesn't look flat."""
    a, b, c = (pen.random.uniform(0, math.tau) for _ in range(3))
    cells = pen.surface(color)
    cells.sort(
        key=lambda cell: (
            math.sin(cell[0] * 0.5 + cell[1] * 0.4 + a)
            + math.sin(cell[2] * 0.55 - cell[0] * 0.2 + b)
            + math.sin(cell[1] * 0.8 + cell[2] * 0.2 + c)
            + 1.5 * pen.random.random()
        )
    )
    for cell in cells[: int(len(cells) * share)]:
        pen.dot(*cell, into)


def waves(pen: Pen, water: str, crest: str) -> None:
    phase = pen.random.uniform(0, math.tau)
    for x, y, z in pen.tops(water):
        swell = math.sin(z * 0.55 + x * 0.2 + 1.3 * math.sin(x * 0.23 + phase) + phase)
        if swell > 0.55:
            breaking = swell > 0.94 and math.sin(x * 0.45 + z * 0.9) > 0.1
            pen.dot(x, y + 1, z, crest if breaking else water)


def shore(pen: Pen, water: str, land: list[tuple[int, int, int]], bands: list[str]) -> None:
    """Colours the water in bands, each a block wide, outwards from the land."""
    sea = {(x, z): y for x, y, z in pen.tops(water)}
    edge = {(x, z) for x, _, z in land}
    for color in bands:
        beside = {(x + u, z + v) for x, z in edge for u, v in ((1, 0), (-1, 0), (0, 1), (0, -1))}
        edge = beside & sea.keys()
        for x, z in edge:
            pen.dot(x, sea.pop((x, z)), z, color)


def flowers(pen: Pen, ground: list[tuple[int, int, int]], count: int, colors: str) -> None:
    for x, y, z in pen.some(ground, count):
        pen.dot(x, y + 1, z, pen.pick(colors))


def tree(pen: Pen, foot: Spot, height: int, leaves: str) -> None:
    x, y, z = foot
    pen.line([foot, (x, y + height, z)], "dark_brown", 2)
    pen.ball((x, y + height + 2, z), (4, 3, 4), leaves)
    for u, v in ((3, 1), (-3, -1), (-1, 3), (1, -3)):
        pen.ball((x + u, y + height + pen.between(-1, 1), z + v), (3, 2, 3), leaves, mode="keep")


def fir(pen: Pen, foot: Spot, tiers: int) -> None:
    x, y, z = foot
    pen.box(foot, (x, y + 3 * tiers + 4, z), "dark_green")
    pen.box(foot, (x, y + 1, z), "dark_brown")
    for tier in range(tiers):
        radius = tiers - tier + 1
        pen.cylinder((x, y + 2 + 3 * tier, z), radius, 3, "dark_green", top_radius=radius - 1.5)


def gulls(pen: Pen, *spots: Spot) -> None:
    for x, y, z in spots:
        y += pen.between(-3, 3)
        for u, rise in enumerate((0, 1, 1, 0)):
            for side in (-1, 1):
                pen.dot(x + side * u, y + rise, z, "white")


def snow(pen: Pen, *colors: str) -> None:
    """Settles on whatever of these colours lies open to the sky."""
    for cell in pen.tops(*colors):
        pen.dot(*cell, "white")
