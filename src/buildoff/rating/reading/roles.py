"""Which column holds what: from the layout's keywords first, then from well-known names."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import cast

from buildoff.errors import BadInput
from buildoff.rating.reading.cells import quoted, quoted_list
from buildoff.rating.reading.votes import Layout, covariate_names, listed

Roles = dict[str, list[str]]

LABELS = ("left", "right", "winner", "loser", "voter", "task", "family")
ARTIFACTS = ("left_artifact", "right_artifact")
TALLIES = ("wins", "losses", "ties")
SCORES = ("left_score", "right_score")
FLAGGED = (*LABELS, *ARTIFACTS, *TALLIES, *SCORES, "outcome", "count", "time")

SIDES = [("left", "right"), ("a", "b"), ("1", "2"), ("x", "y")]
PLAYERS = ("", "model", "system", "agent", "player", "team", "item", "option", "candidate")
# In order of preference.
KNOWN_NAMES = {
    "outcome": "outcome winner result choice preference preferred verdict vote",
    "ties": "ties draws tie draw winner_tie is_tie is_draw",
    "voter": "voter voter_id judge judge_id worker worker_id annotator annotator_id rater "
    "rater_id evaluator participant participant_id respondent respondent_id user_id user",
    "task": "task task_id question_id prompt_id prompt question brief",
    "family": "family task_family category",
    "count": "count vote_count n_votes num_votes frequency freq",
    "time": "time timestamp tstamp voted_at created_at datetime date",
    "board": "board",
    "track": "track",
    "contract": "contract",
    "simulated": "simulated",
}


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    """`Model A`, `model_a` and `modelA` are one name."""
    return re.sub(r"[\s_\-.()\ufeff\u200b]+", "", text).casefold()


@lru_cache(maxsize=64)
def _sided(*nouns: str) -> list[tuple[str, str]]:
    """The usual ways to name a pair of columns: `left_size`, `size_a`, `model_a_size`."""
    sides = [*SIDES, ("model_a", "model_b")]
    return [
        (key(form.format(noun, one)), key(form.format(noun, other)))
        for one, other in sides
        for noun in nouns
        for form in ("{1}{0}", "{0}{1}")
    ]


# A bare `a` or `1` says less than `model_a`, and `x` and `y` are more often coordinates.
SYSTEM_PAIRS = [
    ("left", "right"),
    *_sided(*PLAYERS[1:]),
    ("home", "away"),
    ("hometeam", "awayteam"),
    ("first", "second"),
    ("a", "b"),
]
WINNER_PAIRS = [(f"winner{noun}", f"loser{noun}") for noun in ("", "name", "model", "id")]
COUNT_PAIRS = [("wins", "losses"), *_sided("wins", "votes")]
TALLY_PAIRS = [*COUNT_PAIRS, *_sided("win", "winner")]
SCORE_PAIRS = [
    *_sided("score", "goals"),
    *((f"home{noun}", f"away{noun}") for noun in ("score", "goals", "points")),
]
TIE_MARKS = ("istie", "isdraw", "tie", "draw")
KNOWN_KEYS = {role: [key(name) for name in names.split()] for role, names in KNOWN_NAMES.items()}


class Header:
    """A row of column names, each of which can be taken for one role."""

    def __init__(self, source: str, names: Sequence[str]) -> None:
        self.source = source
        self.names = names
        self.free: dict[str, list[str]] = {}
        for name in names:
            self.free.setdefault(key(name), []).append(name)

    def problem(self, what: str) -> BadInput:
        columns = quoted_list(name for name in self.names if name)
        return BadInput(f"{self.source}: {what} Its columns are {columns}.")

    def find(self, name: str, flag: str) -> str:
        exact = [found for found in self.names if found == name]
        matches = exact or [found for found in self.names if key(found) == key(name)]
        if not matches:
            raise self.problem(f"there is no column {quoted(name)} for --{flag}.")
        return self._only(matches)

    def claim(self, name: str, flag: str) -> list[str]:
        """The column that a flag names, or the several that it joins with + or a comma."""
        whole = any(key(found) == key(name) for found in self.names)
        found = [self.find(part, flag) for part in ([name] if whole else re.split("[+,]", name))]
        for part in found:
            self.free.pop(key(part), None)
        return found

    def take(self, keys: Iterable[str]) -> list[str]:
        return next(([self._only(self.free.pop(name))] for name in keys if name in self.free), [])

    def take_pair(self, roles: Sequence[str], pairs: Iterable[tuple[str, str]]) -> Roles:
        for pair in pairs:
            if pair[0] in self.free and pair[1] in self.free:
                return {role: self.take([name]) for role, name in zip(roles, pair, strict=True)}
        return {}

    def _only(self, matches: list[str]) -> str:
        if len(matches) > 1:
            raise self.problem(f"two columns are called {quoted(matches[0])}. Rename one of them.")
        return matches[0]


def assign_roles(header: Header, layout: Layout) -> Roles:
    for name in listed(layout.get("ignore")):
        header.claim(name, "ignore")
    roles = _flagged(header, layout)
    _find_systems(header, roles)
    _find_outcome(header, roles)
    _find_pair(header, roles, ARTIFACTS, _sided("artifact", "artifact_id"))
    for name in covariate_names(layout):
        roles |= _covariate(header, roles, name)
    for role, keys in KNOWN_KEYS.items():
        if role not in ("outcome", "ties"):
            _find_optional(header, roles, role, keys)
    return roles


def number_columns(roles: Roles) -> set[str]:
    """The columns in which a number counts for its value, and not for its spelling."""
    spelt = (*LABELS, *ARTIFACTS, "board", "track", "contract")
    return {name for role, names in roles.items() if role not in spelt for name in names}


def header_score(names: Sequence[str], layout: Layout) -> tuple[bool, int]:
    """How much a row looks like the header: whether it would do, then how many cells it has."""
    try:
        assign_roles(Header("", names), layout)
    except BadInput:
        return False, sum(map(bool, names))
    return True, 0


def _flagged(header: Header, layout: Layout) -> Roles:
    roles: Roles = {}
    for role in FLAGGED:
        flag = role.replace("_", "-")
        names = listed(cast("str | None", layout.get(role)))
        found = [column for name in names for column in header.claim(name, flag)]
        if len(found) > 1 and role not in (*LABELS, *ARTIFACTS):
            raise header.problem(f"--{flag} takes one column.")
        if found:
            roles[role] = found
    return roles


def _find_pair(
    header: Header, roles: Roles, pair: Sequence[str], known: Sequence[tuple[str, str]]
) -> bool:
    """Fills in two roles that only make sense together, and says whether they are there."""
    missing = [role for role in pair if role not in roles]
    if len(missing) == 2:
        roles |= header.take_pair(pair, known)
    elif missing:
        role = missing[0]
        roles[role] = header.take(names[pair.index(role)] for names in known)
        if not roles[role]:
            flags = " and ".join(f"--{name.replace('_', '-')}" for name in pair)
            raise header.problem(f"{flags} go together. Give both.")
    return pair[0] in roles


def _find_systems(header: Header, roles: Roles) -> None:
    if "loser" in roles and ("left" in roles or "right" in roles):
        raise header.problem(
            "--loser takes the place of --left and --right. Give one or the other."
        )
    if "loser" not in roles and _find_pair(header, roles, ("left", "right"), SYSTEM_PAIRS):
        return
    if not _find_pair(header, roles, ("winner", "loser"), WINNER_PAIRS):
        raise header.problem(
            "found no pair of columns that name the two systems. "
            "Give them with --left and --right, or with --winner and --loser."
        )


def _find_outcome(header: Header, roles: Roles) -> None:
    tallied, scored = (bool(roles.keys() & pair) for pair in (TALLIES[:2], SCORES))
    named = "winner" in roles and "loser" not in roles
    given = ("outcome" in roles) + tallied + scored + named
    if given > 1:
        raise header.problem(
            "give only one of --outcome, --winner, --wins with --losses, and the two scores."
        )
    if "loser" in roles and not tallied and not scored:
        # Such a table can still mark its ties, and reading those as wins would be wrong.
        _find_optional(header, roles, "outcome", KNOWN_KEYS["outcome"])
        _find_optional(header, roles, "ties", KNOWN_KEYS["ties"])
        return
    if not given:
        _find_outcome_column(header, roles)
    if roles.keys() & {"outcome", "winner"} and not (tallied or scored):
        _find_optional(header, roles, "ties", TIE_MARKS)
    elif not scored and _find_pair(header, roles, TALLIES[:2], TALLY_PAIRS):
        _find_optional(header, roles, "ties", KNOWN_KEYS["ties"])
    elif not _find_pair(header, roles, SCORES, SCORE_PAIRS):
        raise header.problem(
            "found no column that says who won. Give it with --outcome, or give --left-score and "
            "--right-score, or columns of counts with --wins, --losses and --ties."
        )


def _find_optional(header: Header, roles: Roles, role: str, keys: Iterable[str]) -> None:
    if role not in roles and (found := header.take(keys)):
        roles[role] = found


def _find_outcome_column(header: Header, roles: Roles) -> None:
    _find_optional(header, roles, "outcome", KNOWN_KEYS["outcome"])
    if "outcome" in roles and (counts := header.take_pair(TALLIES[:2], COUNT_PAIRS)):
        outcome, wins, losses = (quoted(names[0]) for names in (roles["outcome"], *counts.values()))
        raise header.problem(
            f"a row could be one vote or many. Pass --outcome {outcome} if it is one, "
            f"or --wins {wins} --losses {losses} if those count votes."
        )


def _covariate(header: Header, roles: Roles, name: str) -> Roles:
    pair = (f"left_{name}", f"right_{name}")
    taken = pair == ARTIFACTS or pair[0] in roles
    found = {} if taken else header.take_pair(pair, _sided(name))
    if not found:
        raise header.problem(
            f"the covariate {quoted(name)} needs a column of numbers for each side, "
            f"such as {pair[0]} and {pair[1]}, or {name}_a and {name}_b."
        )
    return found
