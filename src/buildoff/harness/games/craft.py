"""Making a game in the harness. Its tools run here, and only the result goes to the arena."""

import asyncio
import json
import os
import shutil
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path
from threading import BoundedSemaphore
from typing import Any

from buildoff.client import Answer, Briefing, Offer
from buildoff.client.records import Image
from buildoff.errors import BadInput
from buildoff.game.browser import require_browser, sealed_browser
from buildoff.game.playing import Playthrough, Step, play
from buildoff.game.tools import WITH_SHELL, Playtest, game_tools
from buildoff.harness.acting import ABOUT_THE_CALL
from buildoff.harness.craft import FINISH, ToolCall
from buildoff.harness.games.shell import has_sandbox, run_command
from buildoff.harness.games.workspace import FIRST_PAGE, Workspace
from buildoff.harness.host import Host
from buildoff.hashing import sha256
from buildoff.rules.contract import Budgets
from buildoff.settings import load_settings
from buildoff.tools import Schema, ToolSet

MAX_PLAYTEST_MS = 30_000
MAX_SCREENSHOTS = 3
MAX_READ_CHARACTERS = 60_000
_BROWSERS = BoundedSemaphore(2)

INSTRUCTIONS = """\
You make a browser game by calling tools in a workspace. People will play your game and another \
one for the same brief, for 20 seconds or more each, and say which they would rather keep playing. \
They also score game feel, world design, presentation and completeness.

Players open index.html in a 1280 by 720 frame, with a keyboard and a mouse. The game can reach no \
network, so make its art and sound in code. The import map that index.html starts with offers \
"three", "three/addons/" and "@dimforge/rapier3d-compat". localStorage works; IndexedDB and \
dialogs do not. Players must not learn who made the game, so leave your name out of it.

Playtest as you go, and read the errors. Nobody will answer questions. Call finish when the game \
is complete: only a finished game counts."""


def game_craft(offer: Offer) -> "GameCraft":
    """A round without terms gets what this machine has, and the system's declaration says which."""
    contract, chromium = offer.contract, load_settings().chromium
    shell = contract.tool_set == WITH_SHELL if contract.tool_set else has_sandbox()
    tools = game_tools(shell=shell)
    if contract.tool_schema_sha256 not in (None, tools.sha256):
        raise BadInput(f'"{offer.board}" was made with other tools than this version has.')
    if shell and not has_sandbox():
        raise BadInput(
            f'The contract of "{offer.board}" offers a shell, and bubblewrap does not work here. '
            "Install it, or make another round with `buildoff rounds create NAME --no-shell`."
        )
    for task in offer.tasks:
        if not task.prompt:
            raise BadInput(f'The task "{task.id}" has no brief. Import one with --brief.')
    require_browser(chromium, "The playtest tool")
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    return GameCraft(tools, state / "buildoff" / "workspaces", chromium)


