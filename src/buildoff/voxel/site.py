"""One run's build, and the tool calls that change it."""

import json
from dataclasses import dataclass, field
from typing import Any

from buildoff.errors import BadInput
from buildoff.tools import Arguments, ToolSet
from buildoff.voxel import vocabulary
from buildoff.voxel.build import Build
from buildoff.voxel.editor import Editor, Refused
from buildoff.voxel.inspection import inspect
from buildoff.voxel.operations import Logged, parse
from buildoff.voxel.resolve import resolve
from buildoff.voxel.script import ScriptRun
from buildoff.voxel.space import Space


@dataclass(frozen=True)
class Limits:
    blocks_per_call: int
    """Cells that a call's shapes cover, and blocks that it copies or removes."""
    total_blocks: int
    """Blocks standing after the call."""
    actions: int
    """How many remain."""
    output_bytes: int
    """A result's size as JSON. Pictures are not counted."""


@dataclass(frozen=True)
class Outcome:
    result: dict[str, Any]
    operations: list[Logged] = field(default_factory=list)
    actions: int = 1
    finished: bool = False
    images: tuple[bytes, ...] = ()
    """PNG files."""


class Site:
    """Not safe for two threads at once."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self._editor = Editor(space)

    @property
    def blocks(self) -> int:
        return self._editor.grid.blocks

    @property
    def nbytes(self) -> int:
        return self._editor.nbytes

    def snapshot(self) -> Build:
        return self._editor.grid.snapshot()

    def apply(self, operations: list[Logged]) -> None:
        """Catches up with one logged call."""
        self._editor.apply(parse(operations))

    def call(self, tool_set: ToolSet, tool: str, arguments: object, limits: Limits) -> Outcome:
        """Applies the call whole, or raises `BadInput` and leaves the site as it was."""
        call = tool_set.tool(tool).parse(arguments)
        try:
            return self._answer(call, limits)
        except BadInput as error:
            raise BadInput(f"{tool}: {error} Nothing was changed.", code=error.code) from None

    def _answer(self, call: Arguments, limits: Limits) -> Outcome:
        if isinstance(call, vocabulary.Finish):
            self._require_blocks()
            return Outcome({"blocks": self.blocks}, actions=0, finished=True)
        if limits.actions < 1:
            raise BadInput("no actions remain. Call finish.", code="actions")
        match call:
            case vocabulary.Inspect():
                return Outcome(inspect(self._editor.grid, self.space, call, limits.output_bytes))
            case vocabulary.Render():
                return self._render(call)
            case vocabulary.Script():
                return self._script(call, limits)
            case vocabulary.Undo():
                return self._change([{"op": "undo", "steps": call.steps}], limits)
        return self._change([resolve(call, self.space)], limits)

    def _change(self, operations: list[Logged], limits: Limits) -> Outcome:
        changed = self._editor.apply(parse(operations), limits.blocks_per_call, limits.total_blocks)
        result = {"changed": changed, "blocks": self.blocks}
        return Outcome(result, operations, actions=max(len(operations), 1))

    def _script(self, call: vocabulary.Script, limits: Limits) -> Outcome:
        run = ScriptRun(call, self.space)
        operations = run.operations(limits.actions)
        try:
            outcome = self._change(operations, limits)
        except Refused as error:
            raise run.blame(error.index, error) from None
        room = limits.output_bytes - len(json.dumps(outcome.result | {"printed": ""}))
        if printed := run.printed(room):
            outcome.result["printed"] = printed
        return outcome

    def _render(self, call: vocabulary.Render) -> Outcome:
        from buildoff.voxel.render import render_png

        self._require_blocks()
        build, views = self.snapshot(), call.views or [vocabulary.View()]
        images = (render_png(build, size=call.size, yaw=v.yaw, pitch=v.pitch) for v in views)
        return Outcome({"views": [view.model_dump() for view in views]}, images=tuple(images))

    def _require_blocks(self) -> None:
        if not self.blocks:
            raise BadInput("the build is empty. Place some blocks first.", code="empty_build")
