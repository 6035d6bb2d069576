"""What a run cost, as its agent or the built-in harness reports it."""

from typing import Any, Literal

from pydantic import Field
from sqlalchemy import update

from buildoff.arena.boards import get_board
from buildoff.arena.core import Arena
from buildoff.arena.runs import budgets_of, get_run
from buildoff.arena.systems import System
from buildoff.errors import BadInput
from buildoff.store.tables import runs
from buildoff.validation import Line, Strict

Source = Literal["self-reported", "built-in harness"]


class Usage(Strict):
    """Totals for the run so far, so that sending a report twice is harmless."""

    replies: int | None = Field(None, ge=0, lt=2**31, description="From the model.")
    input_tokens: int | None = Field(None, ge=0, lt=2**48, description="Cached ones included.")
    cached_tokens: int | None = Field(None, ge=0, lt=2**48)
    output_tokens: int | None = Field(None, ge=0, lt=2**48)
    cost_usd: float | None = Field(None, ge=0, lt=1e9, description="Leave it out if unknown.")
    unconfirmed_usd: float | None = Field(
        None, ge=0, lt=1e9, description="The most that unanswered requests may have cost besides."
    )
    served_models: list[Line] | None = Field(None, max_length=20)


def report_usage(
    arena: Arena, system: System, run_id: str, usage: Usage, source: Source = "self-reported"
) -> dict[str, Any]:
    """Also accepted after the run has ended, when the last call's cost is known."""
    reported = usage.model_dump(exclude_none=True)
    with arena.db.write() as tx:
        board = get_board(tx, get_run(tx, run_id, system).board_id, locked=True)
        earlier = get_run(tx, run_id).usage
        for name in ("input_tokens", "cached_tokens", "output_tokens", "cost_usd"):
            if name in reported and reported[name] < earlier.get(name, 0):
                raise BadInput(
                    f"{name} was already {earlier[name]}. Report the run's total so far."
                )
        totals = {**earlier, **reported, "source": source}
        tx.execute(update(runs).where(runs.c.public_id == run_id).values(usage=totals))
        remaining = get_run(tx, run_id).remaining(budgets_of(board), arena.clock())
        return {"usage": totals, "remaining": remaining}
