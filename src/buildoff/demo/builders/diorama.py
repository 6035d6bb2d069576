"""The most skilled builder: whole summer scenes, down to the flowers."""

import math

from buildoff.demo.builders import nature, rigging, town
from buildoff.demo.builders.pen import MIDDLE, Pen, ring
from buildoff.demo.builders.rigging import KEEL
from buildoff.demo.builders.town import Plot


def lighthouse(pen: Pen) -> None:
    paint, top = pen.pick("red red navy teal"), pen.between(34, 38)
    _sea(pen)
    pen.cylinder((34, 2, 31), 20, 4, "gray", top_radius=18)
    for x, z in ring(19, 9, 2.2):
        size = pen.between(3, 5), pen.between(3, 6), pen.between(3, 5)
        pen.ball((round(x) + 2, 1, round(z) - 1), size, "gray", half="top")
    pen.cylinder((34, 5, 31), 17, 1, "green")
    pen.cylinder((MIDDLE, 6, MIDDLE), 7, top - 6, "white", top_radius=4.5)
    for y in range(top - 5, 10, -10):
        pen.cylinder((MIDDLE, y, MIDDLE), 8, 5, paint, mode="paint")
    pen.cylinder((MIDDLE, 6, MIDDLE), 8, 2, "gray")
    with pen.detail():
        nature.shore(pen, "blue", pen.tops("gray"), ["white", "cyan", "cyan"])
        nature.waves(pen, "blue", "white")
        nature.mottle(pen, "gray", "dark_gray", 0.25)
        nature.mottle(pen, "green", "lime")
        _lantern(pen, top, paint)
    with pen.detail():
        town.house(Plot(pen, (40, 6, 25)), (11, 10), 1, "cream", pen.pick("brick slate"))
        nature.tree(pen, (21, 6, 27), pen.between(6, 8), "dark_green")
        _landing(pen)
        nature.flowers(pen, pen.tops("green", "lime"), 22, "white yellow")
        nature.gulls(pen, (13, 33, 36), (50, 38, 24))
        for y in range(16, top - 3, 10):
            for x in (31, 32):
                z = max(z for z in range(32, 40) if pen.color(x, y, z) != "empty")
                pen.box((x, y, z), (x, y + 2, z), "dark_gray")
        pen.box((30, 6, 34), (33, 10, 39), "dark_brown")
    pen.box((31, 6, 35), (32, 9, 39), "empty")


def _lantern(pen: Pen, y: int, paint: str) -> None:
    pen.cylinder((MIDDLE, y, MIDDLE), 6, 2, "dark_gray", top_radius=8)
    pen.cylinder((MIDDLE, y + 2, MIDDLE), 4, 7, "yellow")
    for x, z in ring(7.3, 12):
        pen.box((x, y + 2, z), (x, y + 3, z), "white")
    for x, z in ring(7.3, 72):
        pen.dot(x, y + 4, z, "white")
    for x, z in ring(3.9, 4, math.pi / 4):
        pen.box((x, y + 2, z), (x, y + 8, z), "dark_gray")
    pen.cylinder((MIDDLE, y + 9, MIDDLE), 6, 5, paint, top_radius=1)
    pen.box((31, y + 14, 31), (32, y + 15, 32), "yellow")


def _landing(pen: Pen) -> None:
    """A path from the door, steps to a jetty, and a rowing boat."""
    pen.box((30, 5, 38), (33, 5, 48), "cream")
    pen.box((34, 5, 41), (46, 5, 42), "cream")
    pen.box((44, 5, 36), (46, 5, 40), "cream")
    for z in range(49, 61):
        y = max(3, 53 - z)
        pen.box((30, y + 1, z), (33, 9, z), "empty")
        pen.box((30, y, z), (33, y, z), "brown" if z % 2 else "tan")
        if z % 4 == 0:
            for x in (29, 34):
                pen.box((x, 2, z), (x, 5, z), "dark_brown")
    pen.ball((39, 3, 56), (2, 2, 4), "brown", half="bottom")
    pen.box((38, 3, 54), (40, 3, 58), "empty")
    pen.box((38, 3, 56), (40, 3, 56), "tan")


