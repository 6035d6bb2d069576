"""Applies one call's operations to a grid, whole or not at all, and takes calls back."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from buildoff.errors import BadInput
from buildoff.voxel.build import Cells
from buildoff.voxel.grid import Grid, Keys, pack
from buildoff.voxel.operations import Clear, Copy, Operation, Shape, Undo
from buildoff.voxel.space import MAX_SIDE, Space
from buildoff.voxel.vocabulary import UNDO_DEPTH

MAX_CELLS_PER_CALL = 256**3
"""Whatever a contract allows."""
UNDO_CELLS = 4_000_000
"""Older calls can no longer be undone once the changes kept pass this. The latest always can."""


class Refused(BadInput):
    """Says which of a call's operations was at fault, so that a script can name its line."""

    def __init__(self, cause: BadInput, index: int) -> None:
        super().__init__(str(cause), code=cause.code)
        self.index = index


@dataclass
class _Edit:
    """One call's writes, each with what the cells held before."""

    allowed: int
    covered: int = 0
    changed: int = 0
    nbytes: int = 0
    writes: list[tuple[Keys, Cells]] = field(default_factory=list)

    def cover(self, cells: int) -> None:
        self.covered += cells
        if self.covered > self.allowed:
            raise BadInput(
                f"this call covers {self.covered:,} cells, and one call may cover "
                f"{self.allowed:,}. Split it, or make it smaller or hollow.",
                code="blocks_per_call",
            )


class Editor:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.grid = Grid()
        self._history: deque[_Edit] = deque()

    @property
    def nbytes(self) -> int:
        return self.grid.nbytes + sum(edit.nbytes for edit in self._history)

    def apply(
        self,
        operations: Sequence[Operation],
        blocks_per_call: int = MAX_CELLS_PER_CALL,
        total_blocks: int = MAX_SIDE**3,
    ) -> int:
        """Returns how many cells changed."""
        if not operations:
            return 0
        if len(operations) == 1 and isinstance(operations[0], Undo):
            return self._undo(operations[0].steps)
        edit = _Edit(min(blocks_per_call, MAX_CELLS_PER_CALL))
        try:
            self._edit(operations, edit, total_blocks)
        except BaseException:
            self._revert(edit)
            raise
        self._remember(edit)
        return edit.changed

    def _edit(self, operations: Sequence[Operation], edit: _Edit, total_blocks: int) -> None:
        for index, operation in enumerate(operations):
            try:
                self._perform(operation, edit)
            except BadInput as error:
                raise Refused(error, index) from None
        if self.grid.blocks > total_blocks:
            raise BadInput(
                f"the build would hold {self.grid.blocks:,} blocks, and may hold {total_blocks:,}. "
                "Remove some, or make shapes hollow.",
                code="total_blocks",
            )

    def _perform(self, operation: Operation, edit: _Edit) -> None:
        match operation:
            case Undo():
                raise BadInput("undo must be alone in its call.", code="bad_operation")
            case Clear():
                keys = self._occupied(operation)
                edit.cover(len(keys))
                self._write(keys, 0, edit)
            case Copy():
                self._copy(operation, edit)
            case _:
                self._draw(operation, edit)

    def _draw(self, shape: Shape, edit: _Edit) -> None:
        color = self.space.resolve(shape.color)
        rows = shape.rows(self.space)
        edit.cover(rows.count)
        keys = rows.keys()
        if shape.mode != "replace":
            keys = keys[(self.grid.read(keys) == 0) == (shape.mode == "keep")]
        self._write(keys, self.grid.number(color), edit)

    def _copy(self, copy: Copy, edit: _Edit) -> None:
        keys = self._occupied(copy)
        corners = copy.corners(self.space)
        edit.cover(len(keys) * copy.times)
        numbers, turned = self.grid.read(keys), copy.turned(keys)
        if copy.op == "move":
            self._write(keys, 0, edit)
        for corner in corners:
            self._write(turned + pack(corner), numbers, edit)

    def _occupied(self, box: Clear | Copy) -> Keys:
        self.space.require_inside("the corner", box.low, box.high)
        return self.grid.occupied(box.low, box.high)

    def _write(self, keys: Keys, numbers: Cells | int, edit: _Edit) -> None:
        before = self.grid.read(keys)
        differs = before != numbers
        keys, before = keys[differs], before[differs]
        edit.writes.append((keys, before))
        edit.changed += len(keys)
        edit.nbytes += keys.nbytes + before.nbytes + 300
        self.grid.write(keys, numbers if isinstance(numbers, int) else numbers[differs])

    def _revert(self, edit: _Edit) -> None:
        for keys, before in reversed(edit.writes):
            self.grid.write(keys, before)

    def _remember(self, edit: _Edit) -> None:
        self._history.append(edit)
        kept = sum(past.changed for past in self._history)
        while len(self._history) > UNDO_DEPTH or (kept > UNDO_CELLS and len(self._history) > 1):
            kept -= self._history.popleft().changed

    def _undo(self, steps: int) -> int:
        if steps > len(self._history):
            raise BadInput(
                f"the calls that can be taken back number {len(self._history)}, not {steps}. "
                "Use remove for anything older.",
                code="nothing_to_undo",
            )
        edits = [self._history.pop() for _ in range(steps)]
        for edit in edits:
            self._revert(edit)
        return sum(edit.changed for edit in edits)
