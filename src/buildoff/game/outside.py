"""What a game loads from other hosts, through import maps and imports of imports."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from buildoff.game.bundle import CODE, PAGE, SCRIPT, Bundle, Copy, address_of, media_type
from buildoff.game.references import references_in

MAX_OUTSIDE = 500
MAX_REFERENCES = 20_000
MAX_PREFIX_CHARACTERS = 200
_HOME = "https://game.invalid/"


@dataclass(frozen=True)
class Outside:
    copies: dict[str, Copy]
    missing: list[str]
    """The URLs that have no copy."""


def trace(
    bundle: Bundle, fetch: Callable[[str], Copy | None] | None = None, also: Iterable[str] = ()
) -> Outside:
    """Without `fetch`, no host is contacted. `also` are URLs that the game was seen to ask for."""
    copies, missing = dict(bundle.manifest.copies), list[str]()
    waiting, seen = deque([_HOME + PAGE, *also]), set[str]()
    import_map: dict[str, str] = {}
    read: set[tuple[str, str]] = set()
    while waiting and len(seen) < MAX_REFERENCES:
        url = waiting.popleft()
        if url in seen:
            continue
        seen.add(url)
        if url.startswith(_HOME):
            path = unquote(urlsplit(url).path[1:])
            digest, kind = bundle.manifest.find(path), media_type(path)
        elif copy := _copy_of(url, copies, fetch if len(missing) < MAX_OUTSIDE else None):
            url, digest, kind = copy.url, copy.sha256, copy.media_type
        else:
            missing.append(url)
            continue
        # A query makes another URL of the same file, which is not read again.
        if digest and kind in CODE and (place := (digest, url.partition("?")[0])) not in read:
            read.add(place)
            waiting.extend(_loaded_by(url, bundle.text(digest), kind, import_map))
    return Outside(copies, sorted(missing)[:MAX_OUTSIDE])


def _copy_of(
    url: str, copies: dict[str, Copy], fetch: Callable[[str], Copy | None] | None
) -> Copy | None:
    address = address_of(url)
    if address not in copies and fetch and len(copies) < MAX_OUTSIDE and (copy := fetch(url)):
        copies[address] = copies[address_of(copy.url)] = copy
    return copies.get(address)


def _loaded_by(url: str, text: str, kind: str, import_map: dict[str, str]) -> list[str]:
    found = references_in(text, kind)
    mapped = list(found.import_map.items())[:MAX_REFERENCES]
    import_map |= {name: _joined(url, to) or "" for name, to in mapped}
    # A library's strings are mostly documentation, and its assets are the page's to name.
    is_library = kind == SCRIPT and not url.startswith(_HOME)
    plain = [] if is_library else found.urls
    modules = (_resolved(module, import_map) for module in found.modules[:MAX_REFERENCES])
    targets = [*modules, *plain[:MAX_REFERENCES]]
    return [joined for target in targets if target and (joined := _joined(url, target))]


def _resolved(specifier: str, import_map: dict[str, str]) -> str | None:
    if specifier in import_map:
        return import_map[specifier]
    for end in reversed(
        [at + 1 for at, c in enumerate(specifier[:MAX_PREFIX_CHARACTERS]) if c == "/"]
    ):
        if specifier[:end] in import_map:
            return import_map[specifier[:end]] + specifier[end:]
    return specifier if specifier.startswith(("/", "./", "../", "http:", "https:")) else None


def _joined(base: str, target: str) -> str | None:
    try:
        url = urldefrag(urljoin(base, target)).url
        parts = urlsplit(url)
    except ValueError:
        return None
    is_web = parts.scheme in ("http", "https") and parts.hostname
    return url if is_web and url.isprintable() and len(url) <= 2_000 else None