@dataclass(frozen=True)
class GameCraft:
    tool_set: ToolSet
    home: Path
    chromium: str | None = None
    instructions: str = INSTRUCTIONS

    @property
    def tools(self) -> list[Schema]:
        return self.tool_set.schemas

    def brief(self, run: Briefing) -> str:
        self._workspace(run).prepare(run.task.prompt)
        terms = f"Budgets: {_budgets(run).actions} tool calls, and {_budgets(run).seconds} seconds."
        return f"{run.task.prompt}\n\nThe brief is also in TASK.md. {terms}"

    def call(self, host: Host, run: Briefing, call: ToolCall) -> Answer:
        """Each answer is kept, so that a resumed turn does not make its calls twice."""
        journal = self._folder(run) / "calls"
        journal.mkdir(parents=True, exist_ok=True)
        entry = journal / f"{call.key}.json"
        if not entry.exists():
            left = _budgets(run).actions - len(list(journal.glob("*.json")))
            try:
                answer = self._make(run, call, left)
            except BadInput as refusal:
                if refusal.status not in ABOUT_THE_CALL:
                    raise
                answer = Answer(ok=False, error=str(refusal), code=refusal.code)
            answer = answer.model_copy(update={"remaining": {"actions": max(0, left - 1)}})
            entry.with_suffix(".partial").write_text(answer.model_dump_json(), encoding="utf-8")
            entry.with_suffix(".partial").replace(entry)
        return Answer.model_validate_json(entry.read_bytes())

    def finish(self, host: Host, run: Briefing, call: ToolCall) -> Answer:
        self.tool_set.tool(FINISH).parse(call.arguments)
        workspace = self._present_workspace(run)
        if workspace.first_page() == FIRST_PAGE.encode():
            raise BadInput("index.html is still the empty page. Write the game first.")
        receipt = host.hand_in(run.id, workspace.archive())
        shutil.rmtree(self._folder(run), ignore_errors=True)
        return Answer(ok=True, result={"files": receipt["files"]}, termination="finished")

    def _folder(self, run: Briefing) -> Path:
        # The id comes from an arena that may be somebody else's.
        return self.home / (run.id if run.id.isidentifier() else sha256(run.id.encode()))

    def _workspace(self, run: Briefing) -> Workspace:
        return Workspace(self._folder(run) / "workspace")

    def _present_workspace(self, run: Briefing) -> Workspace:
        workspace = self._workspace(run)
        if not workspace.root.exists():
            workspace.prepare(run.task.prompt)
            raise BadInput("The run was resumed without its files. Write them again.")
        return workspace

    def _make(self, run: Briefing, call: ToolCall, actions_left: int) -> Answer:
        budgets = _budgets(run)
        if actions_left <= 0:
            raise BadInput(f"The budget of {budgets.actions} calls is spent. Call finish.")
        if len(json.dumps(call.arguments)) > budgets.output_bytes:
            raise BadInput(f"A call may take {budgets.output_bytes} bytes. Write in parts.")
        given = self.tool_set.tool(call.tool).parse(call.arguments)
        workspace, arguments = self._present_workspace(run), given.model_dump()
        if call.tool == "read_file":
            arguments["most"] = min(MAX_READ_CHARACTERS, budgets.output_bytes)
        try:
            if isinstance(given, Playtest):
                return self._playtest(workspace, given.steps)
            if call.tool == "shell":
                return Answer(ok=True, result=run_command(workspace, **arguments))
            return Answer(ok=True, result=getattr(workspace, call.tool)(**arguments))
        except OSError as error:
            raise BadInput(f"{arguments.get('path', call.tool)}: {error.strerror}.") from None

    def _playtest(self, workspace: Workspace, steps: list[Step]) -> Answer:
        shots = sum(step.action == "screenshot" for step in steps)
        if shots > MAX_SCREENSHOTS or sum(step.ms for step in steps) > MAX_PLAYTEST_MS:
            raise BadInput(
                f"A playtest may last {MAX_PLAYTEST_MS} ms, with {MAX_SCREENSHOTS} screenshots."
            )
        bundle = workspace.bundle()

        async def play_once() -> Playthrough:
            async with sealed_browser(self.chromium) as browser:
                return await play(
                    browser, bundle, steps + [Step(action="screenshot")] * (not shots)
                )

        with _BROWSERS:
            seen = asyncio.run(play_once())
        result: dict[str, Any] = {
            "played_to_the_end": seen.finished,
            "errors": seen.errors,
            "draws_with": seen.probe.surface or "no canvas",
            "text": seen.probe.text[:2_000],
        }
        encoded = (b64encode(picture).decode() for _, picture in seen.pictures)
        images = [Image(media_type="image/jpeg", base64=picture) for picture in encoded]
        return Answer(ok=True, result=result, images=images)


def _budgets(run: Briefing) -> Budgets:
    return run.contract.budgets or Budgets(seconds=run.remaining["seconds"] or 1)
