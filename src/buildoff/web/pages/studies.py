"""A study's page, and the page that a voter joins it on."""

from fastapi import Response
from starlette.concurrency import run_in_threadpool

from buildoff.studies.participants import COLLECTING, Joining, invited, join
from buildoff.studies.progress import progress_of
from buildoff.studies.records import get_study
from buildoff.validation import validate
from buildoff.web.access import Anyone, Visit
from buildoff.web.forms import see_other
from buildoff.web.pages.boards import board_context
from buildoff.web.templating import page_router, render

router = page_router()
ID_PARAMETERS = ("participant", "PROLIFIC_PID", "workerId")
MAX_FORM_FIELDS = 30
ANSWER = "answer."


@router.get("/studies/{name}")
def study_page(visit: Anyone, name: str) -> Response:
    from buildoff.release.wording import stopping_rule

    with visit.arena.db.read() as tx:
        study, _ = get_study(tx, name)
        progress = progress_of(visit.arena, tx, name, visit.voter)
    context = {"study": study, "progress": progress, "rule": stopping_rule(study.protocol)}
    return render(visit, "studies/study.html", **context, **board_context(visit, name))


@router.get("/studies/{name}/join/{token}")
def join_page(visit: Anyone, name: str, token: str) -> Response:
    """Following the link joins nobody, since mail programs follow links too."""
    with visit.arena.db.read() as tx:
        study, board = get_study(tx, name)
        person = invited(tx, study, token)
    query = visit.request.query_params
    given = next((query[key] for key in ID_PARAMETERS if key in query), "")
    context = {
        "returning": bool(person and person.joined_at),
        "participant": given,
        "over": study.phase(board, visit.arena.clock()) not in COLLECTING,
    }
    return render(visit, "studies/join.html", board=board, protocol=study.protocol, **context)


@router.post("/studies/{name}/join/{token}")
async def join_study(visit: Anyone, name: str, token: str) -> Response:
    visit.spend("joins")
    form = await visit.request.form(max_files=0, max_fields=MAX_FORM_FIELDS)
    answers = {key.removeprefix(ANSWER): form[key] for key in form if key.startswith(ANSWER)}
    sent = {"token": token, "participant": form.get("participant") or None, "answers": answers}
    return await run_in_threadpool(_join, visit, name, validate(Joining, sent, "The form"))


def _join(visit: Visit, name: str, joining: Joining) -> Response:
    join(visit.arena, name, visit.voter, joining)
    with visit.arena.db.read() as tx:
        progress = progress_of(visit.arena, tx, name, visit.voter)
    can_vote = progress.phase == "voting" and not progress.completion_code
    return see_other(f"/vote/{name}" if can_vote else f"/studies/{name}")
