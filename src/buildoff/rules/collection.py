"""What a study collected, in the form that its status, its release and `verify` all start from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal

from pydantic import AwareDatetime, Field, JsonValue

from buildoff.rules.protocol import Protocol
from buildoff.rules.termination import Termination
from buildoff.validation import Strict

Instructed = Literal["left", "right", "tie"]


class RunSummary(Strict):
    id: str
    system: str
    task: str
    lock: str
    seed: int
    termination: Termination | None
    resumed: int
    artifact_sha256: str | None
    """Set if the run's artifact was entered, as a broken game is too."""
    size: int | None
    hidden_at: AwareDatetime | None = None
    """When a moderator first took the artifact, or its brief, off the ballots."""


class Exclusion(Strict):
    after: int = Field(ge=0)
    """How many votes the study had when the voter was excluded."""
    reason: str


class Participant(Strict):
    id: str
    answers: dict[str, str]
    joined_at: AwareDatetime
    exclusion: Exclusion | None
    """By the operator or a moderator. Failed attention checks are read from the votes."""


class Vote(Strict):
    ballot: str
    voter: str
    network: int
    """Equal for votes that came from one address."""
    left: str
    right: str
    choice: str
    share: float | None = Field(ge=0, le=1)
    detail: dict[str, JsonValue]
    instructed: Instructed | None
    """The answer that the ballot asked for, if it was an attention check."""
    named: bool
    simulated: bool
    dealt_at: AwareDatetime
    cast_at: AwareDatetime

    @property
    def fails_check(self) -> bool:
        return fails_check(self.instructed, self.share)

    @property
    def early_exit(self) -> bool:
        """Whether two games were scored before each had had its review time."""
        return bool(self.detail.get("early_exit"))


def fails_check(instructed: Instructed | None, share: float | None) -> bool:
    if instructed is None:
        return False
    if share is None:
        return True
    return instructed != ("tie" if share == 0.5 else "left" if share > 0.5 else "right")


@dataclass(frozen=True)
class Collection:
    """`votes` are in the order cast, and name their runs and voters by id."""

    protocol: Protocol
    runs: Sequence[RunSummary]
    voters: Sequence[Participant]
    votes: Sequence[Vote]
    as_of: datetime

    @cached_property
    def run(self) -> dict[str, RunSummary]:
        return {run.id: run for run in self.runs}

    @cached_property
    def usable_runs(self) -> list[RunSummary]:
        return [run for run in self.runs if run.artifact_sha256]

    def failed_slots(self) -> Counter[tuple[str, str]]:
        """By system and task, the slots without an artifact, whether or not a run was tried."""
        protocol = self.protocol
        slots = {(s, task.id): protocol.runs for s in protocol.systems for task in protocol.tasks}
        return Counter(slots) - Counter((run.system, run.task) for run in self.usable_runs)
