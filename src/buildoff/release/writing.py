"""Writes a release, whole or not at all."""

import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from buildoff.errors import BadInput
from buildoff.hashing import sha256
from buildoff.release import layout
from buildoff.release.chains import Record, write_chain
from buildoff.release.derived import Results, report_files, vote_files
from buildoff.release.layout import Facts, Manifest, RunRecord, Seal, as_document
from buildoff.release.remarks import Remarks, count_remarks
from buildoff.rules.claims import Course
from buildoff.rules.collection import RunSummary
from buildoff.rules.findings import Findings, findings_of
from buildoff.rules.protocol import Frozen


@dataclass(frozen=True)
class RunFiles:
    summary: RunSummary
    audit: dict[str, Any]
    calls: Sequence[Record]
    artifact: bytes | None
    picture: bytes | None


@dataclass(frozen=True)
class Contents:
    document: str
    """The frozen protocol, as it was hashed."""
    course: Course
    runs: Iterable[RunFiles]
    runs_closed_at: datetime | None
    unanswered_ballots: int


@dataclass(frozen=True)
class Written:
    digest: str
    findings: Findings
    remarks: Remarks


@dataclass
class _Draft:
    folder: Path
    protocol_sha256: str
    files: dict[str, str] = field(default_factory=dict)

    def put(self, name: str, content: bytes) -> str:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        self.files[name] = sha256(content)
        return self.files[name]

    def put_log(self, name: str, records: Iterable[Record]) -> Seal:
        content, seal = write_chain(self.protocol_sha256, name, records)
        self.put(name, content)
        return seal

    def put_document(self, name: str, document: BaseModel) -> str:
        return self.put(name, as_document(document.model_dump(mode="json")))


def write_release(folder: Path, contents: Contents) -> Written:
    if any(vote.simulated for vote in contents.course.current.collection.votes):
        raise BadInput("This study has simulated votes, which can never be released.")
    folder = folder.resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} already holds something. Name a new or an empty folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".releasing-", dir=folder.parent) as scratch:
        draft = _Draft(Path(scratch, "release"), sha256(contents.document.encode()))
        written = _fill(draft, contents)
        draft.folder.replace(folder)
    return written


def _fill(draft: _Draft, contents: Contents) -> Written:
    frozen, look = Frozen.model_validate_json(contents.document), contents.course.current
    draft.put(layout.PROTOCOL, contents.document.encode())
    runs = [_put_run(draft, frozen, run) for run in contents.runs]
    logs: dict[str, Sequence[BaseModel]] = {
        layout.RUNS: runs,
        layout.VOTERS: look.collection.voters,
        layout.VOTES: look.collection.votes,
    }
    facts = Facts(
        protocol_sha256=draft.protocol_sha256,
        software=version("buildoff"),
        runs_closed_at=contents.runs_closed_at,
        released_at=look.collection.as_of,
        unanswered_ballots=contents.unanswered_ballots,
        logs={
            name: draft.put_log(name, (record.model_dump(mode="json") for record in records))
            for name, records in logs.items()
        },
    )
    collection_sha256 = draft.put_document(layout.COLLECTION, facts)
    results = Results(collection_sha256=collection_sha256, findings=findings_of(contents.course))
    draft.put_document(layout.RESULTS, results)
    # Read back, so that the report is made from exactly what `verify` will make it from.
    findings = Results.model_validate_json((draft.folder / layout.RESULTS).read_bytes()).findings
    for name, content in (vote_files(look) | report_files(frozen, facts, runs, findings)).items():
        draft.put(name, content)
    manifest = Manifest(format=1, files=dict(sorted(draft.files.items())))
    remarks = count_remarks((run, run.audit) for run in runs)
    return Written(draft.put_document(layout.MANIFEST, manifest), findings, remarks)


def _put_run(draft: _Draft, frozen: Frozen, run: RunFiles) -> RunRecord:
    run_id, kind = run.summary.id, frozen.protocol.contract.kind
    picture = run.picture and draft.put(layout.picture_file(run_id, kind), run.picture)
    if run.artifact:
        draft.put(layout.artifact_file(run_id, kind), run.artifact)
    return RunRecord(
        **dict(run.summary),
        audit=run.audit,
        calls=draft.put_log(layout.calls_file(run_id), run.calls),
        picture_sha256=picture or None,
    )
