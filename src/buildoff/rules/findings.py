"""Everything that a stopped study found, as one record of plain data."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import polars as pl

from buildoff.rating import Analysis
from buildoff.rating.analysis.records import Claim, SystemRating
from buildoff.rules.claims import Course, Look, claimed_only, rate_at
from buildoff.rules.collection import Collection
from buildoff.rules.effects import ComponentEffect, component_effects
from buildoff.rules.publication import Check, unmet_gates
from buildoff.rules.stopping import fates
from buildoff.rules.vote_tables import stratum_column


@dataclass(frozen=True)
class LookTaken:
    position: int
    counted: int
    level: float
    claims: int
    by_date: bool


@dataclass(frozen=True)
class Completion:
    """How a system's slots ended. `identical` counts artifacts that repeat another of its own."""

    system: str
    slots: int
    artifacts: int
    failures: dict[str, int]
    resumed: int
    identical: int
    rating_with_losses: float | None
    place_with_losses: int | None


@dataclass(frozen=True)
class StratumView:
    """One group of voters alone. It describes them, and claims no order."""

    stratum: str
    answer: str
    voters: int
    votes: int
    ratings: tuple[SystemRating, ...]


@dataclass(frozen=True)
class VoterOutcome:
    voter: str
    ballots: int
    checks_passed: int
    checks_failed: int
    reached_cap: bool
    excluded: str | None


@dataclass(frozen=True)
class Findings:
    """`withheld` orders pass the joint intervals, but not a gate or not every sensitivity view."""

    conclusive: bool
    unmet_gates: list[str]
    checks: list[Check]
    claims: list[Claim]
    withheld: list[Claim]
    looks: list[LookTaken]
    votes: dict[str, int]
    voters: list[VoterOutcome]
    completion: list[Completion]
    strata: list[StratumView]
    effects: list[ComponentEffect]
    effects_with_losses: list[ComponentEffect]
    analysis: Analysis


def findings_of(course: Course) -> Findings:
    look = course.current
    collection, unmet = look.collection, unmet_gates(look.checks)
    confirmed = [Claim(d.system, d.opponent) for d in look.analysis.differences if d.confirmed]
    return Findings(
        conclusive=not unmet,
        unmet_gates=unmet,
        checks=look.checks,
        claims=look.claims,
        withheld=[claim for claim in confirmed if claim not in look.claims],
        looks=[_taken(one) for one in (*course.passed, look)],
        votes=dict(Counter(fates(collection, look.cut)).most_common()),
        voters=_voters(look),
        completion=_completion(look),
        strata=_strata(look),
        effects=_effects(look, look.table),
        effects_with_losses=_effects(look, look.failures_as_losses),
        analysis=claimed_only(look.analysis, look.claims),
    )


def _taken(look: Look) -> LookTaken:
    cut = look.cut
    return LookTaken(
        cut.position, look.rated.tally.counted, cut.level, len(look.claims), cut.by_date
    )


def _effects(look: Look, table: pl.DataFrame | None) -> list[ComponentEffect]:
    protocol = look.collection.protocol
    if table is None or not protocol.factors:
        return []
    return component_effects(protocol.pool, table, protocol.intervals, look.cut.level)


def _voters(look: Look) -> list[VoterOutcome]:
    collection = look.collection
    kinds = Counter((v.voter, bool(v.instructed), v.fails_check) for v in collection.votes)
    return [
        VoterOutcome(
            voter.id,
            ballots=kinds[voter.id, False, False],
            checks_passed=kinds[voter.id, True, False],
            checks_failed=kinds[voter.id, True, True],
            reached_cap=kinds[voter.id, False, False] >= collection.protocol.voters.cap,
            excluded=look.cut.excluded.get(voter.id),
        )
        for voter in collection.voters
    ]


def _completion(look: Look) -> list[Completion]:
    protocol, rated = look.collection.protocol, look.rated
    if look.failures_as_losses is not None:
        rated = rate_at(look.failures_as_losses, protocol.intervals, look.cut.level)
    rows = enumerate(rated.table.select("system", "rating").iter_rows(), 1)
    with_losses = {system: (rating, place) for place, (system, rating) in rows}
    return [
        _slots_of(look.collection, system, *with_losses.get(system, (None, None)))
        for system in protocol.systems
    ]


def _slots_of(
    collection: Collection, system: str, rating: float | None, place: int | None
) -> Completion:
    slots = len(collection.protocol.tasks) * collection.protocol.runs
    own = [run for run in collection.runs if run.system == system]
    made = [(run.task, run.artifact_sha256) for run in own if run.artifact_sha256]
    failures = Counter(
        "not entered" if run.termination == "finished" else run.termination or "unfinished"
        for run in own
        if not run.artifact_sha256
    ) + Counter({"not started": slots - len(own)})
    resumed, identical = sum(run.resumed for run in own), len(made) - len(set(made))
    return Completion(system, slots, len(made), dict(failures), resumed, identical, rating, place)


def _strata(look: Look) -> list[StratumView]:
    protocol, views = look.collection.protocol, []
    for stratum in protocol.voters.strata:
        for answer in stratum.answers:
            part = look.table.filter(pl.col(stratum_column(stratum.id)) == answer)
            rated = rate_at(part, protocol.intervals, look.cut.level)
            unranked: dict[str, Any] = {
                "rank_low": 1,
                "rank_high": len(rated.table),
                "rank_group": 1,
            }
            rows = tuple(SystemRating(**row | unranked) for row in rated.table.to_dicts())
            tally = rated.tally
            views.append(StratumView(stratum.id, answer, tally.voters or 0, tally.counted, rows))
    return views
