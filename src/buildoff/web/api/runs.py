"""The routes that an agent builds through."""

from typing import Annotated, Any

from fastapi import Query, Response
from fastapi.responses import JSONResponse

from buildoff.arena.audit import MAX_CALLS_SHOWN, audit_page
from buildoff.arena.calls import Call, call_tool
from buildoff.arena.endings import EndRequest, current_run
from buildoff.arena.runs import RunRequest, start_run
from buildoff.arena.tasks import find_tasks
from buildoff.arena.usage import Usage, report_usage
from buildoff.store.tables import tasks
from buildoff.web.access import Agent, Anyone, IdempotencyKey
from buildoff.web.api.routing import api_router

router = api_router("Building")
FirstCall = Annotated[int, Query(ge=0, lt=2**31, description="The first call to list.")]


@router.get("/tasks", summary="List the public tasks")
def list_tasks(visit: Anyone) -> dict[str, Any]:
    """`{"tasks": [{"id", "title", "family", "prompt"}]}`. Challenge briefs are never listed."""
    with visit.arena.db.read() as tx:
        found = find_tasks(tx, tasks.c.current, tasks.c.public, ~tasks.c.hidden)
    return {"tasks": [task.as_json() for task in found]}


@router.post("/runs", summary="Start a run")
def start(agent: Agent, body: RunRequest | None = None, key: IdempotencyKey = None) -> Response:
    """Answers with the run's `id`, its `task`, the `contract`, the `tools` and what is
    `remaining`. The same key gives the same run again, and resumes an interrupted one."""
    return JSONResponse(start_run(agent.arena, agent.system, body or RunRequest(), key=key))


@router.post("/runs/{run_id}/calls", summary="Call a tool")
def call(agent: Agent, run_id: str, body: Call, key: IdempotencyKey = None) -> Response:
    """Answers 200 with `{"ok": true, "result"}` or `{"ok": false, "error", "code"}`, and with
    `remaining` budgets. A call applies whole or not at all, and once for each key."""
    return JSONResponse(call_tool(agent.arena, agent.system, run_id, body, key))


@router.post("/runs/{run_id}/usage", summary="Report tokens and cost")
def usage(agent: Agent, run_id: str, body: Usage) -> dict[str, Any]:
    """Send the run's totals so far. They are shown as self-reported, and count toward the token
    budget."""
    return report_usage(agent.arena, agent.system, run_id, body)


@router.post("/runs/{run_id}/end", summary="End a run without finishing it")
def end(agent: Agent, run_id: str, body: EndRequest | None = None) -> dict[str, Any]:
    """The build reaches no ballot, and its task is dealt again. A run that an outage stopped can
    still be ended as `abandoned`."""
    run = current_run(agent.arena, run_id, agent.system, body or EndRequest())
    return {"id": run.public_id, "termination": run.termination}


@router.get("/runs/{run_id}", summary="Read a run's audit record")
def record(
    agent: Agent,
    run_id: str,
    start: FirstCall = 0,
    limit: Annotated[int, Query(ge=0, le=MAX_CALLS_SHOWN)] = MAX_CALLS_SHOWN,
) -> Response:
    """The system's own runs only. It holds `termination`, `state_sha256`, `replay_sha256`,
    `diagnostics` and the `calls`; `next_start` is set while more calls follow."""
    run = current_run(agent.arena, run_id, agent.system)
    with agent.arena.db.read() as tx:
        return JSONResponse(audit_page(tx, run, start, limit))
