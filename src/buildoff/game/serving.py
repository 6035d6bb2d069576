"""A game's files as a browser gets them: contained by headers, and complete without other hosts.

The site, the build check and the playtest all serve through this, so they see the same game.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from urllib.parse import quote, unquote, urlsplit

from buildoff.game.bundle import CODE, HTML, PAGE, Bundle, Manifest, address_of, media_type

WIDTH, HEIGHT = 1280, 720
SANDBOX = "allow-scripts allow-pointer-lock"
COPIES = "~/"
"""Below a game's own path, the folder where copies from other hosts appear."""

_DOCTYPE = re.compile(rb"<!doctype[^>]{0,300}>")
_ROOTED = rb"""((?:from|import) ?\(?["']|url\(["']?%s)/(?=[\w@.])"""
_ROOTED_IN_CODE = re.compile(_ROOTED % b"")
_ROOTED_IN_PAGE = re.compile(_ROOTED % rb"""|(?:src|href)=["']?|": ?\"""")
_INTEGRITY = re.compile(rb"""\sintegrity=(?=["']?sha)""")


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes = b""


def containment(base: str, origins: Sequence[str]) -> dict[str, str]:
    """Gives the game an origin of its own, and lets it load from below `base` and nowhere else."""
    own = " ".join(origin + base for origin in origins)
    local = f"{own} blob: data:"
    policy = (
        f"sandbox {SANDBOX}; default-src {local}; "
        f"script-src {local} 'unsafe-inline' 'unsafe-eval' 'wasm-unsafe-eval'; "
        f"style-src {local} 'unsafe-inline'; worker-src blob: data:; frame-src 'none'; "
        f"object-src 'none'; form-action 'none'; base-uri {own}; frame-ancestors 'self'"
    )
    return {
        "Content-Security-Policy": policy,
        # Covers what a content security policy cannot: WebRTC, preconnects and navigations.
        "Connection-Allowlist": "(response-origin);redirects=allow;webrtc=block",
        "X-DNS-Prefetch-Control": "off",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
        # A sandboxed page is foreign to its own files.
        "Access-Control-Allow-Origin": "*",
    }


def serve(bundle: Bundle, base: str, origins: Sequence[str], path: str, query: str = "") -> Reply:
    """`base` is the game's own path, with both slashes. `path` is below it, and unescaped."""
    headers, manifest, root = containment(base, origins), bundle.manifest, base
    path = path + PAGE if path.endswith("/") or not path else path
    digest, kind = manifest.find(path), media_type(path)
    if path.startswith(COPIES):
        address = f"{path.removeprefix(COPIES).removesuffix(PAGE)}?{unquote(query)}".rstrip("?")
        if copy := manifest.copies.get(address):
            if address_of(copy.url) != address:
                # A module's relative imports start from where it was really found.
                moved = base + COPIES + quote(address_of(copy.url), safe="/?&=@:+,;")
                return Reply(307, {**headers, "Location": moved})
            digest, kind = copy.sha256, copy.media_type
            root = f"{base}{COPIES}{quote(urlsplit(copy.url).netloc.lower(), safe=':')}/"
    if digest is None:
        return Reply(404, {**headers, "Content-Type": "text/plain"}, b"The game has no such file.")
    body = bundle.read(digest)
    if kind in CODE:
        body = _with_copies(_with_root(body, kind, root), manifest, base)
    if kind == HTML:
        body = _with_stand_ins(body)
    content_type = f"{kind}; charset=utf-8" if kind in CODE else kind
    return Reply(200, {**headers, "Content-Type": content_type}, body)


def _with_root(code: bytes, kind: str, root: str) -> bytes:
    """A path such as `/assets/game.js` means the top of the game, or of the host of a copy."""
    pattern = _ROOTED_IN_PAGE if kind == HTML else _ROOTED_IN_CODE
    return pattern.sub(lambda found: found[1] + root.encode(), code)


def _with_copies(code: bytes, manifest: Manifest, base: str) -> bytes:
    """Only the host is replaced, which also serves prefixes and URLs that a script assembles."""
    hosts = {address.partition("/")[0].encode() for address in manifest.copies}
    if not hosts:
        return code
    names = b"|".join(map(re.escape, sorted(hosts)))
    pattern = re.compile(rb"(?:https?:)?//(%s)(?![\w.:-])" % names, re.IGNORECASE)
    code = pattern.sub(lambda found: (base + COPIES).encode() + found[1].lower(), code)
    # A copy may have been rewritten in turn, so its published hash no longer holds.
    return _INTEGRITY.sub(b" data-integrity=", code)


def _with_stand_ins(page: bytes) -> bytes:
    """After the doctype, since anything before that would change the page's layout."""
    doctype = _DOCTYPE.search(page[:4_096].lower().partition(b"<script")[0])
    at = doctype.end() if doctype else len(BOM_UTF8) * page.startswith(BOM_UTF8)
    return page[:at] + _stand_ins() + page[at:]


@cache
def _stand_ins() -> bytes:
    script = (files("buildoff.game") / "stand_ins.js").read_bytes()
    # On one line, so that the line numbers in the game's errors stay true.
    lines = (line.strip() for line in script.splitlines())
    return b"<script>%s</script>" % b" ".join(x for x in lines if not x.startswith(b"//"))
