"""Voxel builds, whose tools all run in the arena."""

from dataclasses import dataclass

from buildoff.client import Answer, Briefing
from buildoff.harness.craft import ToolCall
from buildoff.harness.host import Host
from buildoff.rules.briefing import describe_terms
from buildoff.tools import Schema

INSTRUCTIONS = """\
You build voxel structures by calling tools. People will compare your build with another one for \
the same brief, in a 3D viewer, without knowing who made either.

Plan the whole first, then work from the large forms to the details. Make it recognisable from \
every side, and use the arena's room. You may make many tool calls in one turn; they apply in \
order. A rejected call changes nothing and says why. Nobody will answer questions. Call finish \
when the build is complete: only a finished build counts."""


@dataclass(frozen=True)
class VoxelCraft:
    tools: list[Schema]
    instructions: str = INSTRUCTIONS

    def brief(self, run: Briefing) -> str:
        return f"{run.task.prompt}\n\n{describe_terms(run.contract)}"

    def call(self, host: Host, run: Briefing, call: ToolCall) -> Answer:
        return host.call(run.id, call.tool, call.arguments, turn=call.turn, key=call.key)

    def finish(self, host: Host, run: Briefing, call: ToolCall) -> Answer:
        return self.call(host, run, call)
