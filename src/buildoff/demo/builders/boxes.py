"""The crudest builder: a few solid boxes. It forgets the lighthouse's doorway."""

from buildoff.demo.builders.pen import Pen


def lighthouse(pen: Pen) -> None:
    _ground(pen, "blue", "gray")
    pen.box((20, 1, 22), (46, 5, 42), "gray")
    band, stripe = pen.between(5, 8), pen.pick("red black orange")
    for level in range(4):
        y = 6 + level * band
        pen.box((27, y, 27), (36, y + band - 1, 36), "white" if level % 2 else stripe)
    top = 6 + 4 * band
    pen.box((29, top, 29), (34, top + 4, 34), "yellow")
    pen.box((28, top + 5, 28), (35, top + 5, 35), stripe)
    pen.box((31, 6, 36), (32, 9, 36), "brown")
    pen.box((39, 6, 29), (45, pen.between(9, 12), 37), "brown")


def dragon(pen: Pen) -> None:
    skin, wing = pen.pick("green red purple"), pen.pick("dark_green orange gray")
    back, head = pen.between(13, 16), pen.between(21, 27)
    for z in (23, 36):
        pen.box((27, 0, z), (29, 6, z + 2), skin)
    pen.box((27, 6, 22), (31, back, 39), skin)
    pen.box((30, back, 36), (31, head, 40), skin)
    pen.box((28, head, 36), (31, head + 5, pen.between(45, 49)), skin)
    pen.box((28, head + 3, 41), (28, head + 4, 42), "yellow")
    pen.box((29, head + 6, 37), (29, head + pen.between(7, 10), 37), "white")
    pen.box((pen.between(4, 13), back, pen.between(24, 28)), (26, back, 35), wing)
    pen.box((31, 8, pen.between(5, 13)), (31, 10, 21), skin)
    pen.mirror()
    pen.box((31, head + 1, 45), (32, head + 2, pen.between(52, 60)), "orange", mode="keep")


def village_square(pen: Pen) -> None:
    _ground(pen, "green", "dark_green")
    pen.box((21, 0, 23), (42, 0, 44), "gray")
    for x in (12, 27, 42):
        height = pen.between(6, 12)
        pen.box((x, 1, 12), (x + 9, height, 20), pen.pick("tan white brick"))
        pen.box((x, height + 1, 12), (x + 9, height + 2, 20), "red")
        pen.box((x + 4, 1, 20), (x + 5, 4, 20), "dark_brown")
    pen.box((28, 1, 30), (35, 2, 37), "light_gray")
    pen.box((29, 2, 31), (34, 2, 36), "blue")
    pen.box((28, 1, 42), (35, 2, 43), "brown")
    z = pen.between(30, 44)
    pen.box((15, 1, z), (16, 6, z + 1), "brown")
    pen.box((12, 7, z - 3), (19, 13, z + 4), "dark_green")


def sailing_ship(pen: Pen) -> None:
    _ground(pen, "blue", "white")
    pen.box((26, 1, 16), (37, 6, 44), "brown")
    pen.box((29, 3, 45), (34, 6, 49), "brown")
    for z in (23, 37):
        top, reach = pen.between(22, 32), pen.between(5, 9)
        pen.box((31, 7, z), (32, top, z), "dark_brown")
        pen.box((31 - reach, 11, z + 1), (32 + reach, top - 3, z + 1), "white")
    pen.box((33, top - 1, z), (36, top, z), pen.pick("red black yellow"))


def _ground(pen: Pen, color: str, specks: str) -> None:
    pen.box((10, 0, 10), (53, 0, 53), color)
    with pen.detail():
        for x, y, z in pen.some(pen.tops(color), 10):
            pen.dot(x, y + 1, z, specks)


SCENES = {
    "lighthouse": lighthouse,
    "dragon": dragon,
    "village-square": village_square,
    "sailing-ship": sailing_ship,
}
