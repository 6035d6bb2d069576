"""A game as an import finds it, with whatever is known of how it was made."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from buildoff.errors import BadInput
from buildoff.game.packing import Selection
from buildoff.game.trees import File
from buildoff.validation import Prose, Strict, validate

Status = Literal["pass", "fail", "timeout", "not checked"]
MAX_BRIEF_BYTES = 400_000
UNKNOWN_HARNESS = "unknown (imported)"


class Making(BaseModel):
    """Context for a row of the round page. None of it decides a rank."""

    model_name: str | None = None
    provider: str | None = None
    status: Status = "not checked"
    """The verdict of the harness that made it."""
    duration_s: float | None = None
    cost_usd: float | None = None
    cost_source: str = "imported"
    tokens_in: int | None = None
    tokens_out: int | None = None
    code_files: int | None = None
    code_lines: int | None = None
    has_screenshots: bool = False
    """Of its own, which a build check then leaves in place."""


@dataclass(frozen=True)
class Submission:
    task: str
    model: str
    source: str
    brief: str | None
    selection: Selection
    harness: str = UNKNOWN_HARNESS
    making: Making = field(default_factory=Making)
    screenshots: tuple[File, ...] = ()

    @property
    def is_run(self) -> bool:
        return self.harness != UNKNOWN_HARNESS


class _Brief(Strict):
    brief: Prose


def checked_brief(text: str, where: object) -> str | None:
    """None for an empty one."""
    if not text.strip():
        return None
    return validate(_Brief, {"brief": "\n".join(text.splitlines())}, where).brief


def read_brief(file: File | None) -> str | None:
    if file is None:
        return None
    if file.size > MAX_BRIEF_BYTES:
        raise BadInput(f"{file.path}: a brief may have 100,000 characters at most.")
    try:
        return checked_brief(file.read().decode("utf-8-sig"), file.path)
    except UnicodeDecodeError:
        raise BadInput(f"{file.path} is not UTF-8 text. Save it as UTF-8.") from None
