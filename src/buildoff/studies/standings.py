"""What the public may know of a study: nothing of the votes until its release, and then all."""

from dataclasses import asdict
from functools import lru_cache

from pydantic import TypeAdapter
from sqlalchemy import Connection

from buildoff.arena.boards import Board
from buildoff.arena.standings import Standing, Standings
from buildoff.release import wording
from buildoff.rules.findings import Findings
from buildoff.rules.termination import completion_rate
from buildoff.studies.records import Study, stored

SEALED = "This is a study. Its ratings, names and artifacts stay hidden until it is released."
FINDINGS = TypeAdapter(Findings)
_parse_findings = lru_cache(maxsize=16)(FINDINGS.validate_json)


def released_findings(tx: Connection, study: Study) -> Findings | None:
    return None if study.released_at is None else _parse_findings(stored(tx, study.id, "findings"))


def study_standings(tx: Connection, study: Study, board: Board) -> Standings:
    protocol, findings = study.protocol, released_findings(tx, study)
    standings = Standings(
        board=board.name,
        track=board.track,
        contract_sha256=board.contract.sha256,
        families=sorted({task.family for task in protocol.tasks if findings or not task.held_out}),
        tasks=len(protocol.tasks),
        votes_cast=board.votes,
        notice=SEALED,
    )
    if findings is None:
        return standings
    analysis, rows = findings.analysis, []
    completion = {row.system: row for row in findings.completion}
    for row in analysis.ratings:
        own = completion[row.system]
        ended = {"finished": own.artifacts, **own.failures}
        shown = {key: value for key, value in asdict(row).items() if key in Standing.model_fields}
        rows.append(Standing(**shown, terminations=ended, completion_rate=completion_rate(ended)))
    released = {
        "official": findings.conclusive,
        "notice": wording.verdict(findings, len(protocol.pool)),
        "level": analysis.options.level,
        "scope": analysis.scope,
        "notes": [analysis.scope_sentence, *analysis.notes],
        "votes_counted": analysis.tally.counted,
        "ratings": rows,
    }
    return standings.model_copy(update=released)
