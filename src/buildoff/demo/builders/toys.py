"""A builder of round pastel toys, made of balls, cones and cylinders."""

from buildoff.demo.builders.pen import MIDDLE, Pen, ring

_PASTELS = "pink lavender mint peach light_blue"
_BRIGHTS = "red magenta orange teal purple"


def lighthouse(pen: Pen) -> None:
    paint, top = pen.pick(_BRIGHTS), pen.between(28, 34)
    _plate(pen, "cyan", "white")
    pen.ball((MIDDLE, 1, MIDDLE), (21, 4, 18), "sand", half="top")
    for x, z in ring(19, 5, pen.random.random()):
        pen.ball((round(x), 2, round(z)), pen.between(2, 4), "light_gray", half="top")
    pen.cylinder((MIDDLE, 4, MIDDLE), 8, top - 4, "white", top_radius=5)
    for y in range(top - 4, 6, -8):
        pen.cylinder((MIDDLE, y, MIDDLE), 9, 4, paint, mode="paint")
    pen.cylinder((MIDDLE, top, MIDDLE), 8, 2, "navy")
    pen.ball((MIDDLE, top + 5, MIDDLE), 5, "yellow")
    pen.cone((MIDDLE, top + 9, MIDDLE), 7, 7, paint)
    pen.ball((MIDDLE, top + 16.5, MIDDLE), 2, "gold")
    pen.box((30, 6, 35), (33, 10, 39), "navy", mode="paint")
    pen.box((31, 6, 35), (32, 9, 39), "empty")
    _hut(pen, 46, 3, 30)


def dragon(pen: Pen) -> None:
    skin, wing = pen.pick("lime mint lavender cyan"), pen.pick("pink orange magenta")
    span, lift = pen.between(3, 7), pen.between(-2, 3)
    _plate(pen, "cream", wing)
    pen.ball((MIDDLE, 13, 30), (10, 11, 9), skin)
    pen.ball((MIDDLE, 12, 36), (6, 8, 5), "white", mode="paint")
    pen.ball((MIDDLE, 31, 33), (10, 8, 8), skin)
    pen.ball((MIDDLE, 28, 41), (6, 4, 5), skin)
    pen.ball((26, 33, 39), (2, 2, 3), "white", mode="paint")
    pen.box((26, 33, 38), (27, 34, 42), "black", mode="paint")
    pen.box((29, 30, 43), (29, 30, 46), "black", mode="paint")
    pen.box((28, 26, 42), (31, 26, 46), "dark_red", mode="paint")
    pen.cone((26, 37, 32), 2, pen.between(6, 9), "yellow")
    pen.ball((23, 4, 37), (3, 3, 6), skin)
    pen.line([(24, 18, 35), (23, 14, 41)], skin, 4)
    for step, x in enumerate((span + 3, span + 9, 20)):
        pen.ball((x, 27 + lift - 3 * step, 26), (4, 7, 0.5), wing)
    pen.line([(24, 20, 26), (16, 30 + lift, 26), (span, 34 + lift, 26)], skin, 3, 2)
    pen.mirror()
    tip = (pen.between(46, 52), pen.between(9, 14), 16)
    pen.line([(32, 6, 23), (36, 4, 14), (44, 5, 12), tip], skin, 8, 2)
    pen.ball(tip, 2, wing)
    for y, z in ((39, 31), (35, 25), (22, 23), (16, 21)):
        pen.ball((MIDDLE, y, z), (1, 2, 2), wing, mode="keep")


def village_square(pen: Pen) -> None:
    _plate(pen, "lime", "white")
    pen.cylinder((MIDDLE, 1, MIDDLE), 15, 1, "cream")
    pen.cylinder((MIDDLE, 2, MIDDLE), 7, 2, "white")
    pen.cylinder((MIDDLE, 3, MIDDLE), 6, 1, "cyan")
    pen.cylinder((MIDDLE, 4, MIDDLE), 1, 5, "white")
    pen.ball((MIDDLE, 9, MIDDLE), 4, "cyan", half="top")
    for x, z in ((12, 26), (25, 12), (42, 14)):
        _hut(pen, x, 2, z)
    for x, z in ((12, 42), (53, 28)):
        height = pen.between(9, 14)
        pen.cylinder((x, 2, z), 1, height, "tan")
        pen.ball((x, height + 3, z), 5, pen.pick("green pink mint"))
    seat = pen.pick(_BRIGHTS)
    for u, v in ring(12, 5, pen.random.random()):
        pen.ball((round(u), 2, round(v)), 2, seat, half="top")


def sailing_ship(pen: Pen) -> None:
    paint = pen.pick(_BRIGHTS)
    _plate(pen, "cyan", "white")
    pen.ball((32, 10, 32), (10, 10, 22), paint, half="bottom")
    pen.box((20, 8, 9), (44, 8, 55), "white", mode="paint")
    pen.ball((32, 10, 32), (8, 1, 20), "cream", half="bottom")
    pen.ball((32, 10, 17), (5, 3, 4), "white", half="top")
    masts = ((37, 14, pen.between(42, 48)), (16, 7, pen.between(28, 32)))
    for z, reach, top in masts:
        pen.cone((32, 15, z), reach, top - 14, "white")
    for x in (16, 33):  # What is left of each cone is a triangle.
        pen.box((x, 15, 8), (x + 15, 50, 52), "empty")
    pen.box((32, 15, 38), (32, 50, 52), pen.pick("pink yellow"), mode="paint")
    pen.box((32, 19, 8), (32, 21, 36), paint, mode="paint")
    for z, _, top in masts:
        pen.box((32, 10, z), (32, top + 4, z), "tan")
        pen.line([(32, top + 3, z - 2), (32, top + 3, z - 7)], paint, 3, 1)
    for u, v in ring(23, 6, pen.random.random()):
        pen.ball((round(u), 2, round(v)), (2, 1, 3), "light_blue", half="top", mode="keep")


def _plate(pen: Pen, color: str, sprinkles: str) -> None:
    pen.cylinder((MIDDLE, 0, MIDDLE), 28, 2, color)
    with pen.detail():
        for cell in pen.some(pen.tops(color), 30):
            pen.dot(*cell, sprinkles)


def _hut(pen: Pen, x: int, y: int, z: int) -> None:
    height = pen.between(8, 12)
    pen.cylinder((x, y, z), 5, height, pen.pick(_PASTELS))
    pen.cone((x, y + height, z), 7, 8, pen.pick(_BRIGHTS))
    pen.ball((x, y + 1, z + 5), (1, 4, 2), "brown", half="top", mode="paint")
    pen.ball((x + 5, y + 5, z), 1, "yellow", mode="paint")


SCENES = {
    "lighthouse": lighthouse,
    "dragon": dragon,
    "village-square": village_square,
    "sailing-ship": sailing_ship,
}
