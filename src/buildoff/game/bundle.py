"""A game as it is stored: a manifest of paths and hashes, over content that is stored once."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, ConfigDict

from buildoff.hashing import canonical_json

PAGE = "index.html"
HTML, SCRIPT, STYLES = "text/html", "text/javascript", "text/css"
CODE = (HTML, SCRIPT, STYLES)
BINARY = "application/octet-stream"
# Our own table, because the operating system's differs between machines.
MEDIA_TYPES = {
    **dict.fromkeys(["html", "htm"], HTML),
    **dict.fromkeys(["js", "mjs", "cjs"], SCRIPT),
    "css": STYLES,
    "wasm": "application/wasm",
    **{name: f"image/{name}" for name in ("png", "jpeg", "gif", "webp", "avif", "bmp")},
    "jpg": "image/jpeg",
    "svg": "image/svg+xml",
    "ico": "image/x-icon",
    **{name: f"audio/{name}" for name in ("ogg", "wav", "flac", "aac")},
    "mp3": "audio/mpeg",
    "m4a": "audio/mp4",
    **{name: f"video/{name}" for name in ("mp4", "webm")},
    **{name: f"font/{name}" for name in ("woff", "woff2", "ttf", "otf")},
    **dict.fromkeys(["glb", "gltf", "bin", "obj", "mtl", "fbx", "hdr", "exr", "ktx2"], BINARY),
}
DATA_TYPES = {"json": "application/json", "xml": "application/xml", "txt": "text/plain"}
_LIBRARY_FOLDERS = {"lib", "libs", "vendor", "node_modules"}


def extension(path: str) -> str:
    return posixpath.splitext(path)[1][1:].lower()


def media_type(path: str) -> str:
    return MEDIA_TYPES.get(extension(path)) or DATA_TYPES.get(extension(path), BINARY)


def is_authored(path: str) -> bool:
    """Code that the maker wrote, as far as its name shows."""
    in_library = not _LIBRARY_FOLDERS.isdisjoint(path.lower().split("/")[:-1])
    return media_type(path) in CODE and not in_library and ".min." not in path.lower()


def address_of(url: str) -> str:
    """What a copy is filed under: the URL less its scheme, unescaped."""
    parts = urlsplit(url)
    return unquote(f"{parts.netloc.lower()}{parts.path or '/'}?{parts.query}").removesuffix("?")


class Copy(BaseModel):
    """A file from another host. `url` is where it was found, after any redirects."""

    model_config = ConfigDict(frozen=True)

    url: str
    sha256: str
    media_type: str


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    files: dict[str, str]
    """SHA-256 by path."""
    copies: dict[str, Copy] = {}
    """By address."""

    def encode(self) -> bytes:
        return canonical_json(self.model_dump())

    def digests(self) -> set[str]:
        return {*self.files.values(), *(copy.sha256 for copy in self.copies.values())}

    def url_of(self, address: str) -> str:
        """An address that has no copy, with the scheme of the others from its host."""
        host = address.partition("/")[0]
        alike = (c.url for known, c in self.copies.items() if known.startswith(f"{host}/"))
        return f"{urlsplit(next(alike, 'https:')).scheme}://{address}"

    def find(self, path: str) -> str | None:
        """In any letter case, as on the disks where many games are written."""
        return self.files.get(path) or self._by_lower_case.get(path.lower())

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {path.lower(): digest for path, digest in self.files.items()}


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    read: Callable[[str], bytes]
    """Content by SHA-256."""

    def text(self, digest: str) -> str:
        return self.read(digest).decode("utf-8-sig", errors="replace")

    def authored(self) -> Iterator[tuple[str, str]]:
        """The path and text of each file of the maker's own code."""
        files = sorted(self.manifest.files.items())
        return ((path, self.text(digest)) for path, digest in files if is_authored(path))

    @property
    def is_empty(self) -> bool:
        page = self.manifest.find(PAGE)
        return page is None or not self.text(page).strip()
