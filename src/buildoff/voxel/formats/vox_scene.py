"""The scene graph of a MagicaVoxel file: which model stands where, and how it is turned."""

import struct
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from buildoff.voxel.formats.limits import damaged, too_large

MAX_DEPTH = 256
MAX_NODES = 200_000
"""A node counts each time that the graph reaches it."""

Matrix = NDArray[np.int64]
IDENTITY = np.eye(4, dtype=np.int64)
Attributes = dict[bytes, bytes]


@dataclass
class Node:
    children: list[int] = field(default_factory=list)
    transform: Matrix = field(default_factory=lambda: IDENTITY)
    model: int | None = None
    layer: int | None = None
    hidden: bool = False
    animated: bool = False


@dataclass(frozen=True)
class Instance:
    model: int
    transform: Matrix
    """(4, 4): from the model's pivot to the world."""
    hidden: bool = False


class Fields:
    """Reads the fields of a chunk in order."""

    def __init__(self, content: memoryview) -> None:
        self.content, self.at = content, 0

    def take(self, count: int) -> memoryview:
        if not 0 <= count <= len(self.content) - self.at:
            raise damaged("a chunk is shorter than its contents")
        self.at += count
        return self.content[self.at - count : self.at]

    def number(self) -> int:
        return int.from_bytes(self.take(4), "little", signed=True)

    def attributes(self) -> Attributes:
        return {self._string(): self._string() for _ in range(self.number())}

    def _string(self) -> bytes:
        return bytes(self.take(self.number()))


class Scene:
    CHUNKS = (b"nTRN", b"nGRP", b"nSHP", b"LAYR")

    def __init__(self) -> None:
        self.nodes: dict[int, Node] = {}
        self.hidden_layers: set[int] = set()

    def add(self, chunk: bytes, fields: Fields) -> None:
        number, node = fields.number(), Node(hidden=fields.attributes().get(b"_hidden") == b"1")
        if chunk == b"LAYR":
            self.hidden_layers.update([number] * node.hidden)
            return
        if chunk == b"nGRP":
            node.children = [fields.number() for _ in range(fields.number())]
        elif chunk == b"nTRN":
            node.children, _, node.layer = [fields.number()], fields.number(), fields.number()
            frames = [fields.attributes() for _ in range(fields.number())]
            node.transform = _transform(min(frames, key=_time, default={}))
            node.animated = len(frames) > 1
        elif models := [(fields.number(), fields.attributes()) for _ in range(fields.number())]:
            node.model = min(models, key=lambda model: _time(model[1]))[0]
            node.animated = len(models) > 1
        if self.nodes.setdefault(number, node) is not node:
            raise damaged(f"two nodes have the number {number}")

    def instances(self) -> list[Instance]:
        """In the file's order, at the first frame of any animation."""
        found, reached = [], 0
        waiting = [(min(self.nodes), IDENTITY, False, 0)]
        while waiting:
            number, transform, hidden, depth = waiting.pop()
            if (node := self.nodes.get(number)) is None:
                raise damaged(f"the scene uses node {number}, which is not there")
            if depth > MAX_DEPTH:
                raise damaged(f"the scene contains itself, or is more than {MAX_DEPTH} nodes deep")
            if (reached := reached + len(node.children)) > MAX_NODES:
                raise too_large(f"the scene has more than {MAX_NODES:,} nodes, counting each use")
            transform = transform @ node.transform
            hidden = hidden or node.hidden or node.layer in self.hidden_layers
            if node.model is not None:
                found.append(Instance(node.model, transform, hidden))
            waiting += [(child, transform, hidden, depth + 1) for child in reversed(node.children)]
        return found


def _numbers(frame: Attributes, key: bytes, default: list[int]) -> list[int]:
    if key not in frame:
        return default
    try:
        numbers = [int(word) for word in frame[key].split()]
        struct.pack(f"{len(default)}i", *numbers)  # Checks their count and range.
    except (ValueError, struct.error) as error:
        raise damaged(f"a node's {key.decode()} is {frame[key][:40]!r}") from error
    return numbers


def _time(frame: Attributes) -> int:
    return _numbers(frame, b"_f", [0])[0]


def _transform(frame: Attributes) -> Matrix:
    # Two bits give the column of the first row's entry, two the second's, and three the signs.
    [bits] = _numbers(frame, b"_r", [0b0100])
    first, second = bits & 3, bits >> 2 & 3
    if first == second or 3 in (first, second):
        raise damaged(f"{bits} is not a rotation")
    matrix = np.zeros((4, 4), np.int64)
    for row, column in enumerate((first, second, 3 - first - second)):
        matrix[row, column] = -1 if bits >> 4 + row & 1 else 1
    matrix[:, 3] = [*_numbers(frame, b"_t", [0, 0, 0]), 1]
    return matrix
