"""A game's files as a browser gets them: contained by headers, and complete without other hosts.

The site, the build check and the playtest all serve through this, so they see the same game.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from urllib.parse import quote, unquote

from buildoff.game.bundle import CODE, HTML, PAGE, STYLES, Bundle, Manifest, address_of, media_type

WIDTH, HEIGHT = 1280, 720
SANDBOX = "allow-scripts allow-pointer-lock allow-forms"
"""Without `allow-forms` a game's own submit handlers never run. The policy lets no form be sent."""
COPIES = "~/"
"""Below a game's own path, the folder where copies from other hosts appear."""

_DOCTYPE = re.compile(rb"<!doctype[^>]{0,300}>")
_ROOTED = rb"""((?:from|import) ?\(?["']|url\(["']?%s)/(?=[\w@.])"""
_ROOTED_IN_CODE = re.compile(_ROOTED % b"")
_ROOTED_IN_PAGE = re.compile(_ROOTED % rb"""|(?:src|href)=["']?""")
_IMPORT_MAP = re.compile(rb"""type=["']?importmap[^<]+""")
_ROOTED_IN_MAP = re.compile(rb'(:\s*")/(?=[\w@.])')
_LINK = re.compile(rb"<link\b[^<>]+", re.IGNORECASE)
_HINT = re.compile(rb"""(?<=[\s="'])(?:preconnect|dns-prefetch)(?=[\s"']|/?$)""", re.IGNORECASE)
_RELATIVE_IN_CODE = re.compile(rb"""(?:from|import) ?\(?["'](?=\.\.?/)""")
_RELATIVE_IN_STYLES = re.compile(rb"""url\(["']?(?![/#"']|[a-z]{1,9}:)""")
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
        "Connection-Allowlist": "(response-origin);webrtc=block",
        "X-DNS-Prefetch-Control": "off",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
        # A sandboxed page is foreign to its own files.
        "Access-Control-Allow-Origin": "*",
    }


def serve(bundle: Bundle, base: str, origins: Sequence[str], path: str, query: str = "") -> Reply:
    """`base` is the game's own path, with both slashes. `path` is below it, and unescaped."""
    headers, manifest = containment(base, origins), bundle.manifest
    own = path + PAGE if path.endswith("/") or not path else path
    host, _, below = path.removeprefix(COPIES).partition("/")
    address = f"{host}/{below}?{unquote(query)}".removesuffix("?")
    copy = manifest.copies.get(address) if path.startswith(COPIES) else None
    digest, kind = (copy.sha256, copy.media_type) if copy else (manifest.find(own), media_type(own))
    if digest is None:
        return Reply(404, {**headers, "Content-Type": "text/plain"}, b"The game has no such file.")
    body = bundle.read(digest)
    if kind in CODE:
        body = _as_if_at(copy.url, body, kind, base) if copy else _with_root(body, kind, base)
        body = _without_hints(_with_copies(body, manifest, base))
    if kind == HTML:
        body = _with_stand_ins(body)
    # Text in another encoding is left to its own <meta charset>.
    content_type = f"{kind}; charset=utf-8" if kind in CODE and _is_utf8(body) else kind
    return Reply(200, {**headers, "Content-Type": content_type}, body)


def _with_root(code: bytes, kind: str, root: str) -> bytes:
    """A path such as `/assets/game.js` means the top of the game, or of the host of a copy."""

    def rooted(found: re.Match[bytes]) -> bytes:
        return found[1] + root.encode()

    if kind != HTML:
        return _ROOTED_IN_CODE.sub(rooted, code)
    page = _ROOTED_IN_PAGE.sub(rooted, code)
    return _IMPORT_MAP.sub(lambda found: _ROOTED_IN_MAP.sub(rooted, found[0]), page)


def _as_if_at(url: str, code: bytes, kind: str, base: str) -> bytes:
    """A copy's paths start from where it was found, which a redirect may have changed."""
    host, _, path = address_of(url).partition("?")[0].partition("/")
    root = f"{base}{COPIES}{quote(host, safe=':')}/"
    folder = (root + quote(path[: path.rfind("/") + 1], safe="/@")).encode()
    pattern = _RELATIVE_IN_STYLES if kind == STYLES else _RELATIVE_IN_CODE
    return pattern.sub(lambda found: found[0] + folder, _with_root(code, kind, root))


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


def _without_hints(code: bytes) -> bytes:
    """Firefox and WebKit connect to a hinted host whatever the policy says."""
    return _LINK.sub(lambda link: _HINT.sub(b"no-hint", link[0]), code)


def _is_utf8(code: bytes) -> bool:
    return code.decode(errors="ignore").encode() == code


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
