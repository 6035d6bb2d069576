"""An arena in this process, reached with its operator's rights."""

from dataclasses import dataclass
from typing import Any, Unpack

from buildoff.arena.boards import get_board
from buildoff.arena.calls import Call, call_tool
from buildoff.arena.core import Arena
from buildoff.arena.endings import EndRequest, current_run
from buildoff.arena.listing import list_runs
from buildoff.arena.runs import RunRequest, get_run, hear_from, start_run
from buildoff.arena.systems import System
from buildoff.arena.transcripts import Addition, add_to_transcript, read_transcript
from buildoff.arena.usage import Usage, report_usage
from buildoff.client import Answer, Briefing, RunSummary, Totals
from buildoff.rounds.uploads import hand_in
from buildoff.rules.termination import Reason, Termination
from buildoff.store.tables import runs
from buildoff.validation import validate


@dataclass(frozen=True)
class LocalHost:
    arena: Arena
    system: System

    def runs(self, board: str) -> list[RunSummary]:
        with self.arena.db.read() as tx:
            own = runs.c.system_id == self.system.id, runs.c.board_id == get_board(tx, board).id
            return [RunSummary(**row) for row in list_runs(tx, *own)]

    def start(self, task: str | None, *, board: str, seed: int, key: str) -> Briefing:
        request = RunRequest(task=task, board=board, seed=seed)
        return Briefing(**start_run(self.arena, self.system, request, key=key, operator=True))

    def call(self, run: str, tool: str, arguments: Any, *, turn: int, key: str) -> Answer:
        call = validate(Call, {"tool": tool, "arguments": arguments, "turn": turn}, "call")
        return Answer(**call_tool(self.arena, self.system, run, call, key))

    def hand_in(self, run: str, game: bytes) -> dict[str, Any]:
        return vars(hand_in(self.arena, self.system, run, game))

    def report_usage(self, run: str, **totals: Unpack[Totals]) -> None:
        usage = validate(Usage, totals, "usage")
        report_usage(self.arena, self.system, run, usage, "built-in harness")

    def heartbeat(self, run: str) -> None:
        hear_from(self.arena, self.system, run)

    def add_to_transcript(self, run: str, position: int, entry: dict[str, Any]) -> None:
        addition = validate(Addition, {"position": position, "entry": entry}, "transcript")
        add_to_transcript(self.arena, self.system, run, addition)

    def transcript(self, run: str) -> list[dict[str, Any]]:
        with self.arena.db.read() as tx:
            return list(read_transcript(tx, get_run(tx, run, self.system))["entries"])

    def end(self, run: str, reason: Reason, note: str | None) -> Termination:
        ended = current_run(self.arena, run, self.system, EndRequest(reason=reason, note=note))
        return ended.termination or reason
