"""Where a study stands. Nothing here says which system is ahead, at a look or between looks."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from buildoff.arena.core import Arena
from buildoff.arena.endings import end_overdue_runs
from buildoff.release import wording
from buildoff.release.remarks import Remarks, count_remarks
from buildoff.rules.claims import Course
from buildoff.rules.publication import check
from buildoff.rules.stopping import COUNTED, fates
from buildoff.studies.collecting import game_facts, settle
from buildoff.studies.participants import Participant, find_participants
from buildoff.studies.records import Phase, Study
from buildoff.studies.remedies import Standpoint, remedy
from buildoff.studies.slots import stopped_runs

SEALED_GATE = "It depends on the ratings, so it is judged only at a look."


@dataclass(frozen=True)
class Status:
    study: str
    version: int
    protocol_sha256: str
    phase: Phase
    next_step: str
    stopping: dict[str, Any]
    runs: dict[str, int]
    voters: dict[str, int]
    votes: dict[str, int]
    gates: list[dict[str, Any]]
    """Each check, with a `remedy` unless it is met. `met` is None while it is sealed."""
    remarks: Remarks


def study_status(arena: Arena, name: str) -> Status:
    end_overdue_runs(arena)
    study, board, course = settle(arena, name)
    with arena.db.read() as tx:
        people, resumable = find_participants(tx, board.id), len(stopped_runs(tx, study))
        facts = game_facts(tx, board)
    look, phase = course.current, study.phase(board, arena.clock())
    runs = _runs(course, resumable if phase == "building" else 0)
    open_slots = runs["running"] + runs["resumable"] + runs["not_started"] * (phase == "building")
    at = Standpoint(look, phase, open_slots)
    checks = look.checks if course.stopped else look.blind_checks
    gates = [{**asdict(one), "remedy": remedy(one, at)} for one in checks]
    if not course.stopped:
        sealed = asdict(check(study.protocol, "reversals", None))
        gates.append({**sealed, "met": None, "remedy": SEALED_GATE})
    votes = dict(Counter(fates(look.collection, look.cut)).most_common())
    stopping = _stopping(study, course, votes.get(COUNTED, 0))
    return Status(
        study=name,
        version=study.version,
        protocol_sha256=study.sha256,
        phase=phase,
        next_step=_next_step(study, name, at, stopping, people),
        stopping=stopping,
        runs=runs,
        voters=_voters(study, people),
        votes=votes,
        gates=gates,
        remarks=count_remarks((run, facts.get(run.id, {})) for run in look.collection.runs),
    )


def _runs(course: Course, resumable: int) -> dict[str, int]:
    collection = course.current.collection
    slots, made = collection.protocol.slots, len(collection.usable_runs)
    running = sum(run.termination is None for run in collection.runs)
    return {
        "slots": slots,
        "artifacts": made,
        "running": running,
        "resumable": resumable,
        "failed": len(collection.runs) - made - running - resumable,
        "not_started": slots - len(collection.runs),
    }


def _voters(study: Study, people: list[Participant]) -> dict[str, int]:
    rules = study.protocol.voters
    excluded = sum(one.why_excluded(rules) is not None for one in people)
    return {
        "invited": len(people),
        "joined": sum(one.joined_at is not None for one in people),
        "finished": sum(one.is_done(rules) for one in people) - excluded,
        "excluded": excluded,
    }


def _stopping(study: Study, course: Course, counted: int) -> dict[str, Any]:
    waiting = () if course.stopped else study.protocol.stopping.sizes[len(course.passed) :]
    return {
        "rule": wording.stopping_rule(study.protocol),
        "met": course.stopped,
        "counted": counted,
        "looks_taken": len(course.passed) + course.stopped,
        "next_look": next(iter(waiting), None),
    }


def _next_step(
    study: Study, name: str, at: Standpoint, stopping: dict[str, Any], people: list[Participant]
) -> str:
    rules, window = study.protocol.voters, study.protocol.window
    if at.phase == "voting" and stopping["next_look"]:
        needed = stopping["next_look"] - stopping["counted"]
        room = sum(rules.cap - one.answered for one in people if not one.is_done(rules))
        more = -((room - needed) // rules.cap)
        short = f" Voters to add for that: at least {more:,}." if more > 0 else ""
        last = stopping["next_look"] == study.protocol.planned_votes
        until = "the study stops" if last else "the next look"
        return f"Counted votes to go until {until}: {needed:,}.{short}"
    return {
        "building": f"Slots to go before voting opens: {at.open_slots:,}. "
        f"`buildoff studies open {name}` gives them up.",
        "waiting": f"Voting opens at {wording.moment(window.opens)}.",
        "voting": f"Voting goes on until {wording.moment(window.closes)}.",
        "stopped": f"The stopping rule is met: `buildoff studies release {name} -o DIR`.",
        "released": f"It is released, with the digest {study.digest}.",
        "replaced": "A later version has replaced it.",
    }[at.phase]
