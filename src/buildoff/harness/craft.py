"""The side of a run that depends on the kind of artifact."""

from dataclasses import dataclass
from typing import Any, Protocol

from buildoff.client import Answer, Briefing
from buildoff.harness.host import Host
from buildoff.tools import Schema

FINISH = "finish"


@dataclass(frozen=True)
class ToolCall:
    tool: str
    arguments: Any
    """An object, or the model's own text if that was malformed or cut off: reject it."""
    turn: int
    key: str
    """The same when a resumed run makes the last turn's calls again."""


class Craft(Protocol):
    """One serves all of a board's runs, from several threads. What it keeps for a run must
    outlive the process, under the run's id. A `BadInput` from a call goes back to the model."""

    @property
    def instructions(self) -> str:
        """The system prompt, unless a spec has its own. It is part of a system's declaration."""

    @property
    def tools(self) -> list[Schema]:
        """One of them is `finish`."""

    def brief(self, run: Briefing) -> str:
        """The first message: the task's exact prompt, and the terms."""

    def call(self, host: Host, run: Briefing, call: ToolCall) -> Answer:
        """Any tool but `finish`. The name may be one that the model made up."""

    def finish(self, host: Host, run: Briefing, call: ToolCall) -> Answer:
        """Hands the artifact in. The answer has a `termination` if that ended the run."""