def dragon(pen: Pen) -> None:
    hides = [("red", "dark_red", "orange"), ("green", "dark_green", "lime")]
    skin, dark, web = pen.random.choice([*hides, ("purple", "navy", "magenta"), hides[0]])
    pen.cylinder((MIDDLE, 0, MIDDLE), 24, 3, "dark_gray", top_radius=22)
    pen.ball((MIDDLE, 3, 33), (18, 3, 18), "gold", half="top")
    spine = [(31, 14, 25), (31, 22, 33), (31, 30, 37), (31, 36, 36), (31, 42, 38)]
    pen.line(spine, skin, 15, 6)
    pen.line([(31, 10, 31), (31, 20, 39), (31, 30, 42), (31, 39, 41)], "cream", 8, 6, mode="paint")
    pen.ball((24, 12, 27), (4, 6, 6), skin)
    pen.line([(23, 9, 25), (22, 7, 29), (21, 7, 35)], skin, 4)
    pen.line([(26, 22, 35), (24, 15, 37), (26, 9, 42), (26, 7, 44)], skin, 5, 4)
    with pen.detail():
        lift = pen.between(-3, 3)
        arm = [(27, 26, 30), (19, 34, 28), (16, 49 + lift, 30)]
        tips = [(1, 57 + lift, 26), (0, 41 + lift, 25), (5, 28, 24), (16, 22, 24), (28, 19, 25)]
        rigging.wing(pen, arm, tips, dark, web)
        pen.line([arm[-1], (18, 54 + lift, 31)], "cream", 2, 1)
        _dragon_head(pen, skin, dark)
        for x, y, z in ((20, 6, 38), (22, 6, 38), (25, 6, 47), (27, 6, 47)):
            pen.box((x, y, z - 1), (x, y + 1, z), "white")
        for x, y, z in pen.surface("cream"):
            if y % 3 == 0 and y < 40:
                pen.dot(x, y, z, "tan")
    pen.mirror()
    curl = pen.between(12, 20)
    tail = [(32, 11, 21), (37, 8, 14), (46, 7, 16), (52, 6, 26), (53, 7, 36), (52, curl, 41)]
    pen.line(tail, skin, 9, 2)
    with pen.detail():
        pen.ball((52, curl + 2, 41), (2, 3, 0), dark)
        for x, y, z in ((31, 23, 22), (31, 28, 27), (31, 34, 31), (31, 40, 33), (31, 17, 17)):
            pen.line([(x, y - 2, z + 2), (x, y + 2, z - 2)], dark, 4, 2, mode="keep")
        for x, y, z in tail[1:4]:
            pen.line([(x, y, z), (x, y + 6, z)], dark, 3, 1, mode="keep")
        _hoard(pen)
        _flame(pen)


def _dragon_head(pen: Pen, skin: str, dark: str) -> None:
    pen.ball((MIDDLE, 45, 40), (6, 4, 5), skin)
    pen.box((28, 43, 43), (31, 45, 51), skin)
    pen.box((29, 46, 43), (31, 46, 52), skin)
    pen.box((29, 43, 52), (31, 45, 52), skin)
    pen.box((29, 46, 51), (29, 47, 52), dark)
    for step in range(4):
        pen.box((29, 40 - step, 41 + 2 * step), (31, 41 - step, 44 + 2 * step), skin)
    for cell in ((28, 42, 51), (28, 41, 51), (28, 42, 48), (28, 42, 46), (29, 39, 50)):
        pen.dot(*cell, "white")
    pen.box((26, 46, 42), (28, 47, 44), "yellow")
    pen.box((26, 46, 44), (27, 47, 44), "yellow")
    pen.box((27, 46, 44), (27, 47, 44), "black")
    pen.box((26, 46, 43), (26, 47, 43), "black")
    pen.box((26, 48, 41), (29, 48, 44), dark)
    pen.line([(28, 48, 38), (26, 52, 35), (26, 57, 34)], "cream", 3, 1)
    pen.line([(26, 44, 38), (22, 46, 34)], dark, 3, 1)


