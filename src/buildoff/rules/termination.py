"""How a run can end, and what each ending means for the completion rate."""

from collections.abc import Mapping
from typing import Literal

Reason = Literal["abandoned", "stalled", "over_budget", "provider_error", "interrupted"]
"""The endings that an agent or a harness may declare."""
Termination = Literal["finished", "timed_out"] | Reason

NOT_THE_SYSTEMS_FAULT = ("provider_error", "interrupted")
"""A run that ended so can be resumed, and is reported apart from the system's own failures."""


def is_settled(termination: str | None) -> bool:
    """Finished, or failed by the system's own doing. Either is a result."""
    return termination is not None and termination not in NOT_THE_SYSTEMS_FAULT


def completion_rate(terminations: Mapping[str, int]) -> float | None:
    own = sum(count for how, count in terminations.items() if how not in NOT_THE_SYSTEMS_FAULT)
    return terminations.get("finished", 0) / own if own else None
