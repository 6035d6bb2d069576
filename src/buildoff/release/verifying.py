"""`verify`: works a release out again from its own records, and names whatever differs."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from pydantic_core import from_json

from buildoff.release import layout
from buildoff.release.chains import Record, read_chain
from buildoff.release.comparing import data_differences, row_differences, text_differences
from buildoff.release.consistency import broken_rules, unknown_references, vote_name
from buildoff.release.derived import Results, report_files, vote_files
from buildoff.release.folder import Difference, Folder, Model, Unreadable
from buildoff.release.layout import Facts, Manifest, RunRecord
from buildoff.release.replaying import check_run
from buildoff.rules.claims import course_of
from buildoff.rules.collection import Collection, Participant, Vote
from buildoff.rules.findings import findings_of
from buildoff.rules.protocol import Frozen

_NAMES: dict[str, Callable[[int, Record], str]] = {
    layout.RUNS: lambda _, run: f"the run {run.get('id')}",
    layout.VOTERS: lambda _, voter: f"the voter {voter.get('id')}",
    layout.VOTES: lambda number, vote: vote_name(number, vote.get("ballot")),
}


@dataclass
class Verdict:
    """`digest` is the hash of the manifest, and so of every file."""

    verified: bool = False
    study: str | None = None
    digest: str | None = None
    protocol_sha256: str | None = None
    checked: dict[str, int] = field(default_factory=dict)
    differences: list[Difference] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def verify(path: Path, *, digest: str | None = None, protocol: str | None = None) -> Verdict:
    """`digest` and `protocol` are the published hashes of the release and of its protocol."""
    folder, verdict, complete = Folder(path), Verdict(), False
    with folder.checking("."):
        complete = _check_contents(folder, verdict)
    # Only a release that was read to its end shows which files belong to it.
    belonging = {*folder.digests, layout.MANIFEST} if complete else folder.files
    with folder.checking(layout.MANIFEST):
        _check_manifest(folder, belonging)
    verdict.digest, verdict.protocol_sha256 = map(
        folder.digests.get, (layout.MANIFEST, layout.PROTOCOL)
    )
    for file, published in ((layout.MANIFEST, digest), (layout.PROTOCOL, protocol)):
        if published is not None and published.strip().lower() != folder.digests.get(file):
            folder.differs(file, f"its hash is {folder.digests.get(file)}, not the published one")
    verdict.checked["files"] = len(folder.digests)
    verdict.differences = folder.differences
    verdict.verified = complete and not verdict.differences
    return verdict


def _check_manifest(folder: Folder, belonging: set[str]) -> None:
    for name in sorted(folder.files - belonging):
        folder.refuse(name, "it is no part of the release")
    listed = folder.document(layout.MANIFEST, Manifest).files
    for name in sorted(folder.files - listed.keys() - {layout.MANIFEST}):
        folder.refuse(name, "it is not in the manifest")
    for name, digest in listed.items():
        if PurePosixPath(name).is_absolute() or ".." in name.replace("\\", "/").split("/"):
            folder.differs(layout.MANIFEST, f"the path {name} leaves the folder")
        elif name not in folder.refused:
            with suppress(Unreadable):
                if name not in folder.digests:
                    folder.read(name)
                if folder.digests[name] != digest:
                    folder.differs(name, "its hash is not the one in the manifest")


def _check_contents(folder: Folder, verdict: Verdict) -> bool:
    """False if a difference kept it from getting to the end."""
    frozen, facts = (
        folder.document(layout.PROTOCOL, Frozen),
        folder.document(layout.COLLECTION, Facts),
    )
    protocol, verdict.study = frozen.protocol, frozen.protocol.name
    if folder.digests[layout.PROTOCOL] != facts.protocol_sha256:
        folder.differs(layout.PROTOCOL, "it is not the protocol that the records were sealed with")
    if facts.software != version("buildoff"):
        verdict.notes.append(
            f"buildoff {facts.software} made this release, and this is {version('buildoff')}. "
            "If the report or the pictures differ, verify with that version."
        )
    runs = _read_log(folder, facts, layout.RUNS, RunRecord)
    voters = _read_log(folder, facts, layout.VOTERS, Participant)
    votes = _read_log(folder, facts, layout.VOTES, Vote)
    verdict.checked.update(runs=len(runs), votes=len(votes))
    collection = Collection(protocol, runs, voters, votes, facts.released_at)
    if _report(folder, unknown_references(collection)):
        return False
    _report(folder, broken_rules(frozen, facts, collection))
    tasks = {task.id: task for task in protocol.tasks}
    for run in runs:
        check_run(folder, protocol, facts.protocol_sha256, tasks[run.task], run)
    stated = _check_results(folder, collection)
    verdict.checked["ratings"] = len(stated.findings.analysis.ratings)
    _compare(folder, report_files(frozen, facts, runs, stated.findings))
    return True


def _read_log(folder: Folder, facts: Facts, file: str, model: type[Model]) -> list[Model]:
    def differs(what: str) -> None:
        folder.differs(file, what)

    if file not in facts.logs:
        folder.differs(layout.COLLECTION, f"it has no seal for {file}")
        raise Unreadable
    records, content = [], folder.read(file)
    sealed = facts.protocol_sha256, file, content, facts.logs[file]
    for name, record in read_chain(*sealed, _NAMES[file], differs):
        with folder.checking(file, name):
            records.append(model.model_validate(record))
    return records


def _report(folder: Folder, differences: Iterable[Difference]) -> int:
    found = list(differences)
    for difference in found:
        folder.differs(difference.file, difference.what)
    return len(found)


def _check_results(folder: Folder, collection: Collection) -> Results:
    course = course_of(collection)
    if not course.stopped:
        folder.differs(layout.VOTES, "these votes do not meet the stopping rule")
    _compare(folder, vote_files(course.current))
    stated = folder.document(layout.RESULTS, Results)
    if stated.collection_sha256 != folder.digests[layout.COLLECTION]:
        folder.differs(layout.COLLECTION, f"it is not the one that {layout.RESULTS} was made from")
    worked_out = stated.model_copy(update={"findings": findings_of(course)})
    expected = worked_out.model_dump(mode="json")["findings"]
    found = data_differences(from_json(folder.read(layout.RESULTS))["findings"], expected)
    # The headline first, since a changed vote moves hundreds of figures.
    for what in sorted(found, key=lambda what: not what.startswith("analysis.ratings")):
        folder.differs(layout.RESULTS, what)
    return stated


def _compare(folder: Folder, expected: dict[str, bytes]) -> None:
    for name, content in expected.items():
        with folder.checking(name):
            compare = text_differences if name == layout.INDEX else row_differences
            for what in compare(folder.read(name), content):
                folder.differs(name, what)
