"""What a page, a script or a style sheet asks the browser to load, as far as its text shows."""

import json
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import Any

from buildoff.game.bundle import HTML, MEDIA_TYPES, SCRIPT, STYLES

# Every repeat is bounded, because a game's text must not be able to make a scan slow.
_QUOTED = r"""["'`]([^"'`\s<>{}\\]{1,2000})["'`]"""
_IMPORT = re.compile(rf"(?:from|import)\s{{0,40}}(?:\(\s{{0,40}})?{_QUOTED}(?! ?\+)")
_LITERAL = re.compile(_QUOTED)
_ASSET = re.compile(rf"\w\.(?:{'|'.join([*MEDIA_TYPES, 'json'])})(?:$|[?#])", re.IGNORECASE)
_COMMENT_LINE = re.compile(r"^[ \t]{0,80}(?://|\* ).*", re.MULTILINE)
_IN_STYLES = re.compile(
    r"""url\(\s{0,40}["']?([^"'()\s]{1,2000})["']?\s{0,40}\)|@import\s{0,40}["']([^"']{1,2000})"""
)
_LOADED_LINKS = {"stylesheet", "modulepreload", "preload"}
_WITH_SOURCE = {"script", "img", "audio", "video", "source"}


@dataclass
class References:
    urls: list[str] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)
    """Specifiers, which an import map may turn into URLs."""
    import_map: dict[str, str] = field(default_factory=dict)


def references_in(text: str, media_type: str) -> References:
    found = References()
    if media_type == HTML:
        _Page(found).feed(text)
    elif media_type == SCRIPT:
        _scan_script(text, found)
    elif media_type == STYLES:
        _scan_styles(text, found)
    return found


def _scan_script(text: str, found: References) -> None:
    text = _COMMENT_LINE.sub("", text)
    modules = _IMPORT.findall(text)
    found.modules += modules
    literals = set(_LITERAL.findall(text)) - set(modules)
    found.urls += sorted(u for u in literals if _ASSET.search(u) and ".htm" not in u.lower())


def _scan_styles(text: str, found: References) -> None:
    found.urls += [url or imported for url, imported in _IN_STYLES.findall(text)]


def _mapped(text: str) -> dict[str, str]:
    try:
        document: Any = json.loads(text)
        tables = [*document.get("scopes", {}).values(), document.get("imports", {})]
        return {k: v for table in tables for k, v in table.items() if isinstance(v, str)}
    except (ValueError, AttributeError, RecursionError):
        return {}  # A browser ignores a broken import map too.


class _Page(HTMLParser):
    def __init__(self, found: References) -> None:
        super().__init__()
        self._found, self._inside = found, ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: (value or "").strip() for name, value in attrs}
        self._inside = "importmap" if given.get("type", "").lower() == "importmap" else tag
        if tag in _WITH_SOURCE and given.get("src"):
            self._found.urls.append(given["src"])
        if tag == "link" and _LOADED_LINKS & {*given.get("rel", "").lower().split()}:
            self._found.urls.append(given.get("href", ""))
        _scan_styles(given.get("style", ""), self._found)

    def handle_endtag(self, tag: str) -> None:
        self._inside = ""

    def handle_data(self, data: str) -> None:
        if self._inside == "importmap":
            self._found.import_map |= _mapped(data)
        elif self._inside == "script":
            _scan_script(data, self._found)
        elif self._inside == "style":
            _scan_styles(data, self._found)

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """As a browser reads it. Older Pythons raise an error for an unknown kind."""
        return self.parse_bogus_comment(i)
