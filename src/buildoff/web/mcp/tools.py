"""The tools that an MCP client gets: the track's own, and those that manage a run."""

from functools import cache
from typing import Any

from pydantic import Field

from buildoff.arena.audit import audit_record
from buildoff.arena.boards import get_board
from buildoff.arena.calls import Call, call_tool
from buildoff.arena.core import Arena
from buildoff.arena.endings import EndRequest, current_run
from buildoff.arena.listing import offer_of
from buildoff.arena.runs import RunRequest, start_run
from buildoff.arena.systems import System
from buildoff.arena.usage import Usage, report_usage
from buildoff.game.serving import HEIGHT, WIDTH
from buildoff.rounds.uploads import hand_in
from buildoff.rules.briefing import describe_terms
from buildoff.rules.contract import Contract, Track
from buildoff.tools import Arguments, Schema, Tool, listing
from buildoff.validation import Line, validate
from buildoff.voxel.toolsets import tool_set

RUN_HELP = "The id that start_run gave."


class OfRun(Arguments):
    run: Line = Field(description=RUN_HELP)


class StartRun(RunRequest, Arguments):
    idempotency_key: Line | None = Field(None, description="The same key gives the same run.")


class ReportUsage(Usage, OfRun):
    pass


class EndRun(EndRequest, OfRun):
    pass


class ListTasks(Arguments):
    board: Line | None = Field(None, description="By default, the board of your track.")


class HandInGame(OfRun):
    html: str = Field(description="The whole game, as one page.")


class _Envelope(OfRun):
    """Programs may add what HTTP takes beside a call. Models are not told of it."""

    turn: int | None = None
    idempotency_key: Line | None = None


MANAGING = {
    tool.name: tool
    for tool in (
        Tool("start_run", "Start a run, and get its id, its brief, and the terms.", StartRun),
        Tool("list_tasks", "List the tasks that start_run can ask for.", ListTasks),
        Tool("get_run", "Read how a run stands or ended, with its hashes.", OfRun),
        Tool("report_usage", "Report a run's tokens and cost so far, if known.", ReportUsage),
        Tool("end_run", "Give a run up. To hand a build in, call finish instead.", EndRun),
    )
}
HAND_IN = Tool("hand_in_game", "Finish a run on a game round. Not for voxel builds.", HandInGame)
GAME_TERMS = (
    f"This is a game round, so the building tools do not apply. Send {HAND_IN.name} one HTML page. "
    f"It is played in a {WIDTH} by {HEIGHT} frame with no network, and must not name its maker."
)


@cache
def tools_for(track: Track) -> list[Schema]:
    building = tool_set("structured" if track == "structured" else "open").schemas
    for_games = [HAND_IN] if track == "open" else []
    return listing([*MANAGING.values(), *for_games]) + [_with_run(tool) for tool in building]


def _with_run(tool: Schema) -> Schema:
    schema = tool["input_schema"]
    run = {"run": {"type": "string", "description": RUN_HELP}}
    added = {
        "properties": run | schema.get("properties", {}),
        "required": ["run", *schema.get("required", [])],
    }
    return tool | {"input_schema": schema | added}


def answer(arena: Arena, system: System, name: str, given: dict[str, Any]) -> dict[str, Any]:
    """What the matching HTTP route answers."""
    if name in MANAGING:
        return _manage(arena, system, MANAGING[name].parse(given))
    if name == HAND_IN.name:
        game = validate(HandInGame, given, name)
        return vars(hand_in(arena, system, game.run, game.html.encode()))
    arguments = dict(given)
    taken = {field: arguments.pop(field) for field in _Envelope.model_fields if field in given}
    envelope = validate(_Envelope, taken, name[:60])
    # The arguments go on unchecked, so that a bad call reaches the audit record.
    call = validate(Call, {"tool": name, "arguments": arguments, "turn": envelope.turn}, "call")
    return call_tool(arena, system, envelope.run, call, envelope.idempotency_key)


def _manage(arena: Arena, system: System, request: Arguments) -> dict[str, Any]:
    match request:
        case StartRun():
            run = start_run(arena, system, request, key=request.idempotency_key)
            del run["tools"]  # The client has them, and they would fill its model's context.
            contract = Contract(**run["contract"])
            terms = GAME_TERMS if contract.kind == "game" else describe_terms(contract)
            return {**run, "terms": terms}
        case ListTasks():
            with arena.db.read() as tx:
                offer = offer_of(tx, get_board(tx, request.board or system.track))
            return {"tasks": offer["tasks"], "challenges": offer["challenges"]}
        case ReportUsage():
            usage = Usage(**request.model_dump(exclude={"run"}))
            return report_usage(arena, system, request.run, usage)
    assert isinstance(request, OfRun)
    ended = current_run(
        arena, request.run, system, request if isinstance(request, EndRun) else None
    )
    with arena.db.read() as tx:
        record = audit_record(tx, ended, limit=0)
    return {name: value for name, value in record.items() if name not in ("calls", "next_start")}
