"""From a game's folder to its bundle: the files that a browser needs, and none of the notes."""

import posixpath
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from dataclasses import dataclass

from buildoff.errors import BadInput
from buildoff.game.bundle import (
    HTML,
    MEDIA_TYPES,
    PAGE,
    Manifest,
    extension,
    is_authored,
    media_type,
)
from buildoff.game.trees import File, Folder

MAX_GAME_BYTES = 256 * 2**20
MAX_GAME_FILES = 10_000
MAX_CODE_BYTES = 64 * 2**20
MAX_INDIRECTIONS = 4
_NOTES = re.compile(r"(^|/)(readme|notes?)(\.txt|/|$)|\.(md|markdown|log|jsonl)$", re.IGNORECASE)
_FILE_NAME = re.compile(r"(?<![\w-])[\w-]*\.\w{1,8}(?=[\"'`?#>])")
_ALWAYS_SERVED = {name for name, kind in MEDIA_TYPES.items() if kind != HTML}
_BUILD_FOLDERS = ("dist", "build")


@dataclass(frozen=True)
class Selection:
    files: dict[str, File]
    """By the path that each is served at."""
    refused_links: list[str]

    def store(self, put: Callable[[bytes], str]) -> Manifest:
        return Manifest(files={path: put(_content(file)) for path, file in self.files.items()})


def _content(file: File) -> bytes:
    content = file.read()
    # Serving adds a script to each page, which would turn such a one into gibberish.
    if media_type(file.path) == HTML and content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise BadInput(f"{file.path} is UTF-16 text. Save it as UTF-8.")
    return content


def pages_in(folder: Folder) -> dict[str, File]:
    return {name: file for name, file in folder.files.items() if media_type(name) == HTML}


def index_of(folder: Folder) -> File | None:
    return folder.file(PAGE) or folder.file("index.htm")


def game_root(folder: Folder) -> tuple[Folder, File] | None:
    """The folder to serve and its first page: a bundler's output, an index, or the only page."""
    built = [folder.folders[name] for name in _BUILD_FOLDERS if name in folder.folders]
    for place in (*built, folder):
        if page := index_of(place):
            return place, page
    pages = list(pages_in(folder).values())
    if not pages and len(folder.folders) == 1:
        return game_root(*folder.folders.values())
    return (folder, pages[0]) if len(pages) == 1 else None


def single_file(page: File) -> Selection:
    _require_room(page.path, {PAGE: page})
    return Selection({PAGE: page}, [])


def select_files(folder: Folder, page: File) -> Selection:
    """Data and other pages are served only if the game asks for them: notes name makers."""
    listed = {
        prefix + name: file
        for prefix, inner in folder.walk()
        for name, file in inner.files.items()
        if not _NOTES.search(prefix + name) or media_type(name).startswith("audio/")
    }
    code = {p: file for p, file in listed.items() if is_authored(p) and media_type(p) != HTML}
    text = _text_of(page.path, code | {PAGE: page})
    if "node_modules/" not in text:
        listed = {path: file for path, file in listed.items() if "node_modules/" not in path}
    files = {p: file for p, file in listed.items() if extension(p) in _ALWAYS_SERVED}
    # Data and further pages can ask for more, as an index of levels does.
    for _ in range(MAX_INDIRECTIONS):
        asked_for = _asked_for(text, {p: f for p, f in listed.items() if p not in files})
        files |= asked_for
        text = _text_of(page.path, asked_for)
    files[PAGE] = page
    if page.path.rpartition("/")[2].lower() == PAGE:
        files = {path: file for path, file in files.items() if file is not page or path == PAGE}
    refused = _follow_links(folder, files)
    _require_room(page.path, files)
    return Selection(files, refused)


def _text_of(where: str, files: dict[str, File]) -> str:
    _require_room(where, files)
    return "\n".join(file.read().decode(errors="replace") for file in files.values()).lower()


def _asked_for(text: str, files: dict[str, File]) -> dict[str, File]:
    """By name, or by extension alone, as in `level${n}.json`."""
    names = set(_FILE_NAME.findall(text)) if files else set()
    return {
        path: file
        for path, file in files.items()
        if names.intersection([f".{extension(path)}", *_FILE_NAME.findall(f"{path.lower()}?")])
    }


def _follow_links(folder: Folder, files: dict[str, File]) -> list[str]:
    """Serves each link that names a served file, going by the listing alone. Gives the others."""
    refused = []
    for prefix, inner in folder.walk():
        for name, target in sorted(inner.links.items()):
            if file := files.get(posixpath.normpath(posixpath.join(prefix, target))):
                files[prefix + name] = file
            elif "node_modules/" not in prefix:
                refused.append(inner.path_of(name))
    return refused


def link_refusal(path: str) -> BadInput:
    return BadInput(
        f"{path} is a symbolic link to something other than a file of the same game. "
        "Put the real file there, or remove the link."
    )


def _require_room(where: str, files: dict[str, File]) -> None:
    size = sum(file.size for file in files.values())
    code = sum(file.size for path, file in files.items() if is_authored(path))
    if size > MAX_GAME_BYTES or code > MAX_CODE_BYTES or len(files) > MAX_GAME_FILES:
        raise BadInput(
            f"{where}: a game may have {MAX_GAME_FILES:,} files and {MAX_GAME_BYTES >> 20} MiB, "
            f"with {MAX_CODE_BYTES >> 20} MiB of its own code, and this one has {len(files):,} "
            f"and {size >> 20} MiB. Leave out what it does not load.",
            code="too_large",
            status=413,
        )
