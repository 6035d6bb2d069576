"""A folder or a zip archive as one tree of files. No link is followed, and nothing is unpacked."""

import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO
from unicodedata import normalize

from buildoff.errors import BadInput

MAX_ARCHIVE_BYTES = 8 * 2**30
MAX_ENTRIES = 500_000
MAX_DEPTH = 40
_LITTER = ("__macosx", "thumbs.db", "desktop.ini")
# Python unpacks the other methods without a bound on each step's output.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


@dataclass(frozen=True)
class File:
    path: str
    size: int
    read: Callable[[], bytes]


@dataclass(frozen=True)
class Folder:
    """`path` is from the top of the tree, for messages. Hidden files are never listed."""

    name: str
    path: str = ""
    files: dict[str, File] = field(default_factory=dict)
    folders: dict[str, "Folder"] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    """Each symbolic link's target."""

    def file(self, name: str) -> File | None:
        """In any letter case."""
        alike = (file for known, file in self.files.items() if known.lower() == name.lower())
        return self.files.get(name) or next(alike, None)

    def walk(self, prefix: str = "") -> Iterator[tuple[str, "Folder"]]:
        """This folder and all below it, each with what goes before the names in it."""
        yield prefix, self
        for name in sorted(self.folders):
            yield from self.folders[name].walk(f"{prefix}{name}/")

    def path_of(self, name: str) -> str:
        return f"{self.path}/{name}".removeprefix("/")

    def child(self, name: str) -> "Folder":
        if name not in self.folders:
            if self.path.count("/") >= MAX_DEPTH:
                raise BadInput(f"{self.path}: folders may nest {MAX_DEPTH} deep at most.")
            self.folders[name] = Folder(name, self.path_of(name))
        return self.folders[name]


@contextmanager
def open_tree(path: Path) -> Iterator[Folder]:
    if path.is_dir():
        yield read_folder(path)
    else:
        with path.open("rb") as archive:
            yield read_zip(archive, path.name)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _LITTER


def _clean(name: str) -> str:
    """As a browser would ask for it: macOS stores accents decomposed."""
    return "".join(c if c.isprintable() else "_" for c in normalize("NFC", name))


def read_folder(top: Path) -> Folder:
    root = Folder(_clean(top.resolve().name))
    waiting, count = [(top, root)], 0
    while waiting:
        place, folder = waiting.pop()
        with os.scandir(place) as listing:
            entries = [entry for entry in listing if not _is_hidden(entry.name)]
        count += len(entries)
        if count > MAX_ENTRIES:
            raise BadInput(f"{top} holds more than {MAX_ENTRIES:,} files. Import it in parts.")
        for entry in entries:
            name, path = _clean(entry.name), Path(entry.path)
            if entry.is_symlink():
                folder.links[name] = str(path.readlink())
            elif entry.is_dir():
                waiting.append((path, folder.child(name)))
            elif entry.is_file():
                size = entry.stat().st_size
                folder.files[name] = File(folder.path_of(name), size, path.read_bytes)
    return root


def read_zip(
    stream: IO[bytes], name: str, max_bytes: int = MAX_ARCHIVE_BYTES, max_entries: int = MAX_ENTRIES
) -> Folder:
    """Files are read from `stream` when they are asked for, so it must stay open."""
    try:
        archive = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        raise BadInput(f"{name} is neither a folder nor a whole zip archive.") from None
    members = archive.infolist()
    if len(members) > max_entries or sum(member.file_size for member in members) > max_bytes:
        raise BadInput(
            f"{name} unpacks to more than {max_bytes >> 20:,} MiB or {max_entries:,} files, "
            "the most for one archive. Split it, or leave out what the games do not load.",
            code="too_large",
            status=413,
        )
    root = Folder(_clean(Path(name).stem))
    for member in members:
        parts = _parts(member, name)
        if parts and not member.filename.endswith(("/", "\\")) and not any(map(_is_hidden, parts)):
            _add(root, parts, archive, member)
    return root


def _parts(member: zipfile.ZipInfo, archive: str) -> list[str]:
    path = PureWindowsPath(member.filename)  # It splits at either kind of slash.
    if path.anchor or ".." in path.parts:
        raise BadInput(
            f'{archive}: the path "{member.filename}" leaves the archive. '
            "Pack it again from inside its folder."
        )
    return [_clean(part) for part in path.parts]


def _add(root: Folder, parts: list[str], archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
    folder, name = root, parts[-1]
    for part in parts[:-1]:
        folder = folder.child(part)
    if stat.S_ISLNK(member.external_attr >> 16):
        folder.links[name] = _unpack(archive, member, 4_096).decode(errors="replace")
    else:
        read = partial(_unpack, archive, member, member.file_size)
        folder.files[name] = File(folder.path_of(name), member.file_size, read)


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, size: int) -> bytes:
    try:
        if member.compress_type not in _METHODS:
            raise NotImplementedError
        with archive.open(member) as content:
            return content.read(size)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError):
        raise BadInput(
            f"{member.filename} is damaged, encrypted or not compressed with Deflate. "
            "Make an ordinary zip archive."
        ) from None
