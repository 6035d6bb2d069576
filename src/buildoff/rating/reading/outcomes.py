"""Who won: a word, the winner's name, a share, or a code that the user has explained."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from buildoff.errors import BadInput
from buildoff.rating.reading.cells import Cells, counted, distinct, quoted, quoted_list, spread
from buildoff.rating.reading.labels import alike, as_text, folded, label
from buildoff.rating.reading.numbers import parse_numbers, read_yes_or_no
from buildoff.rating.reading.roles import Roles, key
from buildoff.rating.reading.votes import Layout

# An outcome is the left side's share, or one of these.
SKIP, BOTH_BROKEN = -1.0, -2.0
MEANINGS = {"left": 1.0, "right": 0.0, "tie": 0.5, "skip": SKIP, "bothbroken": BOTH_BROKEN}
BOTH_BAD = ("tiebothbad", "bothbad")
WORDS = {
    **MEANINGS,
    **dict.fromkeys(("modela", "a", "first"), 1.0),
    **dict.fromkeys(("modelb", "b", "second"), 0.0),
    **dict.fromkeys(("draw", "tied", "equal", *BOTH_BAD), 0.5),
    "skipped": SKIP,
}
EXPLAIN = "--outcome-values 1=left,2=right,0=tie"


def read_outcomes(
    cells: Cells, roles: Roles, layout: Layout, sides: tuple[pl.Series, pl.Series], names: list[str]
) -> pl.Series:
    if "loser" in roles and "outcome" not in roles:
        if "ties" in roles:
            return 1 - read_yes_or_no(cells, roles["ties"][0]).cast(pl.Float64) / 2
        return pl.repeat(1.0, len(cells), eager=True)
    source = roles.get("outcome") or roles["winner"]
    column = cells[source[0]]
    if not _holds_plain_shares(column, roles, layout, names):
        column = label(cells, source)
        outcomes = _interpret(cells, column, roles, layout, sides, names)
    else:
        outcomes = column
    if not column.has_nulls():
        return outcomes
    if not layout.get("skip_blank"):
        problem = "the outcome is blank. Fill it in, or pass --skip-blank to skip such rows."
        cells.refuse(column.is_null(), problem)
    cells.notes.append(f"Skipped {counted(column.null_count(), 'row')} with a blank outcome.")
    return outcomes.fill_null(SKIP)


def _is_vote_table(roles: Roles) -> bool:
    """Only our own layout defines what 0 and 1 mean."""
    return all(key(roles.get(role, [""])[0]) == role for role in ("left", "right", "outcome"))


def _holds_plain_shares(column: pl.Series, roles: Roles, layout: Layout, names: list[str]) -> bool:
    """The quick way for a frame made by a program."""
    return (
        column.dtype == pl.Float64
        and _is_vote_table(roles)
        and not layout.get("outcome_values")
        and not {"0", "1"} <= set(names)
        and not ((column < 0) | (column > 1)).any()
    )


def _interpret(
    cells: Cells,
    column: pl.Series,
    roles: Roles,
    layout: Layout,
    sides: tuple[pl.Series, pl.Series],
    names: list[str],
) -> pl.Series:
    values = distinct(column)
    if values.is_empty():
        return pl.repeat(None, len(column), dtype=pl.Float64, eager=True)
    # Shares can all differ, so only the values that are no numbers are looked at one by one.
    numbers = parse_numbers(values)
    words = values.filter(numbers.is_null()).to_list()
    explained = _explained(values, layout.get("outcome_values"))
    meanings = _first_known(explained, _look_up(values, words, roles))
    if not layout.get("outcome_values") and _takes_shares(numbers, roles):
        meanings = _first_known(meanings, _only(numbers, numbers.is_between(0, 1)))
    outcomes = spread(column, values, meanings)
    system_names = {folded(name) for name in names}
    named = values.is_in([*names, *(word for word in words if folded(word) in system_names)])
    if (maybe_names := named & explained.is_null()).any():
        winners = spread(column, values, _only(values, maybe_names).cast(column.dtype))
        outcomes = _reconcile(cells, column, outcomes, _by_name(winners, sides), roles)
    if outcomes.null_count() > column.null_count():
        unknown = outcomes.is_null() & column.is_not_null()
        cells.refuse(unknown, lambda row: _unknown(column[row], values, sides, row))
    plain = ~named & explained.is_null()
    _note_conventions(cells, values.filter(plain & numbers.is_null()), numbers.filter(plain), roles)
    return outcomes


def _first_known(first: pl.Series, second: pl.Series) -> pl.Series:
    return first.zip_with(first.is_not_null(), second)


def _only(values: pl.Series, kept: pl.Series) -> pl.Series:
    return values.set(~kept.fill_null(False), None)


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


def _explained(values: pl.Series, given: str | Mapping[Any, str | float] | None) -> pl.Series:
    if not given:
        return pl.repeat(None, len(values), dtype=pl.Float64, eager=True)
    return pl.Series(list(map(_explained_codes(given).get, _codes(values))), dtype=pl.Float64)


def _look_up(values: pl.Series, words: list[str], roles: Roles) -> pl.Series:
    if "loser" in roles:
        known = WORDS | {"win": 1.0, "won": 1.0}
    else:
        # `home` and `away`, under columns of those names.
        known = WORDS | {key(roles[side][0]): MEANINGS[side] for side in ("left", "right")}
    found = [word for word in words if key(word) in known]
    meanings = pl.Series([known[key(word)] for word in found], dtype=pl.Float64)
    return spread(values, pl.Series(found, dtype=pl.String), meanings)


def _takes_shares(numbers: pl.Series, roles: Roles) -> bool:
    """A fraction shows that numbers are shares. Under `winner` it does not show whose."""
    if _is_vote_table(roles):
        return True
    named_freely = "outcome" in roles and key(roles["outcome"][0]) != "winner"
    return named_freely and bool(numbers.is_between(0, 1, closed="none").any())


def _by_name(winners: pl.Series, sides: tuple[pl.Series, pl.Series]) -> pl.Series:
    """1 or 0 where the outcome names one side, exactly or else in another letter case."""
    outcomes = _matches(winners, sides)
    if outcomes.null_count() == winners.null_count():
        return outcomes
    loose = _matches(_fold(winners), (_fold(sides[0]), _fold(sides[1])))
    return _first_known(outcomes, loose)


def _fold(column: pl.Series) -> pl.Series:
    values = distinct(column)
    return spread(column, values, pl.Series([folded(value) for value in values], dtype=pl.String))


def _matches(winners: pl.Series, sides: tuple[pl.Series, pl.Series]) -> pl.Series:
    left, right = (pl.lit(pl.Series.eq(*alike(as_text(winners), side))) for side in sides)
    return pl.select(pl.when(left != right).then(left.cast(pl.Float64))).to_series()


def _reconcile(
    cells: Cells, column: pl.Series, as_words: pl.Series, as_names: pl.Series, roles: Roles
) -> pl.Series:
    """Systems called A and B, or `tie`, can make a value both a word and a name.

    The column as a whole decides, when only one of the two readings fits all of it.
    """
    either = _first_known(as_names, as_words)
    conflicts = as_words != as_names
    if "outcome" not in roles or not conflicts.any():
        return either
    words_fit = as_words.null_count() == column.null_count()
    names_fit = not (as_names.is_null() & as_words.is_in([0.0, 1.0])).any()
    if words_fit and not names_fit:
        return as_words
    if names_fit and not words_fit:
        # In a column of names, `tie` is still a tie, and so is in doubt where it is also a name.
        conflicts &= ~as_words.is_in([0.0, 1.0])
    cells.refuse(
        conflicts,
        lambda row: (
            f"outcome {quoted(column[row])} is ambiguous: it is also the name of one of the two "
            f"systems. If the column holds the winner's name, pass --winner "
            f"{quoted(roles['outcome'][0])}. Otherwise say what it means, as in "
            "--outcome-values A=left,B=right."
        ),
    )
    return either


def _unknown(value: str, values: pl.Series, sides: tuple[pl.Series, pl.Series], row: int) -> str:
    numbers = parse_numbers(values)
    is_code = numbers.filter(values == value)[0] is not None or key(value) in ("true", "false")
    if is_code:
        return (
            f"outcome {quoted(value)} is a bare code, and codes are never guessed. The column "
            f"holds {quoted_list(values.sort())}. Say what each code means, as in {EXPLAIN}. "
            "A vote table's own `outcome` column takes the left side's share from 0 to 1."
        )
    return (
        f"outcome {quoted(value)} is unknown. Use left, right, tie, skip, a number from 0 to 1, "
        f"or the winner's name ({quoted(sides[0][row])} or {quoted(sides[1][row])}). "
        "Explain other words as in --outcome-values win=left,loss=right."
    )


def _note_conventions(cells: Cells, words: pl.Series, numbers: pl.Series, roles: Roles) -> None:
    if both_bad := sorted(word for word in words if key(word) in BOTH_BAD):
        cells.notes.append(
            f"{quoted_list(both_bad)} counted as a tie, as in Chatbot Arena. "
            f"To leave such votes out, pass --outcome-values {quoted(both_bad[0] + '=skip')}."
        )
    beyond_doubt = _is_vote_table(roles) and numbers.is_between(0, 1, closed="none").any()
    if numbers.count() and not beyond_doubt:
        cells.notes.append(
            "A number as the outcome is the left side's share: 1 is a win for left, 0 for right."
        )
