"""A transcript as text. Other agents keep entries of their own shapes, which are shown as JSON."""

import json
from typing import Any


def paragraphs(entry: dict[str, Any]) -> list[str]:
    try:
        return [_paragraph(entry, part) for part in entry["parts"]]
    except (KeyError, TypeError):
        return [_text(entry)]


def _paragraph(entry: dict[str, Any], part: dict[str, Any]) -> str:
    model = entry.get("model_name") or "model"
    match part["part_kind"]:
        case "tool-call":
            return f"[{model} calls {part['tool_name']}] {_text(part['args'])}"
        case "tool-return":
            return f"[{part['tool_name']}: {part['outcome']}] {_text(part['content'])}"
        case "text":
            return f"[{model}] {part['content']}"
    return f"[{part['part_kind']}] {_text(part['content'])}"


def _text(content: Any) -> str:
    match content:
        case str():
            return content
        case list():
            return " ".join(map(_text, content))
        case {"kind": "binary"}:
            return "(a picture)"
    return json.dumps(content, ensure_ascii=False)
