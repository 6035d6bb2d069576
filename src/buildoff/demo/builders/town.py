"""Houses and street furniture for the detailed builders, drawn within `Pen.detail`."""

from dataclasses import dataclass

from buildoff.demo.builders.pen import Pen, Spot

_STOREY = 6


@dataclass(frozen=True)
class Plot:
    """Local coordinates: u runs across a thing's front, and v from its back to its front."""

    pen: Pen
    corner: Spot
    facing: str = "z"

    def box(self, a: Spot, b: Spot, color: str) -> None:
        self.pen.box(self._spot(*a), self._spot(*b), color)

    def _spot(self, u: float, up: float, v: float) -> Spot:
        x, y, z = self.corner
        return (x + u, y + up, z + v) if self.facing == "z" else (x + v, y + up, z + u)


def house(plot: Plot, size: tuple[int, int], storeys: int, wall: str, roof: str) -> None:
    """A timber-framed house with its gable to the front. Its width is odd."""
    right, front, eaves = size[0] - 1, size[1] - 1, storeys * _STOREY
    middle = right // 2
    plot.box((0, 0, 0), (right, eaves, front), wall)
    plot.box((0, 0, 0), (right, 0, front), "gray")
    for floor in range(0, eaves, _STOREY):
        plot.box((0, floor + _STOREY, 0), (right, floor + _STOREY, front), "dark_brown")
        _windows(plot, floor + 3, right, front)
    for u in (0, right):
        for v in (0, front):
            plot.box((u, 0, v), (u, eaves, v), "dark_brown")
    plot.box((middle, 0, front), (middle, 3, front), "brown")
    plot.box((middle - 1, 0, front + 1), (middle + 1, 0, front + 1), "gray")
    for step in range(middle + 2):
        y = eaves + step
        if 0 < step < middle:
            plot.box((step, y, 0), (right - step, y, front), wall)
        for u in (step - 1, right + 1 - step):
            plot.box((u, y, -1), (u, y + 1, front + 1), roof)
    plot.box((middle, eaves + 2, 0), (middle, eaves + 3, front), "yellow")
    plot.box((right - 2, eaves + 2, 2), (right - 1, eaves + middle + 2, 3), "dark_gray")


def _windows(plot: Plot, y: int, right: int, front: int) -> None:
    for u in (2, right - 3):
        plot.box((u, y, 0), (u + 1, y + 1, front), "yellow")
        plot.box((u, y - 1, front + 1), (u + 1, y - 1, front + 1), "dark_green")
    for v in range(2, front - 2, 4):
        plot.box((0, y, v), (right, y + 1, v + 1), "yellow")


def bench(plot: Plot) -> None:
    for u in (0, 5):
        plot.box((u, 0, 0), (u, 0, 1), "dark_gray")
    plot.box((0, 1, 0), (5, 1, 1), "brown")
    plot.box((0, 2, 0), (5, 2, 0), "brown")


def stall(plot: Plot, stripe: str) -> None:
    plot.box((0, 0, 2), (6, 1, 4), "brown")
    for u in range(7):
        color = "white" if u % 2 else stripe
        plot.box((u, 7, 0), (u, 7, 2), color)
        plot.box((u, 6, 3), (u, 6, 5), color)
        plot.box((u, 2, 3), (u, 2, 4), plot.pen.pick("red yellow dark_green"))
    for u in (0, 6):
        plot.box((u, 0, 0), (u, 6, 0), "dark_brown")
        plot.box((u, 0, 4), (u, 5, 4), "dark_brown")


def lamp(pen: Pen, x: int, y: int, z: int) -> None:
    pen.box((x, y, z), (x, y + 9, z), "dark_gray")
    pen.box((x, y + 6, z), (x, y + 7, z), "yellow")
    pen.box((x - 1, y + 8, z), (x + 1, y + 8, z), "dark_gray")
    pen.box((x, y + 8, z - 1), (x, y + 8, z + 1), "dark_gray")


def person(pen: Pen, x: int, y: int, z: int, coats: str) -> None:
    coat, hair = pen.pick(coats), pen.pick("dark_brown yellow")
    for up, color in enumerate(("dark_gray", coat, coat, "peach", hair)):
        pen.dot(x, y + up, z, color)
