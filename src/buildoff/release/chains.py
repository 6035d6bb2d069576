"""Logs in which every record holds its own hash and that of the record before it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pydantic_core import from_json

from buildoff.hashing import canonical_json, json_sha256
from buildoff.release.layout import Seal

Record = dict[str, Any]


def _start(protocol_sha256: str, file: str) -> str:
    """Ties a log to its study and its name, so that it cannot stand in for another."""
    return json_sha256([protocol_sha256, file])


def write_chain(protocol_sha256: str, file: str, records: Iterable[Record]) -> tuple[bytes, Seal]:
    last, lines = _start(protocol_sha256, file), []
    for record in records:
        linked = {**record, "previous": last}
        last = json_sha256(linked)
        lines.append(canonical_json({**linked, "sha256": last}) + b"\n")
    return b"".join(lines), Seal(records=len(lines), last_sha256=last)


def read_chain(
    protocol_sha256: str,
    file: str,
    content: bytes,
    seal: Seal,
    name: Callable[[int, Record], str],
    differs: Callable[[str], None],
) -> Iterator[tuple[str, Record]]:
    """Each readable record with its name, changed or not. `name` gets its line number."""
    last: object = _start(protocol_sha256, file)
    lines, before = content.splitlines(), "the start of the log"
    for number, line in enumerate(lines, 1):
        record = _parsed(line)
        if record is None:
            differs(f"line {number} is not a record")
            last = None
            continue
        this, exact = name(number, record), canonical_json(record) == line
        stated = record.pop("sha256", None)
        if not exact or stated != json_sha256(record):
            differs(f"{this} was changed: it does not match its own hash")
        elif last and record.get("previous") != last:
            differs(f"{before} was changed, or records were moved: {this} does not follow it")
        record.pop("previous", None)
        last, before = stated, this
        yield this, record
    if len(lines) != seal.records:
        differs(f"it has {len(lines):,} records, and {seal.records:,} were sealed")
    elif last and last != seal.last_sha256:
        differs(f"it was rewritten, at {before} or earlier: its last hash is not the sealed one")


def _parsed(line: bytes) -> Record | None:
    try:
        record = from_json(line, allow_inf_nan=False)
        canonical_json(record)
    except ValueError:
        return None
    return record if isinstance(record, dict) else None
