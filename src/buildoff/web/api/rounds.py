"""Rounds, which name every game's maker."""

from collections.abc import Collection
from typing import Any

from buildoff.arena.naming import makers_known_to, name_artifacts
from buildoff.rounds.boards import get_round, list_rounds
from buildoff.rounds.report import Round, round_report
from buildoff.web.access import Anyone, Visit
from buildoff.web.api.routing import api_router

router = api_router("Games")


def note_names_shown(visit: Visit, artifact_ids: Collection[int]) -> None:
    """Those games are then dealt to this voter last, and their votes on them are flagged."""
    with visit.arena.db.read() as tx:
        new = set(artifact_ids) - makers_known_to(tx, visit.voter, artifact_ids).keys()
    if new:
        visit.spend("reveals")
        with visit.arena.db.write() as tx:
            name_artifacts(visit.arena, tx, visit.voter, new)


@router.get("/rounds", summary="List the published rounds")
def rounds(visit: Anyone) -> dict[str, Any]:
    """`{"rounds": [{"slug", "title", "status"}]}`."""
    with visit.arena.db.read() as tx:
        found = list_rounds(tx)
    return {"rounds": [{"slug": r.name, "title": r.title, "status": r.status} for r in found]}


@router.get("/rounds/{name}", summary="Read a round")
def read_round(visit: Anyone, name: str) -> Round:
    """A row in `results` for each build, and `ratings` once the gate is open. It names the makers,
    so this voter's later votes on these games are flagged."""
    with visit.arena.db.read() as tx:
        board = get_round(tx, name, drafts=False)
    report = round_report(visit.arena, board)
    note_names_shown(visit, report.artifact_ids)
    return report
