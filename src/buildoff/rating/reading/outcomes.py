"""Who won: a word, the winner's name, a share, or a code that the user has explained."""

import polars as pl

from buildoff.rating.reading.cells import Cells, counted, distinct, quoted, quoted_list, spread
from buildoff.rating.reading.labels import alike, as_text, folded, label
from buildoff.rating.reading.numbers import parse_numbers, read_numbers, read_yes_or_no
from buildoff.rating.reading.roles import SCORES, Roles, key
from buildoff.rating.reading.vocabulary import (
    BOTH_BAD,
    EXPLAIN,
    SKIP,
    explained_meanings,
    usual_meanings,
)
from buildoff.rating.reading.votes import Layout, covariate_names


def read_outcomes(
    cells: Cells, roles: Roles, layout: Layout, sides: tuple[pl.Series, pl.Series], names: list[str]
) -> pl.Series:
    if SCORES[0] in roles and "score" not in covariate_names(layout):
        outcomes = _from_scores(cells, roles)
    elif "loser" in roles and "outcome" not in roles:
        outcomes = pl.repeat(1.0, len(cells), eager=True)
    else:
        outcomes = _from_column(cells, roles, layout, sides, names)
    if "loser" in roles:
        _check_winners(cells, outcomes, sides)
    if "ties" in roles:
        tied = read_yes_or_no(cells, roles["ties"][0])
        outcomes = outcomes.set(tied & (outcomes >= 0).fill_null(True), 0.5)
    if not outcomes.has_nulls():
        return outcomes
    if not layout.get("skip_blank"):
        problem = "the outcome is blank. Fill it in, or pass --skip-blank to skip such rows."
        cells.refuse(outcomes.is_null(), problem)
    cells.notes.append(f"Skipped {counted(outcomes.null_count(), 'row')} with a blank outcome.")
    return outcomes.fill_null(SKIP)


def _from_column(
    cells: Cells, roles: Roles, layout: Layout, sides: tuple[pl.Series, pl.Series], names: list[str]
) -> pl.Series:
    source = roles.get("outcome") or roles["winner"]
    if _holds_plain_shares(cells[source[0]], roles, layout, names):
        return cells[source[0]]
    return _interpret(cells, label(cells, source), roles, layout, sides, names)


def _from_scores(cells: Cells, roles: Roles) -> pl.Series:
    left, right = (read_numbers(cells, roles[role][0]) for role in SCORES)
    cells.notes.append("The higher score wins, by whatever margin, and equal scores are a tie.")
    return ((left - right).sign() + 1) / 2


def _check_winners(cells: Cells, outcomes: pl.Series, sides: tuple[pl.Series, pl.Series]) -> None:
    """The rest of a winner-and-loser table must not contradict those two columns."""
    cells.refuse(
        outcomes.is_between(0, 0.5, closed="left"),
        lambda row: (
            f"the outcome says that the loser, {quoted(sides[1][row])}, won. Correct the row, or "
            "give the two columns with --left and --right."
        ),
    )
    never_lost = set(distinct(sides[0])) - set(distinct(sides[1]))
    if ties := [name for name in never_lost if key(name) in ("tie", "draw")]:
        cells.refuse(
            sides[0].cast(str).is_in(ties),
            "a tie needs the names of both systems. Write them as winner and loser, and mark the "
            "row as true in a column called tie.",
        )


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
    explained = explained_meanings(values, layout.get("outcome_values"))
    meanings = _first_known(explained, usual_meanings(values, words, roles, explained))
    if not layout.get("outcome_values") and _takes_shares(numbers, roles):
        meanings = _first_known(meanings, _only(numbers, numbers.is_between(0, 1)))
    outcomes = spread(column, values, meanings)
    system_names = {folded(name) for name in names}
    named = values.is_in([*names, *(word for word in words if folded(word) in system_names)])
    if (maybe_names := named & explained.is_null()).any():
        winners = spread(column, values, _only(values, maybe_names).cast(column.dtype))
        by_name = _by_name(winners, sides)
        if "outcome" in roles and len(names) == 2 and set(names) <= {"0", "1", "2"}:
            # Every row has both, so nothing tells such names from codes for the sides.
            _refuse_ambiguous(cells, column, by_name.is_not_null() & outcomes.is_null(), roles)
        outcomes = _reconcile(cells, column, outcomes, by_name, roles)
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
    _refuse_ambiguous(cells, column, conflicts, roles)
    return either


def _refuse_ambiguous(cells: Cells, column: pl.Series, rows: pl.Series, roles: Roles) -> None:
    cells.refuse(
        rows,
        lambda row: (
            f"outcome {quoted(column[row])} is ambiguous: it is also the name of one of the two "
            f"systems. If the column holds the winner's name, pass --winner "
            f"{quoted(roles['outcome'][0])}. Otherwise say what it means, as in "
            "--outcome-values A=left,B=right."
        ),
    )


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
