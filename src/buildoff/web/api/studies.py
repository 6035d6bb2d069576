"""Joining a study, and a voter's progress in it."""

from buildoff.studies.participants import Joining, join
from buildoff.studies.progress import Progress, progress_of
from buildoff.web.access import Anyone
from buildoff.web.api.routing import api_router

router = api_router("Studies")


@router.post("/studies/{name}/voters", summary="Join a study")
def join_study(visit: Anyone, name: str, body: Joining) -> Progress:
    """Sets the voter's cookie. Ballots then come from the board of the same name."""
    visit.spend("joins")
    join(visit.arena, name, visit.voter, body)
    return progress(visit, name)


@router.get("/studies/{name}", summary="Read a study's phase, and your progress in it")
def progress(visit: Anyone, name: str) -> Progress:
    """`completion_code` is set once no more votes are wanted from this voter."""
    with visit.arena.db.read() as tx:
        return progress_of(visit.arena, tx, name, visit.voter)