def _flame(pen: Pen) -> None:
    drop = pen.between(3, 7)
    pen.line([(31, 41, 47), (31, 40, 54), (31, 41 - drop, 60)], "yellow", 2, 6, mode="keep")
    for _ in range(7):
        end = (31 + pen.between(-4, 5), 40 - drop + pen.between(-4, 4), 63)
        pen.line([(31, 41 - drop, 59), end], "orange", 4, 1)


def _hoard(pen: Pen) -> None:
    nature.mottle(pen, "gold", "yellow", 0.25)
    nature.flowers(pen, pen.tops("gold"), 16, "cyan red yellow")
    nature.flowers(pen, pen.tops("dark_gray"), 40, "gold yellow")
    pen.box((37, 4, 46), (43, 8, 50), "brown")
    pen.box((37, 9, 45), (43, 12, 45), "brown")
    pen.box((38, 8, 47), (42, 9, 49), "yellow")
    pen.box((40, 6, 51), (40, 7, 51), "gold")


def village_square(pen: Pen) -> None:
    pen.box((2, 0, 2), (61, 0, 61), "brown")
    pen.box((2, 1, 2), (61, 1, 61), "green")
    pen.box((14, 1, 14), (54, 1, 54), "light_gray")
    pen.box((33, 1, 55), (39, 1, 61), "light_gray")
    pen.cylinder((36, 1, 36), 12, 1, "cream")
    pen.cylinder((36, 2, 36), 7, 2, "gray")
    pen.cylinder((36, 3, 36), 6, 1, "cyan")
    pen.cylinder((36, 3, 36), 1, 8, "white")
    pen.ball((36, 8, 36), (4, 1, 4), "white", half="bottom")
    pen.cylinder((36, 8, 36), 3, 1, "cyan")
    with pen.detail():
        nature.mottle(pen, "green", "lime")
        plots = [Plot(pen, (x, 2, 4)) for x in (18, 32, 46)]
        plots += [Plot(pen, (4, 2, z), "x") for z in (18, 32)]
        roofs = pen.random.sample(["brick", "slate", "brick", "dark_red", "teal"], 5)
        for plot, roof, storeys in zip(plots, roofs, (2, 2, 1, 2, 1), strict=True):
            town.house(plot, (11, 10), storeys, pen.pick("cream white peach"), roof)
        _clock_tower(pen)
    with pen.detail():
        for x, z in ((41, 36), (31, 36), (36, 41), (36, 31)):
            pen.box((x, 4, z), (x, 8, z), "cyan")
        pen.box((36, 11, 36), (36, 13, 36), "cyan")
        nature.tree(pen, (9, 2, 53), pen.between(9, 12), "pink")
        nature.tree(pen, (56, 2, 24), pen.between(6, 8), "green")
        town.stall(Plot(pen, (17, 2, 44), "x"), "red")
        town.stall(Plot(pen, (21, 2, 19)), "teal")
        for plot in (Plot(pen, (34, 2, 23)), Plot(pen, (23, 2, 34), "x"), Plot(pen, (44, 2, 50))):
            town.bench(plot)
        for x, z in ((30, 53), (53, 42), (47, 21)):
            town.lamp(pen, x, 2, z)
        for x, y, z in pen.some([top for top in pen.tops("cream") if top[1] == 1], 6):
            town.person(pen, x, y + 1, z, "red teal")
        lawn = [top for top in pen.tops("green", "lime") if top[1] == 1]
        nature.flowers(pen, lawn, 60, "red yellow white pink")


