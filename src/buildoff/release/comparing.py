"""Says where stated data or text departs from what was worked out again."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

TOLERANCE = 0.001
"""In rating points, and for every other fractional figure. Machines differ by about 1e-6."""
_NAMING_KEYS = ("system", "opponent", "name", "id", "voter", "answer", "factor")
_CONTEXT = 60


def data_differences(stated: Any, worked_out: Any, path: str = "") -> Iterator[str]:
    if isinstance(stated, dict) and isinstance(worked_out, dict):
        for key in stated | worked_out:
            inner = f"{path}.{key}" if path else key
            yield from data_differences(stated.get(key, ...), worked_out.get(key, ...), inner)
    elif isinstance(stated, list) and isinstance(worked_out, list):
        for place, (one, other) in enumerate(zip_longest(stated, worked_out, fillvalue=...)):
            yield from data_differences(one, other, f"{path}[{_name(one) or place}]")
    elif not _agree(stated, worked_out):
        yield f"{path} is {_shown(stated)}, and should be {_shown(worked_out)}"


def _agree(stated: Any, worked_out: Any) -> bool:
    if type(stated) is float and type(worked_out) is float:
        return abs(stated - worked_out) <= TOLERANCE
    return type(stated) is type(worked_out) and bool(stated == worked_out)


def _name(item: Any) -> str:
    keys = [key for key in _NAMING_KEYS if key in item] if isinstance(item, dict) else []
    return ", ".join(str(item[key]) for key in keys)


def _shown(value: Any) -> str:
    return "absent" if value is ... else json.dumps(value)[:120]


def row_differences(stated: bytes, worked_out: bytes) -> Iterator[str]:
    """For a table. A row names itself, by its system or its ballot."""
    ours, theirs = worked_out.split(b"\n"), stated.split(b"\n")
    known, given = set(ours), set(theirs)
    for number, row in enumerate(theirs, 1):
        if row not in known:
            yield f"line {number} does not follow from the records: {_text(row)}"
    for number, row in enumerate(ours, 1):
        if row not in given:
            yield f"line {number} should be: {_text(row)}"
    if known == given and ours != theirs:
        yield "its lines were moved or repeated"


def text_differences(stated: bytes, worked_out: bytes) -> Iterator[str]:
    """The first place only, since one added line moves all the others."""
    if stated != worked_out:
        at = next(n for n, (a, b) in enumerate(zip_longest(stated, worked_out)) if a != b)
        around, line = slice(max(at - _CONTEXT, 0), at + _CONTEXT), stated.count(b"\n", 0, at) + 1
        yield f"line {line} has {_text(stated[around])!r} for {_text(worked_out[around])!r}"


def _text(content: bytes) -> str:
    return content[:1000].decode(errors="replace")
