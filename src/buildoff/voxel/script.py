"""The `script` tool: a model's Python, run in pydantic-monty, that collects tool calls.

A script never touches the grid. Its calls are checked and applied like any others.
"""

import json
from typing import TYPE_CHECKING

from pydantic import TypeAdapter, ValidationError

from buildoff.errors import BadInput
from buildoff.voxel.operations import Logged
from buildoff.voxel.resolve import resolve
from buildoff.voxel.space import Space
from buildoff.voxel.vocabulary import DRAWING, Script

if TYPE_CHECKING:
    from pydantic_monty import Frame, MontySession

MAX_SECONDS = 5.0
MAX_MEMORY_BYTES = 128 * 2**20
MAX_CALLS = 10_000
MAX_CALL_CHARACTERS = 4_000_000
"""Of all a script's arguments together, as JSON."""
MAX_PRINTED = 4_000

_TOOLS = {tool.name: tool for tool in DRAWING}
_POSITIONAL = {
    "place": "at color",
    "remove": "from to",
    "fill": "from to color",
    "line": "from to color",
    "ellipsoid": "center radius color",
    "cylinder": "base radius height color",
    "copy": "from to at",
}
_COLLECTED = TypeAdapter(list[tuple[str, dict[str, object]]])
_PAST_LIMIT = "past the last call allowed"
_PRELUDE = f"""
import json as _json
_calls = []

def _collector(tool, names):
    def collect(*values, **named):
        if len(_calls) >= _most:
            raise RuntimeError({_PAST_LIMIT!r})
        if len(values) > len(names):
            raise TypeError(tool + " takes " + ", ".join(names) + ", and then only keywords")
        arguments = dict(zip(names, values))
        for name in named:
            arguments[name.rstrip("_")] = named[name]
        _calls.append(_json.dumps([tool, arguments]))
    return collect

""" + "\n".join(f"{t} = _collector({t!r}, {names.split()})" for t, names in _POSITIONAL.items())
_SCRIPT_FILE = "<python-input-1>"  # Monty numbers a session's feeds, and the prelude is the first.


class ScriptRun:
    def __init__(self, script: Script, space: Space) -> None:
        self._script = script
        self._space = space
        self._printed = ""

    def operations(self, actions: int) -> list[Logged]:
        most = min(actions, MAX_CALLS)
        try:
            calls = self._collect(most)
        except _PastLimit as stop:
            raise BadInput(
                f"{stop.place}the script makes more than the {most:,} calls that it may, at one "
                "action each. Use larger shapes, or give place many cells at once.",
                code="actions",
            ) from None
        operations = []
        for index, (name, arguments) in enumerate(calls):
            try:
                operations.append(resolve(_TOOLS[name].parse(arguments), self._space))
            except BadInput as error:
                raise self.blame(index, error) from None
        return operations

    def printed(self, output_bytes: int) -> str:
        """What the script printed, cut to fit in `output_bytes` as JSON."""
        text = self._printed[:MAX_PRINTED]
        while text and len(json.dumps(text + "...")) > output_bytes:
            text = text[: len(text) * 9 // 10]
        return text + "..." if text and text != self._printed else text

    def blame(self, index: int, error: BadInput) -> BadInput:
        """Names the line that made a call, by running the script again as far as that call."""
        place = ""
        try:
            self._collect(index)
        except _PastLimit as stop:
            place = stop.place
        return BadInput(f"{place}call {index + 1}: {error}", code=error.code)

    def _collect(self, most: int) -> list[tuple[str, dict[str, object]]]:
        import pydantic_monty as monty

        self._printed = ""
        try:
            with (
                monty.Monty(max_processes=1, request_timeout=3 * MAX_SECONDS) as pool,
                pool.checkout(
                    limits={"max_feed_duration_secs": MAX_SECONDS, "max_memory": MAX_MEMORY_BYTES},
                    os_policy={"random_start": {"seed": self._script.seed}, "sleep": "zero"},
                ) as session,
            ):
                return _calls_in(self._feed(session, most), most)
        except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
            place = _place(error.traceback(), last_line=len(self._script.code.splitlines()))
            if error.display("msg") == _PAST_LIMIT:
                raise _PastLimit(place) from None
            raise _failure(place + error.display("type-msg")[:500]) from None
        except monty.MontyCrashedError as error:
            raise _failure(f"it could not run: {str(error)[:200]}") from None

    def _feed(self, session: "MontySession", most: int) -> object:
        session.feed_run(_PRELUDE, inputs={"_most": most, "SIZE": self._space.size})
        # The last expression would be sent back, however large.
        session.feed_run(self._script.code + "\nNone", print_callback=self._print)
        return session.feed_run(
            f"','.join(_calls)[:{MAX_CALL_CHARACTERS + 1}]", print_callback=self._print
        )

    def _print(self, _stream: str, text: str) -> None:
        self._printed += text[: MAX_PRINTED + 1 - len(self._printed)]


class _PastLimit(Exception):
    def __init__(self, place: str) -> None:
        self.place = place


def _calls_in(text: object, most: int) -> list[tuple[str, dict[str, object]]]:
    """The script could reach the list that it filled, so that is checked like any input."""
    if len(str(text)) > MAX_CALL_CHARACTERS:
        raise BadInput(
            f"its calls' arguments pass {MAX_CALL_CHARACTERS:,} characters. Split the script.",
            code="script_error",
        )
    try:
        calls = _COLLECTED.validate_json(f"[{text}]")
    except ValidationError:
        raise _failure("its calls could not be read") from None
    if len(calls) > most or any(name not in _TOOLS for name, _ in calls):
        raise _failure("it changed the list of its calls")
    return calls


def _place(frames: "list[Frame]", last_line: int) -> str:
    lines = [min(frame.line, last_line) for frame in frames if frame.filename == _SCRIPT_FILE]
    if not lines:
        return ""
    return f"line {lines[-1]}" + (f" (called from line {lines[0]}): " if lines[1:] else ": ")


def _failure(problem: str) -> BadInput:
    return BadInput(
        f"{problem.rstrip('.')}. Fix the script, which has {MAX_SECONDS:g} seconds and "
        f"{MAX_MEMORY_BYTES // 2**20} MB, and run it again.",
        code="script_error",
    )
