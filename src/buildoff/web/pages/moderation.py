"""Reporting something, and the moderators' pages."""

from typing import Annotated, Literal

from fastapi import Form, Query, Response

from buildoff.arena.entries import get_artifact
from buildoff.arena.gallery import thumbnail
from buildoff.arena.moderation.actions import act, undo
from buildoff.arena.moderation.inbox import author_of, waiting_cases
from buildoff.arena.moderation.log import find_actions
from buildoff.arena.moderation.reports import Reason, Reasoned, Report, file_report, keep_report
from buildoff.arena.moderation.subjects import Subject, describe, find_content, reported_in
from buildoff.errors import not_found
from buildoff.league.lots import get_lot
from buildoff.league.pictures import pictured
from buildoff.validation import Line
from buildoff.web.access import Anyone, Moderator
from buildoff.web.forms import RowId, see_other
from buildoff.web.pages.gallery import PageNumber
from buildoff.web.templating import page_router, render

router = page_router()
PAGE_SIZE = 50
Asked = Annotated[str, Query(max_length=200)]


@router.get("/report")
def report_form(
    visit: Anyone, brief: Asked = "", artifact: Asked = "", ballot: Asked = ""
) -> Response:
    given = {"brief": brief, "artifact": artifact, "ballot": ballot}
    about = {name: value for name, value in given.items() if value}
    return render(visit, "moderation/report.html", about=about, picture=None)


@router.post("/report")
def send_report(visit: Anyone, report: Annotated[Report, Form()]) -> Response:
    visit.spend("reports")
    file_report(visit.arena, visit.voter, report)
    return render(visit, "moderation/reported.html")


@router.get("/lots/{lot_id}/pictures/{name}/report")
def picture_report_form(visit: Anyone, lot_id: str, name: str) -> Response:
    """A duel's builds are on the map, but have no id or page to be reported by."""
    with visit.arena.db.read() as tx:
        pictured(visit.arena, tx, get_lot(tx, lot_id), name)
    picture = f"/api/v1/lots/{lot_id}/pictures/{name}.webp"
    return render(visit, "moderation/report.html", about={}, picture=picture)


@router.post("/lots/{lot_id}/pictures/{name}/report")
def send_picture_report(
    visit: Anyone, lot_id: str, name: str, report: Annotated[Reasoned, Form()]
) -> Response:
    visit.spend("reports")
    with visit.arena.db.write() as tx:
        lot = get_lot(tx, lot_id)
        artifact_id = pictured(visit.arena, tx, lot, name)
        keep_report(visit.arena, tx, visit.voter, report.reason, lot.task_id, artifact_id)
    return render(visit, "moderation/reported.html")


@router.get("/moderation")
def inbox(visit: Moderator, page: PageNumber = 1) -> Response:
    with visit.arena.db.read() as tx:
        cases = waiting_cases(tx, limit=PAGE_SIZE, offset=(page - 1) * PAGE_SIZE)
    return render(visit, "moderation/inbox.html", cases=cases, page=page, page_size=PAGE_SIZE)


@router.get("/moderation/reports/{report_id}/picture.png")
def reported_picture(visit: Moderator, report_id: RowId) -> Response:
    with visit.arena.db.read() as tx:
        subject = reported_in(tx, report_id)
        artifact = get_artifact(tx, subject.id) if subject.kind == "artifact" else None
    if artifact is None or artifact.kind != "voxel":
        raise not_found("That report is not about a build.")
    return Response(thumbnail(visit.arena, artifact), media_type="image/png")


@router.get("/moderation/votes")
def votes_page(visit: Moderator) -> Response:
    from buildoff.arena.moderation.scrutiny import flag_voters, reckon_votes

    context = {"boards": reckon_votes(visit.arena), "voters": flag_voters(visit.arena)}
    return render(visit, "moderation/votes.html", **context)


@router.get("/moderation/log")
def audit_log(visit: Moderator, page: PageNumber = 1) -> Response:
    with visit.arena.db.read() as tx:
        found = find_actions(tx, limit=PAGE_SIZE, offset=(page - 1) * PAGE_SIZE)
        rows = [(action, describe(tx, Subject.parse(action.subject))) for action in found]
    return render(visit, "moderation/log.html", rows=rows, page=page, page_size=PAGE_SIZE)


@router.post("/moderation/actions")
def take_action(
    visit: Moderator,
    verb: Annotated[Literal["hide", "dismiss", "suspend", "exclude"], Form()],
    target: Annotated[Line, Form()],
    reason: Annotated[Reason, Form()],
) -> Response:
    act(visit.arena, visit.account, verb, target, reason)
    return see_other("/moderation/log")


@router.post("/moderation/actions/{action_id}/undo")
def undo_action(visit: Moderator, action_id: RowId, reason: Annotated[Reason, Form()]) -> Response:
    undo(visit.arena, visit.account, action_id, reason)
    return see_other("/moderation/log")


@router.post("/moderation/author")
def show_author(visit: Moderator, target: Annotated[Line, Form()]) -> Response:
    with visit.arena.db.write() as tx:
        subject = find_content(tx, target)
        author, about = author_of(visit.arena, tx, subject, visit.voter), describe(tx, subject)
    return render(visit, "moderation/author.html", author=author, about=about)
