"""What a plan would cost, before any of it is run."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from buildoff.harness.planning import Entrant, Slot, Stage
from buildoff.harness.prices import Tariff, tariff_for
from buildoff.rules.termination import is_settled

ASSUMED_TURNS = 20
ASSUMED_OUTPUT_TOKENS = 1_500
ASSUMED_RESULT_TOKENS = 200
ASSUMED_BRIEF_TOKENS = 600
BYTES_A_TOKEN = 4


@dataclass(frozen=True)
class Estimate:
    system: str
    model: str
    runs: int
    done: int
    cost_usd: float | None
    """For the runs that are left."""
    basis: str


def estimate(stage: Stage, slots: Sequence[Slot], entrant: Entrant) -> Estimate:
    own = [slot for slot in slots if slot.entrant is entrant]
    done = sum(slot.is_done for slot in own)
    each, basis = _cost_of_a_run(stage, entrant)
    cost = None if each is None else each * (len(own) - done)
    return Estimate(entrant.label, entrant.spec.model, len(own), done, cost, basis)


def _cost_of_a_run(stage: Stage, entrant: Entrant) -> tuple[float | None, str]:
    made = entrant.host.runs(stage.offer.board) if entrant.host else []
    priced = [r for r in made if is_settled(r.termination) and "cost_usd" in r.usage]
    if priced:
        return fmean(run.usage["cost_usd"] for run in priced), f"its runs so far ({len(priced)})"
    if tariff := tariff_for(entrant.spec):
        return _assumed(stage, entrant, tariff)
    return None, "its price is unknown; give --price"


def _assumed(stage: Stage, entrant: Entrant, tariff: Tariff) -> tuple[float, str]:
    """Each turn sends the whole conversation again, and none of it is taken to be cached."""
    spec = entrant.spec
    turns = min(ASSUMED_TURNS, spec.turns_per_run)
    said = min(ASSUMED_OUTPUT_TOKENS, spec.max_tokens)
    fixed = json.dumps([spec.offered(stage.craft), spec.prompt or stage.craft.instructions])
    first = len(fixed) // BYTES_A_TOKEN + ASSUMED_BRIEF_TOKENS
    inputs = (first + turn * (said + ASSUMED_RESULT_TOKENS) for turn in range(turns))
    cost = sum(tariff.cost_of({"input_tokens": n, "output_tokens": said}) for n in inputs)
    return cost, f"a guess: {turns} turns of {said:,} output tokens, uncached"
