"""Content that is too large for a row, stored once under its SHA-256 and never deleted."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from buildoff.errors import Unavailable
from buildoff.hashing import sha256
from buildoff.store.files import write_once

DIGEST = re.compile(r"[0-9a-f]{64}")


class Storage(Protocol):
    def write(self, key: str, content: bytes) -> None: ...
    def read(self, key: str) -> bytes: ...
    def holds(self, key: str) -> bool: ...
    def listing(self) -> Iterator[str]: ...


class Blobs:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def __str__(self) -> str:
        return str(self._storage)

    def put(self, content: bytes) -> str:
        """Returns once the content is on disk, so a row that names it can be committed."""
        digest = sha256(content)
        self._storage.write(_key(digest), content)
        return digest

    def get(self, digest: str) -> bytes:
        try:
            return self._storage.read(_key(digest))
        except FileNotFoundError as error:
            raise Unavailable("A stored file is missing", error) from error

    def has(self, digest: str) -> bool:
        return self._storage.holds(_key(digest))

    def is_intact(self, digest: str) -> bool:
        return sha256(self.get(digest)) == digest

    def digests(self) -> set[str]:
        named = ((key, key.rpartition("/")[2]) for key in self._storage.listing())
        return {name for key, name in named if DIGEST.fullmatch(name) and key == _key(name)}


def _key(digest: str) -> str:
    return f"{digest[:2]}/{digest}"


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def __str__(self) -> str:
        return str(self._path)

    def write(self, key: str, content: bytes) -> None:
        try:
            write_once(self._path / key, content)
        except OSError as error:
            raise Unavailable(f"A file cannot be stored ({error.strerror})", error) from error

    def read(self, key: str) -> bytes:
        return (self._path / key).read_bytes()

    def holds(self, key: str) -> bool:
        return (self._path / key).exists()

    def listing(self) -> Iterator[str]:
        return (f"{file.parent.name}/{file.name}" for file in self._path.glob("*/*"))
