"""The client. Every request that changes something carries a key, so a retry applies once."""

import secrets
from collections.abc import Iterator
from typing import Any, Self, Unpack
from urllib.parse import quote

from buildoff.client.records import Answer, Briefing, Identity, Offer, RunSummary, Task, Totals
from buildoff.client.transport import Transport
from buildoff.rules.termination import Reason, Termination


class Client:
    """Acts for the system that `token` belongs to. Threads may share one.

    A refusal raises `BadInput`, with the arena's `code` and `status`. An arena that stays
    silent through the retries raises `Unreachable`.
    """

    def __init__(self, url: str, token: str, *, retries: int = 6, timeout: float = 120) -> None:
        self.transport = Transport(url, token, retries=retries, timeout=timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.transport.close()

    def identity(self) -> Identity:
        return Identity(**self.transport.request("GET", "/system"))

    def acting_as(self, declaration: dict[str, Any], *, create: bool = True) -> "Client | None":
        """A client for the version of this system that has exactly this declaration."""
        old, body = self.transport, {"declaration": declaration, "create": create}
        token = old.request("POST", "/system/versions", json=body)["token"]
        return Client(old.url, token, retries=old.retries, timeout=old.timeout) if token else None

    def tasks(self) -> list[Task]:
        """The public tasks."""
        return [Task(**task) for task in self.transport.request("GET", "/tasks")["tasks"]]

    def offer(self, board: str | None = None) -> Offer:
        """By default, of the board of the system's track."""
        return Offer(**self.transport.request("GET", "/offer", params=_given(board=board)))

    def start(
        self,
        task: str | None = None,
        *,
        lot: str | None = None,
        board: str | None = None,
        seed: int | None = None,
        key: str | None = None,
    ) -> Briefing:
        """Without a task, one is dealt. A `key` of your own finds or resumes the run later."""
        body = _given(task=task, lot=lot, board=board, seed=seed)
        return Briefing(**self.transport.request("POST", "/runs", json=body, key=key or _new_key()))

    def call(
        self,
        run: str,
        tool: str,
        arguments: Any = None,
        *,
        turn: int | None = None,
        key: str | None = None,
    ) -> Answer:
        body = _given(tool=tool, arguments=arguments, turn=turn)
        return Answer(**self._post(run, "calls", body, key or _new_key()))

    def hand_in(self, run: str, game: bytes) -> dict[str, Any]:
        """Finishes a game's run with a zip archive, or with one HTML page."""
        return dict(self.transport.request("POST", f"{_path(run)}/game", content=game))

    def report_usage(self, run: str, **totals: Unpack[Totals]) -> None:
        self._post(run, "usage", totals)

    def heartbeat(self, run: str) -> None:
        """Send one every 20 s, and a crash counts as an interruption, which can be resumed."""
        self._post(run, "heartbeat", None)

    def end(self, run: str, reason: Reason = "abandoned", note: str | None = None) -> Termination:
        """How the run ended, which is not `reason` if it was already over."""
        ended: Termination = self._post(run, "end", _given(reason=reason, note=note))["termination"]
        return ended

    def add_to_transcript(self, run: str, position: int, entry: dict[str, Any]) -> None:
        self._post(run, "transcript", {"position": position, "entry": entry})

    def transcript(self, run: str) -> list[dict[str, Any]]:
        pages = self._pages(f"{_path(run)}/transcript")
        return [entry for page in pages for entry in page["entries"]]

    def runs(self, board: str | None = None) -> list[RunSummary]:
        """The system's own, oldest first."""
        pages = self._pages("/runs", **_given(board=board))
        return [RunSummary(**run) for page in pages for run in page["runs"]]

    def record(self, run: str) -> dict[str, Any]:
        """The audit record, with every call."""
        first, *rest = self._pages(_path(run))
        calls = [call for page in (first, *rest) for call in page["calls"]]
        return {**first, "calls": calls, "next_start": None}

    def _post(self, run: str, action: str, body: Any, key: str | None = None) -> Any:
        return self.transport.request("POST", f"{_path(run)}/{action}", json=body, key=key)

    def _pages(self, path: str, **query: str) -> Iterator[dict[str, Any]]:
        start = 0
        while start is not None:
            page = self.transport.request("GET", path, params={**query, "start": start})
            yield page
            start = page["next_start"]


def _path(run: str) -> str:
    return f"/runs/{quote(run, safe='')}"


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _new_key() -> str:
    return secrets.token_hex(16)
