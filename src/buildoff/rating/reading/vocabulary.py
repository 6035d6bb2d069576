"""What the words and codes in an outcome column mean."""

import re
from collections.abc import Mapping
from typing import Any

import polars as pl

from buildoff.errors import BadInput
from buildoff.rating.reading.cells import quoted, spread
from buildoff.rating.reading.labels import folded
from buildoff.rating.reading.numbers import parse_numbers
from buildoff.rating.reading.roles import Roles, key

# An outcome is the left side's share, or one of these.
SKIP, BOTH_BROKEN = -1.0, -2.0
MEANINGS = {"left": 1.0, "right": 0.0, "tie": 0.5, "skip": SKIP, "bothbroken": BOTH_BROKEN}
BOTH_BAD = ("tiebothbad", "bothbad")
WORDS = {
    **MEANINGS,
    **dict.fromkeys(("modela", "a", "first"), 1.0),
    **dict.fromkeys(("modelb", "b", "second"), 0.0),
    **dict.fromkeys(("draw", "tied", "equal", "nopreference", *BOTH_BAD), 0.5),
    "skipped": SKIP,
}
EXPLAIN = "--outcome-values 1=left,2=right,0=tie"
# What a word in a side's header makes that side's own, wherever it stands.
OWN_WORDS = {
    "a": ("a", "modela"),
    "b": ("b", "modelb"),
    "home": ("h", "home"),
    "away": ("a", "away"),
    "left": ("left",),
    "right": ("right",),
}


def _codes(values: pl.Series) -> list[str | float]:
    """What a code is looked up by, so that 1, 1.0 and +1 are one code, and so are Win and win."""
    pairs = zip(values, parse_numbers(values), strict=True)
    return [folded(value) if number is None else number for value, number in pairs]


def _explained_codes(given: str | Mapping[Any, str | float]) -> dict[str | float, float]:
    if isinstance(given, str):
        pairs = [item.rpartition("=")[::2] for item in given.split(",") if item.strip()]
    else:
        pairs = [(str(code), str(meaning)) for code, meaning in given.items()]
    codes, words = (pl.Series([pair[i].strip() for pair in pairs], dtype=pl.String) for i in (0, 1))
    explained: dict[str | float, float] = {}
    for code, word, share in zip(_codes(codes), words, parse_numbers(words), strict=True):
        meaning = share if share is not None and 0 <= share <= 1 else MEANINGS.get(key(word))
        if code == "" or meaning is None or explained.setdefault(code, meaning) != meaning:
            raise BadInput(
                f"--outcome-values: cannot use {quoted(word)}. Give each code once, with left, "
                f"right, tie, skip, both_broken or a share from 0 to 1, as in {EXPLAIN}."
            )
    return explained


def explained_meanings(
    values: pl.Series, given: str | Mapping[Any, str | float] | None
) -> pl.Series:
    if not given:
        return pl.repeat(None, len(values), dtype=pl.Float64, eager=True)
    return pl.Series(list(map(_explained_codes(given).get, _codes(values))), dtype=pl.Float64)


def usual_meanings(
    values: pl.Series, words: list[str], roles: Roles, explained: pl.Series
) -> pl.Series:
    known = dict(WORDS)
    if explained.is_in([0.0, 1.0]).any():
        # Beside the user's own code for a side, A may as well be Away.
        del known["a"], known["b"]
    if "loser" in roles:
        # A side only says where the winner stood.
        known = {word: meaning or 1.0 for word, meaning in known.items()} | {"win": 1, "won": 1}
    else:
        known |= _header_words(roles)
    found = [word for word in words if key(word) in known]
    meanings = pl.Series([known[key(word)] for word in found], dtype=pl.Float64)
    return spread(values, pl.Series(found, dtype=pl.String), meanings)


def _header_words(roles: Roles) -> dict[str, float]:
    """Under `HomeTeam` and `AwayTeam`, A is the right side. So it is after `--right model_a`."""
    headers = {MEANINGS[side]: roles[side][0] for side in ("left", "right")}
    parts = {
        meaning: {part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", header)}
        | {part for part in ("home", "away") if key(header).startswith(part)}
        for meaning, header in headers.items()
    }
    known = {
        word: meaning
        for meaning, own in parts.items()
        for part in own - parts[1 - meaning]
        for word in OWN_WORDS.get(part, ())
    }
    if "home" in known:
        known["d"] = 0.5
    return known | {key(header): meaning for meaning, header in headers.items()}
