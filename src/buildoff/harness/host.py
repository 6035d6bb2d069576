"""The arena's side of a run. `LocalHost` and `buildoff.client.Client` both meet it."""

from typing import Any, Protocol, Unpack

from buildoff.client import Answer, Briefing, RunSummary, Totals
from buildoff.rules.termination import Reason, Termination


class Host(Protocol):
    """Acts for one system. Its methods block, and several threads call them at once."""

    def runs(self, board: str) -> list[RunSummary]: ...

    def start(self, task: str | None, *, board: str, seed: int, key: str) -> Briefing:
        """The same `key` gives the same run, and resumes it if it was interrupted."""

    def call(self, run: str, tool: str, arguments: Any, *, turn: int, key: str) -> Answer: ...

    def hand_in(self, run: str, game: bytes) -> dict[str, Any]: ...

    def report_usage(self, run: str, **totals: Unpack[Totals]) -> None: ...

    def heartbeat(self, run: str) -> None: ...

    def add_to_transcript(self, run: str, position: int, entry: dict[str, Any]) -> None: ...

    def transcript(self, run: str) -> list[dict[str, Any]]: ...

    def end(self, run: str, reason: Reason, note: str | None) -> Termination:
        """How the run ended, which is not `reason` if it was already over."""