def _clock_tower(pen: Pen) -> None:
    top = pen.between(26, 31)
    pen.box((6, 2, 6), (14, top, 14), "cream")
    for y in (2, top - 10, top):
        pen.box((5, y, 5), (15, y, 15), "gray")
    for plot in (Plot(pen, (10, top - 5, 15)), Plot(pen, (15, top - 5, 10), "x")):
        plot.box((-3, -2, 0), (3, 2, 0), "slate")
        plot.box((-2, -3, 0), (2, 3, 0), "slate")
        plot.box((-2, -2, 0), (2, 2, 0), "white")
        plot.box((0, 0, 0), (0, 2, 0), "dark_brown")
        plot.box((0, 0, 0), (1, 0, 0), "dark_brown")
    for step in range(6):
        y = top + 1 + 2 * step
        pen.box((5 + step, y, 5 + step), (15 - step, y + 1, 15 - step), "teal")
    pen.box((10, top + 13, 10), (10, top + 14, 10), "yellow")


def sailing_ship(pen: Pen) -> None:
    paint = pen.pick("dark_red navy teal")
    canvas = pen.random.choice([["white"], ["cream"], ["white", "red"]])
    _sea(pen)
    with pen.detail():
        planks = ["gold", paint, paint, "gold", "brown", "brown", "dark_brown"]
        rigging.hull(pen, range(7, 54), _galleon, planks)
        nature.shore(pen, "blue", pen.tops("gold", "brown"), ["white", "white", "cyan", "cyan"])
        nature.waves(pen, "blue", "white")
        for z in range(22, 41, 4):
            pen.box((KEEL - 8, 8, z), (KEEL + 8, 8, z), "black")
        for z in (9, 12, 15):
            pen.box((KEEL - 9, 13, z), (KEEL + 9, 14, z), "yellow", mode="paint")
            pen.box((KEEL - 5, 14, z), (KEEL + 5, 14, z), "tan")
        for x in (-3, 0, 3):
            pen.box((KEEL + x, 10, 7), (KEEL + x, 12, 7), "yellow")
    with pen.detail():
        main = pen.between(50, 54)
        pen.line([(KEEL, 12, 51), (KEEL, 18, 62)], "dark_brown", 2, 1)
        rigging.triangle(pen, (KEEL, main - 12, 44), (KEEL, 19, 61), (KEEL, 18, 51), "white", 0.1)
        for z, top, reach in ((15, main - 11, 8), (28, main, 12), (41, main - 7, 10)):
            _mast(pen, z, top, reach, canvas)
            rigging.pennant(pen, top + 3, z, "red")
        nature.gulls(pen, (9, 30, 42), (54, 40, 14))


def _galleon(along: float) -> tuple[float, float]:
    beam = 7.4 * (1 - max(0, (along - 0.55) / 0.45) ** 2.4) - 6 * max(0, 0.3 - along)
    return beam, 15 if along < 0.24 else 10 + 22 * max(0, along - 0.6) ** 2


def _mast(pen: Pen, z: int, top: int, reach: int, canvas: list[str]) -> None:
    foot = 20 if z < 20 else 15
    split = foot + (top - foot) * 9 // 20
    rigging.sail(pen, z, range(foot, split), reach, canvas)
    rigging.sail(pen, z, range(split + 2, top - 5), reach - 3, canvas)
    pen.box((KEEL, 9, z), (KEEL, top + 3, z), "dark_brown")
    pen.box((KEEL - 1, top - 3, z - 1), (KEEL + 1, top - 2, z + 1), "brown")
    for side in (-7, 7):
        pen.line([(KEEL + side, foot - 5, z - 3), (KEEL, split + 1, z - 1)], "tan", mode="keep")


def _sea(pen: Pen) -> None:
    pen.cylinder((MIDDLE, 0, MIDDLE), 32, 1, "navy")
    pen.cylinder((MIDDLE, 1, MIDDLE), 32, 1, "blue")


SCENES = {
    "lighthouse": lighthouse,
    "dragon": dragon,
    "village-square": village_square,
    "sailing-ship": sailing_ship,
}
