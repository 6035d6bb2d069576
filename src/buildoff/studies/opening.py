"""Opening the vote before every slot is used."""

from sqlalchemy import Connection

from buildoff.arena.boards import mark_changed
from buildoff.arena.core import Arena
from buildoff.errors import BadInput
from buildoff.rules.publication import artifact_checks, unmet_gates
from buildoff.studies.collecting import read_collection
from buildoff.studies.records import get_study, update_study
from buildoff.studies.slots import require_no_running, stopped_runs


def open_voting(arena: Arena, tx: Connection, name: str, *, force: bool = False) -> int:
    """Gives up the slots that are still empty, for good, and says how many those were."""
    study, board = get_study(tx, name, locked=True)
    if (phase := study.phase(board, arena.clock())) != "building":
        raise BadInput(f'"{name}" takes no more runs already: it is {phase}.')
    require_no_running(tx, study)
    collection = read_collection(tx, study, board, arena.clock())
    if not force and (lost := unmet_gates(artifact_checks(collection))):
        raise BadInput(
            f"With only the artifacts so far, no votes could meet these gates: {', '.join(lost)}. "
            f"`buildoff tasks coverage {name}` shows who is short. Fill more slots, or give "
            "--force to collect for a release that will be inconclusive."
        )
    update_study(tx, study, runs_closed_at=arena.clock())
    mark_changed(tx, board.id)
    return study.protocol.slots - len(collection.runs) + len(stopped_runs(tx, study))
