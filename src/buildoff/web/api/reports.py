"""Reporting a brief, build or game to the moderators."""

from buildoff.arena.moderation.reports import Report, file_report
from buildoff.web.access import Anyone
from buildoff.web.api.routing import api_router

router = api_router("Voting")


@router.post("/reports", summary="Report a brief, build or game")
def report(visit: Anyone, body: Report) -> dict[str, bool]:
    """`{"reported": true}`. It says nothing about what was reported."""
    visit.spend("reports")
    file_report(visit.arena, visit.voter, body)
    return {"reported": True}
