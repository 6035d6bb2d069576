"""A run's folder, and the file tools. No path leads out of it, whatever links the shell makes."""

import io
import os
import zipfile
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from buildoff.errors import BadInput
from buildoff.game.bundle import PAGE, Bundle
from buildoff.game.packing import Selection, index_of, select_files
from buildoff.game.trees import read_folder
from buildoff.hashing import sha256

LIBRARIES = Path(str(files("buildoff.harness.games") / "vendor"))
LIB = "lib"
MAX_FILE_BYTES = 16 * 2**20
MAX_WORKSPACE_BYTES = 256 * 2**20
MAX_WORKSPACE_FILES = 10_000
MAX_LISTED = 500
FIRST_PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<title>Game</title>
<script type="importmap">
{"imports": {
  "three": "./lib/three/three.module.min.js",
  "three/addons/": "./lib/three/addons/",
  "@dimforge/rapier3d-compat": "./lib/rapier/rapier.mjs"
}}
</script>
</head>
<body>
</body>
</html>
"""


@dataclass(frozen=True)
class Workspace:
    """The libraries are not copied in. They appear as `lib/` to every tool, and in the game."""

    root: Path

    def prepare(self, brief: str) -> None:
        if not self.root.exists():
            (self.root / LIB).mkdir(parents=True)
            (self.root / "TASK.md").write_text(brief, encoding="utf-8")
            (self.root / "index.html").write_text(FIRST_PAGE, encoding="utf-8")

    def _place(self, path: str, *, changing: bool = False) -> Path:
        """Nothing runs in the workspace between calls, so a link cannot change after this look."""
        root = self.root.resolve()
        if not path.isprintable() or len(path) > 500:
            raise BadInput("A path is one line of up to 500 characters.")
        place = Path(os.path.realpath(root / path.removeprefix("/workspace/")))
        if not place.is_relative_to(root):
            raise BadInput(f"{path} is outside the workspace. Use a path such as src/main.js.")
        if place.is_relative_to(root / LIB):
            if changing:
                raise BadInput(f"{LIB}/ cannot be changed. Put your files elsewhere.")
            return LIBRARIES / place.relative_to(root / LIB)
        # Past a loop of links, the rest of a path is left unresolved.
        if any(part.is_symlink() for part in (place, *place.parents) if part.is_relative_to(root)):
            raise BadInput(f"{path} leads through a loop of links.")
        if place.exists() and not (place.is_file() or place.is_dir()):
            raise BadInput(f"{path} is not an ordinary file.")
        return place

    def list_files(self, path: str) -> dict[str, Any]:
        found = [
            f"{prefix}{name} ({file.size} bytes)"
            for prefix, folder in read_folder(self._place(path)).walk()
            for name, file in sorted(folder.files.items())
        ]
        if self._place(path) == self.root.resolve():
            found.append(f"{LIB}/ (list it to see its files)")
        return {"files": found[:MAX_LISTED], "not_listed": max(0, len(found) - MAX_LISTED)}

    def _text(self, path: str, place: Path) -> str:
        if place.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB.")
        try:
            return place.read_bytes().decode()
        except UnicodeDecodeError:
            raise BadInput(f"{path} is not UTF-8 text.") from None

    def read_file(self, path: str, start_line: int, lines: int, most: int) -> dict[str, Any]:
        every = self._text(path, self._place(path)).splitlines(keepends=True)
        text = "".join(every[start_line - 1 : start_line - 1 + lines])
        return {"content": text[:most], "cut_short": len(text) > most, "total_lines": len(every)}

    def write_file(self, path: str, content: str, append: bool = False) -> dict[str, Any]:
        place = self._place(path, changing=True)
        before = self._text(path, place) if append and place.exists() else ""
        encoded = (before + content).encode(errors="replace")
        if len(encoded) > MAX_FILE_BYTES or self.is_full(len(encoded)):
            raise BadInput("The file or the workspace would be too large. Delete some files.")
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_bytes(encoded)
        return {"bytes": len(encoded)}

    def edit_file(self, path: str, old: str, new: str) -> dict[str, Any]:
        text = self._text(path, self._place(path, changing=True))
        if (count := text.count(old)) != 1:
            raise BadInput(f"old occurs {count} times in {path}, and must occur once.")
        return self.write_file(path, text.replace(old, new))

    def delete_file(self, path: str) -> dict[str, Any]:
        link = self._place(str(Path(path).parent), changing=True) / Path(path).name
        (link if link.is_symlink() else self._place(path, changing=True)).unlink()
        return {"deleted": path}

    def is_full(self, adding: int = 0) -> bool:
        size, count = adding, 0
        for folder, folders, names in os.walk(self.root):
            count += len(folders) + len(names)
            if count > MAX_WORKSPACE_FILES:
                return True
            size += sum(map(_size, (Path(folder, name) for name in names)))
        return size > MAX_WORKSPACE_BYTES

    def first_page(self) -> bytes:
        return self._selection().files[PAGE].read()

    def _selection(self) -> Selection:
        tree = read_folder(self.root)
        page = index_of(tree)
        if page is None:
            raise BadInput("The workspace has no index.html, which is the page that players open.")
        tree.links.pop(LIB, None)
        with_libraries = tree.folders | {LIB: read_folder(LIBRARIES)}
        return select_files(replace(tree, folders=with_libraries), page)

    def bundle(self) -> Bundle:
        contents: dict[str, bytes] = {}

        def keep(content: bytes) -> str:
            contents[digest := sha256(content)] = content
            return digest

        return Bundle(self._selection().store(keep), contents.__getitem__)

    def archive(self) -> bytes:
        """The files that a playtest serves, as a zip."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for path, file in self._selection().files.items():
                archive.writestr(path, file.read())
        return packed.getvalue()


def _size(path: Path) -> int:
    try:
        return path.lstat().st_size
    except OSError:
        return 0  # The shell is running, and has just removed it.
