"""A skilled builder with one idea: it is always winter."""

import math

from buildoff.demo.builders import nature, rigging, town
from buildoff.demo.builders.pen import MIDDLE, Pen, ring
from buildoff.demo.builders.rigging import KEEL
from buildoff.demo.builders.town import Plot


def lighthouse(pen: Pen) -> None:
    stone, top = pen.pick("brick slate dark_red"), pen.between(30, 36)
    _cold_sea(pen, floes=12)
    pen.cylinder((MIDDLE, 2, MIDDLE), 21, 4, "dark_gray", top_radius=18)
    for x, z in ring(18, 5, 2.4)[:4]:
        pen.ball((round(x), 2, round(z)), (4, pen.between(4, 7), 4), "dark_gray", half="top")
    pen.box((26, 6, 26), (37, 13, 37), "gray")
    pen.box((27, 14, 27), (36, top, 36), stone)
    pen.box((25, top, 25), (38, top + 1, 38), "dark_gray")
    pen.box((28, top + 2, 28), (35, top + 8, 35), "yellow")
    with pen.detail():
        nature.mottle(pen, "gray", "light_gray")
        for x in (28, 35):
            for z in (28, 35):
                pen.box((x, top + 2, z), (x, top + 8, z), "black")
        for step in range(5):
            y = top + 9 + step
            pen.box((27 + step, y, 27 + step), (36 - step, y + 1, 36 - step), "black")
        for y in range(17, top - 3, 7):
            pen.box((31, y, 27), (32, y + 2, 36), "yellow")
            pen.box((27, y, 31), (36, y + 2, 32), "yellow")
        for along in range(25, 39, 2):
            for x, z in ((along, 38), (38, along), (along, 25), (25, along)):
                pen.box((x, top - pen.between(1, 4), z), (x, top - 1, z), "light_blue")
        town.house(Plot(pen, (15, 6, 29)), (11, 9), 1, "red", "dark_gray")
        nature.fir(pen, (44, 6, 30), pen.between(3, 4))
        nature.fir(pen, (41, 6, 20), 3)
        pen.box((30, 6, 34), (33, 10, 37), "dark_brown")
    with pen.detail():
        nature.snow(pen, "dark_gray", "gray", "light_gray", "dark_green")
        _snowman(pen, 40, 6, 43)
    pen.box((31, 6, 35), (32, 9, 39), "empty")


def dragon(pen: Pen) -> None:
    skin, web = pen.random.choice([("blue", "light_blue"), ("blue", "lavender"), ("teal", "mint")])
    pen.cylinder((MIDDLE, 0, MIDDLE), 23, 2, "white")
    pen.cylinder((MIDDLE, 2, 31), 14, 13, "slate", top_radius=7)
    pen.line([(31, 23, 25), (31, 25, 35), (31, 30, 42), (31, 35, 45)], skin, 11, 6)
    pen.line([(31, 19, 30), (31, 21, 39), (31, 30, 46)], "white", 6, mode="paint")
    pen.line([(27, 23, 26), (24, 19, 30), (26, 15, 27), (26, 15, 31)], skin, 6, 3)
    pen.line([(27, 24, 36), (26, 19, 35), (28, 15, 37), (28, 15, 39)], skin, 4, 3)
    pen.ball((MIDDLE, 37, 47), (5, 3, 4), skin)
    pen.line([(31, 37, 50), (31, 36, 57)], skin, 6, 4)
    pen.line([(31, 34, 48), (31, 31, 55)], "white", 4, 2)
    with pen.detail():
        lift = pen.between(0, 6)
        arm = [(28, 28, 32), (23, 38, 30), (16, 48 + lift, 29)]
        tips = [(0, 50 + lift, 29), (1, 35 + lift, 28), (11, 25, 28), (28, 24, 27)]
        rigging.wing(pen, arm, tips, skin, web)
        pen.box((27, 38, 49), (28, 39, 50), "yellow")
        pen.box((27, 38, 50), (27, 39, 50), "black")
        pen.box((27, 40, 48), (29, 40, 50), "navy")
        pen.line([(29, 40, 46), (26, 45, 42), (26, 49, 38)], "white", 3, 1)
        pen.line([(27, 37, 45), (23, 39, 41)], "white", 2, 1)
        for y, z in ((28, 24), (29, 29), (30, 34), (34, 39)):
            pen.line([(31, y, z), (31, y + 4, z - 2)], "white", 2, 1, mode="keep")
    pen.mirror()
    tail = [(31, 22, 22), (36, 17, 16), (45, 11, 21), (48, 6, 32), (43, 3, 44), (32, 3, 49)]
    pen.line(tail, skin, 8, 2)
    with pen.detail():
        nature.mottle(pen, "slate", "light_gray")
        nature.snow(pen, "slate")
        for u, v in ring(19, 11, pen.random.random()):
            tip = (u + pen.between(-2, 2), pen.between(5, 11), v + pen.between(-2, 2))
            pen.line([(u, 2, v), tip], pen.pick("cyan light_blue"), 3, 1, mode="keep")


