"""Making the calls in a model's reply, and wording their answers for it."""

import json
from dataclasses import dataclass
from typing import Any

from pydantic_ai.messages import BinaryContent, ToolCallPart, ToolReturnPart
from pydantic_core import from_json

from buildoff.client import Answer, Briefing
from buildoff.errors import BadInput
from buildoff.harness import wording
from buildoff.harness.craft import FINISH, Craft, ToolCall
from buildoff.harness.host import Host
from buildoff.tools import Schema

ABOUT_THE_CALL = (413, 422)
"""Statuses of refusals that the model can mend. Any other is about the run or the token."""


@dataclass(frozen=True)
class Hands:
    host: Host
    craft: Craft
    run: Briefing
    offered: list[Schema]

    def make(self, part: ToolCallPart, turn: int, index: int, *, cut_off: bool) -> Answer:
        name = "".join(filter(str.isprintable, part.tool_name))[:200]
        names = [tool["name"] for tool in self.offered]
        withheld = Answer(ok=False, error=wording.WITHHELD.format(names=", ".join(names)))
        if name not in names and any(tool["name"] == name for tool in self.craft.tools):
            return withheld
        arguments, flaw = _arguments(part, cut_off)
        # A flawed call is passed on too, so that the audit record counts it as rejected.
        answer = self._call(ToolCall(name, arguments, turn, f"{turn}.{index}"))
        error = flaw if name in names else withheld.error
        return answer.model_copy(update={"error": error}) if error else answer

    def _call(self, call: ToolCall) -> Answer:
        make = self.craft.finish if call.tool == FINISH else self.craft.call
        try:
            return make(self.host, self.run, call)
        except BadInput as refusal:
            if refusal.status not in ABOUT_THE_CALL:
                raise
            return Answer(ok=False, error=str(refusal), code=refusal.code)


def _arguments(part: ToolCallPart, cut_off: bool) -> tuple[Any, str | None]:
    """Some providers close a cut-off call's brackets, so one that parses may still be partial."""
    text = part.args if isinstance(part.args, str) else json.dumps(part.args or {})
    if cut_off:
        return text, wording.CUT_OFF_CALL
    try:
        arguments = from_json(text.strip() or "{}", allow_inf_nan=False)
    except ValueError:
        return text, wording.MALFORMED_CALL
    return (arguments, None) if isinstance(arguments, dict) else (text, wording.MALFORMED_CALL)


def tool_return(part: ToolCallPart, answer: Answer) -> ToolReturnPart:
    if not answer.ok:
        return ToolReturnPart(part.tool_name, answer.error, part.tool_call_id, outcome="failed")
    text = json.dumps(answer.result, separators=(",", ":"), ensure_ascii=False)
    images = [BinaryContent(image.content, media_type=image.media_type) for image in answer.images]
    return ToolReturnPart(part.tool_name, [text, *images] if images else text, part.tool_call_id)
