"""What an arena answers. Unknown fields are ignored, so a newer arena can add some."""

from base64 import b64decode
from typing import Any

from pydantic import BaseModel, ConfigDict
from typing_extensions import TypedDict

from buildoff.rules.contract import Contract, Track
from buildoff.rules.termination import Termination
from buildoff.tools import Schema


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Totals(TypedDict, total=False):
    """A run's usage so far. Leave out what is unknown."""

    replies: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost_usd: float
    unconfirmed_usd: float
    served_models: list[str]


class Task(Record):
    id: str
    title: str
    family: str
    prompt: str


class Offer(Record):
    """What a board asks of a run."""

    board: str
    serial: int
    """Differs between boards that have had the same name."""
    track: Track
    contract: Contract
    tools: list[Schema]
    tasks: list[Task]
    challenges: int
    """How many more tasks there are, which can only be dealt."""


class Briefing(Record):
    id: str
    board: str
    track: Track
    task: Task
    seed: int
    contract: Contract
    tools: list[Schema]
    calls: int
    termination: Termination | None
    usage: Totals
    remaining: dict[str, int]


class Image(Record):
    media_type: str
    base64: str

    @property
    def content(self) -> bytes:
        return b64decode(self.base64)


class Answer(Record):
    """To a tool call. One that the tool rejects has `ok` false, and changed nothing."""

    ok: bool
    result: dict[str, Any] = {}
    error: str | None = None
    code: str | None = None
    images: list[Image] = []
    remaining: dict[str, int] = {}
    termination: Termination | None = None


class RunSummary(Record):
    id: str
    key: str | None
    task: str
    termination: Termination | None
    note: str | None
    usage: Totals


class Identity(Record):
    """The system that a token acts for."""

    system: str
    declaration: dict[str, Any]
