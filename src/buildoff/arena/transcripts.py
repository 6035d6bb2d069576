"""A run's conversation, kept as it grows. It can hold a challenge's brief, so it is private."""

import json
import zlib
from typing import Any

from pydantic import Field, JsonValue
from sqlalchemy import Connection, insert, select

from buildoff.arena.boards import get_board
from buildoff.arena.core import Arena
from buildoff.arena.runs import Run, get_run
from buildoff.arena.systems import System
from buildoff.errors import BadInput
from buildoff.store.tables import transcripts
from buildoff.validation import Strict

MAX_ENTRY_BYTES = 16 * 2**20
MAX_TRANSCRIPT_BYTES = 256 * 2**20
MAX_ENTRIES = 50_000
PAGE_BYTES = 8 * 2**20


class Addition(Strict):
    position: int = Field(ge=0, lt=MAX_ENTRIES, description="Counted from 0, with no gaps.")
    entry: dict[str, JsonValue] = Field(description="One message, in any shape.")


def add_to_transcript(arena: Arena, system: System, run_id: str, addition: Addition) -> None:
    """Sending an entry again is harmless. Also accepted after the run has ended."""
    encoded = json.dumps(addition.entry, separators=(",", ":")).encode()
    packed, position = zlib.compress(encoded, 1), addition.position
    with arena.db.write(concurrent=True) as tx:
        run = get_run(tx, run_id, system)
        get_board(tx, run.board_id, locked=True)
        near = transcripts.c.run_id == run.id, transcripts.c.position.in_([position - 1, position])
        rows = {row.position: row for row in tx.execute(select(transcripts).where(*near))}
        if position in rows and zlib.decompress(rows[position].entry) == encoded:
            return
        if position in rows or (position and not rows):
            raise BadInput(
                f"Entry {position} is not the next one of this transcript. "
                "Is another process working on the same run?",
                code="transcript_conflict",
                status=409,
            )
        total = len(encoded) + (rows[position - 1].bytes_so_far if position else 0)
        if len(encoded) > MAX_ENTRY_BYTES or total > MAX_TRANSCRIPT_BYTES:
            raise BadInput(
                f"A transcript may have {MAX_TRANSCRIPT_BYTES >> 20} MiB, "
                f"and one entry {MAX_ENTRY_BYTES >> 20} MiB.",
                code="too_large",
                status=413,
            )
        row = {"run_id": run.id, "position": position, "entry": packed, "bytes_so_far": total}
        tx.execute(insert(transcripts), row)


def read_transcript(
    tx: Connection, run: Run, start: int = 0, most_bytes: int = MAX_TRANSCRIPT_BYTES
) -> dict[str, Any]:
    """`{"entries", "next_start"}`, with at least one entry if any is left."""
    rest = transcripts.c.run_id == run.id, transcripts.c.position >= start
    sizes = select(transcripts.c.bytes_so_far).where(*rest).order_by(transcripts.c.position)
    ends = tx.scalars(sizes).all()
    stop = start + sum(end <= ends[0] + most_bytes for end in ends)
    page = select(transcripts.c.entry).where(*rest, transcripts.c.position < stop)
    entries = tx.scalars(page.order_by(transcripts.c.position))
    return {
        "entries": [json.loads(zlib.decompress(entry)) for entry in entries],
        "next_start": stop if stop < start + len(ends) else None,
    }