def village_square(pen: Pen) -> None:
    pen.cylinder((MIDDLE, 0, MIDDLE), 32, 1, "slate")
    pen.cylinder((MIDDLE, 1, MIDDLE), 32, 1, "white")
    pen.cylinder((MIDDLE, 1, 33), 15, 1, "light_gray")
    pen.cylinder((46, 1, 47), 8, 1, "light_blue")
    with pen.detail():
        plots = [Plot(pen, (20, 2, 5)), Plot(pen, (35, 2, 6))]
        plots += [Plot(pen, (5, 2, 19), "x"), Plot(pen, (5, 2, 34), "x")]
        for plot in plots:
            wall = pen.pick("red brown dark_red")
            town.house(plot, (11, 9), pen.between(1, 2), wall, "slate")
        for x, z in ((53, 20), (57, 31), (18, 53), (14, 13)):
            nature.fir(pen, (x, 2, z), pen.between(3, 4))
        nature.snow(pen, "slate", "dark_green")
    with pen.detail():
        nature.fir(pen, (31, 2, 32), 7)
        for x, y, z in pen.some([t for t in pen.tops("dark_green") if t[1] > 3], 55):
            pen.dot(x, y + 1, z, pen.pick("red yellow white"))
        pen.box((30, 28, 32), (32, 28, 32), "yellow")
        pen.box((31, 27, 32), (31, 29, 32), "yellow")
        town.bench(Plot(pen, (24, 2, 45)))
        town.bench(Plot(pen, (18, 2, 30), "x"))
        town.stall(Plot(pen, (42, 2, 22)), "red")
        town.lamp(pen, 21, 2, 43)
        town.lamp(pen, 51, 2, 36)
        _snowman(pen, 31, 2, 55)
        for x, y, z in pen.some(pen.tops("light_blue"), 4):
            town.person(pen, x, y + 1, z, "red dark_green")


def sailing_ship(pen: Pen) -> None:
    stripe = pen.pick("red dark_red teal")
    _cold_sea(pen, floes=16)
    for x, z in ((12, 22), (52, 18)):
        pen.cylinder((x, 2, z), 6, pen.between(7, 14), "light_blue", top_radius=1)
    with pen.detail():
        nature.snow(pen, "light_blue")
        rigging.hull(pen, range(8, 56), _longship, ["dark_brown", "brown", "tan", "brown"])
        nature.shore(pen, "navy", pen.tops("dark_brown"), ["light_blue", "blue"])
        pen.line([(KEEL, 11, 54), (KEEL, 16, 56), (KEEL, 21, 55), (KEEL, 21, 60)], "brown", 3, 2)
        pen.line([(KEEL, 11, 9), (KEEL, 17, 6), (KEEL, 20, 9), (KEEL, 17, 11)], "brown", 3, 1)
        pen.box((KEEL - 1, 22, 57), (KEEL + 2, 22, 57), "yellow")
        for index, z in enumerate(range(20, 45, 4)):
            reach = round(_longship((z - 8) / 47)[0]) + 1
            for side in (-1, 1):
                x = KEEL + side * reach
                pen.line([(x, 5, z + 2), (x + side * 7, 2, z)], "tan")
                pen.ball((x, 7, z), (0, 1, 1), stripe if index % 2 else "yellow")
    with pen.detail():
        for z, top, reach in ((22, pen.between(42, 47), 13), (37, pen.between(31, 34), 10)):
            rigging.sail(pen, z, range(14, top - 5), reach, [stripe, "white"])
            pen.box((KEEL, 6, z), (KEEL, top, z), "dark_brown")
            rigging.pennant(pen, top, z, "yellow")


def _longship(along: float) -> tuple[float, float]:
    return 7.4 * math.sin(math.pi * along) ** 0.6, 7 + 6 * abs(2 * along - 1) ** 4


def _cold_sea(pen: Pen, floes: int) -> None:
    pen.cylinder((MIDDLE, 0, MIDDLE), 31, 2, "navy")
    with pen.detail():
        nature.mottle(pen, "navy", "blue", 0.12)
        for x, z in ring(25, floes, pen.random.random()):
            size = pen.between(1, 3), 0, pen.between(1, 3)
            pen.ball((round(x) + pen.between(-1, 1), 2, round(z)), size, "white")


def _snowman(pen: Pen, x: int, y: int, z: int) -> None:
    pen.ball((x, y + 1, z), 2, "white")
    pen.ball((x, y + 4, z), (1, 0, 1), "red")
    pen.ball((x, y + 6, z), 1, "white")
    pen.dot(x, y + 6, z + 2, "orange")
    pen.ball((x, y + 8, z), (1, 0, 1), "black")
    pen.dot(x, y + 9, z, "black")


SCENES = {
    "lighthouse": lighthouse,
    "dragon": dragon,
    "village-square": village_square,
    "sailing-ship": sailing_ship,
}
