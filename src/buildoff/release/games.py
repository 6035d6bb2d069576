"""A game in a release: a zip, so that no static host serves its scripts under its own name."""

import io
from collections.abc import Callable, Iterator
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from buildoff.game.bundle import Manifest
from buildoff.game.packing import MAX_GAME_BYTES
from buildoff.hashing import sha256

MANIFEST_ENTRY = "manifest.json"
# The copies of files from other hosts come on top of a game's own.
MAX_UNPACKED_BYTES = 2 * MAX_GAME_BYTES


def _entries(manifest: bytes) -> dict[str, str]:
    listed = Manifest.model_validate_json(manifest)
    copies = {f"copies/{copy.sha256}": copy.sha256 for copy in listed.copies.values()}
    return {f"game/{path}": digest for path, digest in sorted(listed.files.items())} | copies


def pack_game(manifest: bytes, read: Callable[[str], bytes]) -> bytes:
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        archive.writestr(ZipInfo(MANIFEST_ENTRY), manifest, ZIP_DEFLATED)
        for name, digest in _entries(manifest).items():
            archive.writestr(ZipInfo(name), read(digest), ZIP_DEFLATED)
    return file.getvalue()


def game_differences(content: bytes, manifest_sha256: str) -> Iterator[str]:
    with ZipFile(io.BytesIO(content)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            yield f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB"
            return
        found = {}
        for entry in archive.infolist():
            if entry.filename in found:
                yield f"it holds {entry.filename} twice"
            with archive.open(entry) as packed:
                found[entry.filename] = sha256(packed.read(entry.file_size))
        if found.pop(MANIFEST_ENTRY, None) != manifest_sha256:
            yield f"its {MANIFEST_ENTRY} is not the one that the run handed in"
            return
        expected = _entries(archive.read(MANIFEST_ENTRY))
    for name in sorted(found.keys() | expected.keys()):
        if found.get(name) != expected.get(name):
            how = "is missing" if name not in found else "is not what the run handed in"
            yield f"{name} {how}"
