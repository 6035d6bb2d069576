"""A builder that only draws lines, and none of them quite straight."""

from collections.abc import Sequence

from buildoff.demo.builders.pen import Pen, Spot, ring


def lighthouse(pen: Pen) -> None:
    top, stripe = pen.between(32, 40), pen.pick("red orange dark_red")
    _hoop(pen, 24, 0, "blue")
    _hoop(pen, 17, 0, "gray", 4)
    _hoop(pen, 12, 3, "dark_gray", 4)
    for (x0, z0), (x1, z1) in zip(ring(8, 4, 0.78), ring(4, 4, 0.78), strict=True):
        _stroke(pen, [(x0, 3, z0), (x1, top, z1)], "white", 2)
        _stroke(pen, [(x1, top, z1), (x1, top + 7, z1), (32, top + 12, 32)], "black")
    for level in range(1, 5):
        _hoop(pen, 8 - level * 0.7, 8 + level * (top - 8) // 4, stripe, 2)
    pen.line([(31, top + 4, 31)] * 2, "yellow", 5)
    for x, z in ring(16, 5, pen.random.random()):
        _stroke(pen, [(32, top + 4, 32), (x, top + 6, z)], "yellow")
    _hut(pen, 44, 28, "brown")


def dragon(pen: Pen) -> None:
    skin, head = pen.pick("green teal dark_red"), pen.between(30, 38)
    for z in (24, 36):
        _stroke(pen, [(31, 15, z), (26, 8, z + 2), (27, 0, z), (26, 0, z + 4)], skin, 2)
    wrist = (19, pen.between(32, 40), 32)
    tips = [(3, 36, 28), (4, 24, 25), (14, 18, 24), (29, 16, 25)]
    _stroke(pen, [(31, 17, 34), wrist], skin, 2)
    for tip in tips[:3]:
        _stroke(pen, [wrist, tip], skin)
    _stroke(pen, tips, pen.pick("orange gold purple"))
    _stroke(pen, [(30, head + 2, 42), (27, head + 9, 38)], "tan")
    pen.mirror()
    _stroke(pen, [(31, head, 42), (31, 24, 41), (31, 16, 36), (31, 15, 23)], skin, 4)
    _stroke(pen, [(31, 15, 23), (34, 8, 14), (42, 12, 7), (46, 20, 9)], skin, 2)
    pen.line([(31, head, 42), (31, head, 51)], skin, 6, 2)
    pen.line([(28, head + 2, 44), (35, head + 2, 44)], "yellow")
    for x in (27, 32, 37):
        _stroke(pen, [(32, head - 1, 52), (x, head - 5, 61)], pen.pick("orange red"))


def village_square(pen: Pen) -> None:
    _hoop(pen, 17, 0, "gray", 2)
    for x in (9, 26, 43):
        _hut(pen, x, pen.between(4, 8), pen.pick("brown brick slate"))
    _hoop(pen, 6, 1, "light_gray", 3)
    for u, v in ring(4, 4):
        _stroke(pen, [(32, 0, 32), (32, 11, 32), (u, 10, v), (u, 4, v)], "cyan")
    for x in (9, 54):
        z, height = pen.between(30, 44), pen.between(14, 20)
        _stroke(pen, [(x, 0, z), (x, height, z)], "brown", 2)
        scribble = [
            (x + pen.between(-5, 5), height + pen.between(-4, 4), z + k) for k in (-4, 4) * 5
        ]
        _stroke(pen, scribble, "green", 2)
    _stroke(pen, [(26, 0, 44), (26, 3, 44), (37, 3, 44), (37, 0, 44)], "brown", 2)


def sailing_ship(pen: Pen) -> None:
    for x in (12, 22, 42, 52):
        _stroke(pen, [(x + z % 4, z % 4, z) for z in range(6, 60, 6)], "blue", 2)
    for y, reach in ((1, 3), (5, 6), (9, 8)):
        side = [(reach, 16), (reach, 38), (0, 46 + y), (-reach, 38), (-reach, 16), (reach, 16)]
        _stroke(pen, [(32 + x, y, z) for x, z in side], "brown", 2)
    canvas = pen.pick("white cream red")
    for z in (22, 38):
        top = pen.between(34, 44)
        _stroke(pen, [(32, 1, z), (32, top, z)], "dark_brown", 2)
        zigzag = [(32 + x, y, z + 3) for y in range(top - 4, 13, -4) for x in (-9, 9)]
        _stroke(pen, zigzag, canvas, 2)
    _stroke(pen, [(32, top, 38), (32, 10, 56)], "tan")
    _stroke(pen, [(32, top, 38), (39, top + 2, 38), (32, top + 4, 38), (32, top, 38)], "red")


def _stroke(pen: Pen, points: Sequence[Spot], color: str, thickness: int = 1) -> None:
    shaken = [(x + pen.between(0, 1), y, z + pen.between(0, 1)) for x, y, z in points]
    pen.line(shaken, color, thickness)


def _hoop(pen: Pen, radius: float, y: int, color: str, thickness: int = 1) -> None:
    points = [(x, y, z) for x, z in ring(radius, 9)]
    _stroke(pen, [*points, points[0]], color, thickness)


def _hut(pen: Pen, x: int, z: int, color: str) -> None:
    eaves = pen.between(8, 12)
    gable = [(x, 0), (x, eaves), (x + 5, eaves + 5), (x + 10, eaves), (x + 10, 0)]
    for wall in (z, z + 8):
        _stroke(pen, [(u, y, wall) for u, y in gable], color)
    for u, y in gable[1:4]:
        _stroke(pen, [(u, y, z), (u, y, z + 8)], "red")


SCENES = {
    "lighthouse": lighthouse,
    "dragon": dragon,
    "village-square": village_square,
    "sailing-ship": sailing_ship,
}
