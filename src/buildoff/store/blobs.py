"""Content that is too large for a row, stored once under its SHA-256."""

from pathlib import Path

from buildoff.hashing import sha256
from buildoff.store.files import write_once


class Blobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, content: bytes) -> str:
        """Returns once the content is on disk, so a row that names it can be committed."""
        digest = sha256(content)
        write_once(self._path(digest), content)
        return digest

    def get(self, digest: str) -> bytes:
        return self._path(digest).read_bytes()

    def _path(self, digest: str) -> Path:
        return self._folder / digest[:2] / digest
