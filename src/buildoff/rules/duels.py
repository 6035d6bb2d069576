"""When a Buildscape duel resolves, who wins it, and when a rating stops being provisional."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from buildoff.validation import Strict

MIN_VOTES = 3
MIN_DUELS = 5
MIN_LOTS = 3
Outcome = Literal["holder", "challenger", "draw"]


class DuelTerms(Strict):
    votes: int = Field(MIN_VOTES, ge=MIN_VOTES, le=1_000)
    min_hours: float = Field(0, ge=0, le=8_760)
    """How long a duel stays open, however soon it has its votes."""
    expiry_hours: float = Field(72, gt=0, le=8_760)
    """How long it then waits for them."""


@dataclass(frozen=True)
class Tally:
    holder: int = 0
    challenger: int = 0
    ties: int = 0

    @property
    def votes(self) -> int:
        return self.holder + self.challenger + self.ties

    @property
    def outcome(self) -> Outcome:
        if self.holder == self.challenger:
            return "draw"
        return "holder" if self.holder > self.challenger else "challenger"


@dataclass(frozen=True)
class DuelRecord:
    resolved_duels: int
    lots_entered: int


def is_provisional(record: DuelRecord) -> bool:
    return record.resolved_duels < MIN_DUELS or record.lots_entered < MIN_LOTS
