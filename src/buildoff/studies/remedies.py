"""The cheapest way to close each gate that is still open."""

import math
from dataclasses import dataclass
from functools import cached_property

from buildoff.rating.report.words import counted
from buildoff.rules.claims import Look
from buildoff.rules.publication import Check, artifact_checks, stratum_sizes
from buildoff.rules.vote_tables import IS_COUNTED
from buildoff.studies.participants import COLLECTING
from buildoff.studies.records import Phase

LOST = "This version cannot close it. Release it as inconclusive, or freeze a new version."


@dataclass(frozen=True)
class Standpoint:
    look: Look
    phase: Phase
    open_slots: int
    """Slots that could still give an artifact."""

    @cached_property
    def short_of_artifacts(self) -> set[str]:
        return {one.id for one in artifact_checks(self.look.collection) if not one.met}

    @property
    def votes(self) -> int:
        return self.look.rated.tally.counted

    @property
    def votes_left(self) -> int:
        return max(self.look.collection.protocol.planned_votes - self.votes, 0)


def remedy(check: Check, at: Standpoint) -> str | None:
    if check.met:
        return None
    if at.phase not in COLLECTING:
        return LOST
    if check.id in at.short_of_artifacts:
        if at.open_slots:
            return f"Finish the runs: {counted(at.open_slots, 'slot')} to go."
        return f"Too few runs gave an artifact. {LOST}"
    if check.id in ("voters", "voter_share", "stratum_voters"):
        return _more_voters(check, at)
    return _more_votes(check, at)


def _more_voters(check: Check, at: Standpoint) -> str:
    protocol = at.look.collection.protocol
    if check.id == "stratum_voters":
        sizes = stratum_sizes(protocol, at.look.table.filter(IS_COUNTED))
        short = {
            key: round(check.limit) - size for key, size in sizes.items() if size < check.limit
        }
        wanted = (f'{n} more who answer "{answer}" to {id_}' for (id_, answer), n in short.items())
        return f"Get votes from {'; '.join(wanted)}."
    if check.id == "voters":
        missing = round(check.limit - (check.value or 0))
        return f"Get a vote from {counted(missing, 'new voter')}."
    if check.value is None:
        return f"Spread the votes over {counted(math.ceil(1 / check.limit), 'voter')} or more."
    return _collect(_to_dilute(check, at), at, " from voters other than the busiest")


def _more_votes(check: Check, at: Standpoint) -> str:
    size = len(at.look.collection.protocol.pool)
    match check.id:
        case "mismatched":
            return LOST
        case "comparisons":
            return _collect((check.limit - (check.value or 0)) * size / 2, at)
        case "task_share" | "side_imbalance" if check.value is not None:
            return _collect(_to_dilute(check, at), at)
        case "side_advantage" if check.value is not None:
            return "Remind voters that sides are random, and bring in new voters."
        case "groups" | "unbounded" if at.votes:
            return "Keep collecting: each system needs a win and a loss, or a tie, with the rest."
    return "Collect votes: the dealer closes this by itself."


def _to_dilute(check: Check, at: Standpoint) -> float:
    """The votes that would bring a share down to its limit, if none of them added to it."""
    return at.votes * ((check.value or 0) / check.limit - 1) if check.limit else 1


def _collect(votes: float, at: Standpoint, source: str = "") -> str:
    needed = max(math.ceil(votes), 1)
    advice = f"Collect about {counted(needed, 'more vote')}{source}."
    if at.look.collection.protocol.stopping.sizes and needed > at.votes_left:
        return f"{advice} The study stops after {at.votes_left:,}, so it may stay unmet."
    return advice
