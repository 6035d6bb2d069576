"""What a game's own code shows: its size, the controls it needs, and whether it names its maker."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from buildoff.game.bundle import Bundle

MAX_MENTIONS = 5
_KEYS = re.compile(r"key(?:down|up|press)|keyboard\.|keyisdown|requestpointerlock")
_TOUCH = re.compile(r"touch(?:start|move|end)")
# A model often signs with its family's or its company's name, and not with its id.
_FAMILIES = (
    ("claude", "anthropic"),
    ("gpt", "chatgpt", "openai", "codex"),
    ("gemini", "gemma", "deepmind"),
    ("grok", "xai"),
    ("llama",),
    ("mistral", "codestral", "devstral"),
    ("qwen", "alibaba"),
    ("deepseek",),
    ("kimi", "moonshot"),
    ("glm", "zhipu"),
)


@dataclass(frozen=True)
class Traits:
    files: int
    lines: int
    needs_keyboard: bool


def traits_of(bundle: Bundle) -> Traits:
    texts = [text.lower() for _, text in bundle.authored()]
    return Traits(
        files=len(texts),
        lines=sum(len(text.splitlines()) for text in texts),
        needs_keyboard=any(map(_KEYS.search, texts)) and not any(map(_TOUCH.search, texts)),
    )


def mentions(texts: Iterable[tuple[str, str]], names: Iterable[str]) -> list[str]:
    """Where any of the places' texts holds one of a maker's names, however it is punctuated."""
    spellings = [re.findall(r"[^\W\d_]+|\d+", re.split("[/:]", name.lower())[-1]) for name in names]
    words = {word for spelling in spellings for word in spelling}
    whole = [r"[\W_]{0,2}".join(spelling) for spelling in spellings if len("".join(spelling)) > 3]
    families = [word for family in _FAMILIES if words.intersection(family) for word in family]
    if not whole and not families:
        return []
    pattern = re.compile(rf"(?:{'|'.join(whole + families)})(?![a-z])")
    found = []
    for place, text in texts:
        lowered = text.lower()
        for hit in pattern.finditer(lowered):
            around = lowered[max(0, hit.start() - 30) : hit.end() + 30]
            if not lowered[hit.start() - 1 : hit.start()].isalnum() and not _is_encoded(around):
                found.append(f"{place}: {' '.join(filter(str.isprintable, around.split()))}")
                break
    return found[:MAX_MENTIONS]


def _is_encoded(text: str) -> bool:
    """Base64 spells every short word sooner or later."""
    return re.fullmatch(r"[a-z0-9+/]{60,}", text) is not None
