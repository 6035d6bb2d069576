"""The files of a release, and the records that only a release has. docs/releases.md has both."""

import json
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field, JsonValue, StringConstraints

from buildoff.rules.collection import RunSummary
from buildoff.rules.contract import ArtifactKind
from buildoff.validation import Slug, Strict

MANIFEST = "manifest.json"
PROTOCOL = "protocol.json"
COLLECTION = "collection.json"
RUNS = "runs.jsonl"
VOTERS = "voters.jsonl"
VOTES = "votes.jsonl"
RESULTS = "results.json"
INDEX = "index.html"
RATINGS_TABLE = "ratings.csv"
VOTE_TABLE = "votes.csv"
UNCOUNTED_TABLE = "uncounted.csv"

PICTURE_PIXELS = 320

Digest = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


def calls_file(run_id: str) -> str:
    return f"calls/{run_id}.jsonl"


def artifact_file(run_id: str, kind: ArtifactKind) -> str:
    return f"artifacts/{run_id}.{'bovx' if kind == 'voxel' else 'zip'}"


def picture_file(run_id: str, kind: ArtifactKind) -> str:
    return f"pictures/{run_id}.{'png' if kind == 'voxel' else 'jpg'}"


def as_document(value: Any) -> bytes:
    return json.dumps(value, indent=1, allow_nan=False).encode() + b"\n"


class Manifest(Strict):
    format: Literal[1]
    files: dict[str, Digest]


class Seal(Strict):
    """How a log ends, kept in another file so that records cannot be cut off or added."""

    records: int = Field(ge=0)
    last_sha256: Digest


class Facts(Strict):
    protocol_sha256: Digest
    software: str
    runs_closed_at: AwareDatetime | None
    released_at: AwareDatetime
    unanswered_ballots: int = Field(ge=0)
    logs: dict[str, Seal]


class RunRecord(RunSummary):
    id: Slug
    audit: dict[str, JsonValue]
    """The rest of the run's audit record."""
    calls: Seal
    picture_sha256: Digest | None
