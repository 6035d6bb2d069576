"""What anybody may know of a study, and what a voter may know of their own part in it."""

from dataclasses import dataclass

from sqlalchemy import Connection

from buildoff.arena.core import Arena
from buildoff.arena.voters import Voter
from buildoff.rules.protocol import Stratum
from buildoff.studies.participants import COLLECTING, participant_for
from buildoff.studies.records import Phase, get_study


@dataclass(frozen=True)
class Progress:
    study: str
    version: int
    phase: Phase
    protocol_sha256: str
    digest: str | None
    strata: tuple[Stratum, ...]
    joined: bool
    ballots_answered: int
    ballots_wanted: int
    """The attention checks are among both."""
    completion_code: str | None


def progress_of(arena: Arena, tx: Connection, name: str, voter: Voter) -> Progress:
    study, board = get_study(tx, name)
    rules, phase = study.protocol.voters, study.phase(board, arena.clock())
    own = participant_for(tx, board.id, voter.hash)
    done = own and (own.is_done(rules) or phase not in COLLECTING)
    return Progress(
        study=name,
        version=study.version,
        phase=phase,
        protocol_sha256=study.sha256,
        digest=study.digest,
        strata=rules.strata,
        joined=own is not None,
        ballots_answered=own.answered + own.checks_answered if own else 0,
        ballots_wanted=rules.cap + rules.checks,
        completion_code=own.completion_code(rules) if own and done else None,
    )
