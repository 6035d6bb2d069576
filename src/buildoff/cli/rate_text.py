"""Ratings in the terminal. Imported only when `buildoff rate` prints text."""

import shutil
import sys
import textwrap
from collections.abc import Sequence

from buildoff.cli.common import print_table, say
from buildoff.rating.analysis.records import Analysis, Slice, SystemRating
from buildoff.rating.report import words
from buildoff.rating.report.visible import worst_first
from buildoff.rating.result import Ratings

MAX_PAIRED = 60
MAX_ROWS = 2_000
MAX_VIEWS_EXPLAINED = 10
MAX_WIDTH = 100


def print_text(result: Ratings, pairs: bool, analysis: Analysis | None, flags: list[str]) -> None:
    _print_subject(result)
    _print_ratings(result)
    _print_levels(result)
    if pairs:
        _print_pairs(result)
    printers = {
        "by-task": _print_slices,
        "sensitivity": _print_sensitivity,
        "audits": _print_audits,
        "covariates": _print_covariates,
    }
    if analysis:
        for flag in flags:
            printers[flag](analysis)
    if notes := (analysis if analysis and flags else result).notes:
        _heading("Notes")
        for note in notes:
            _paragraph(f"- {note}")


def _paragraph(text: str) -> None:
    """Wrapped for a terminal, and left on one line for a pipe."""
    if sys.stdout.isatty():
        width = min(shutil.get_terminal_size().columns, MAX_WIDTH)
        text = textwrap.fill(text, width, subsequent_indent="  ", break_on_hyphens=False)
    say(text)


def _heading(text: str) -> None:
    say(f"\n{text}")


def _print_subject(result: Ratings) -> None:
    if result.about.get("simulated"):
        _paragraph(words.SIMULATED)
    _paragraph(f"{words.tally(result.tally, result.about)}; {words.settings(result.options)}.")
    if subject := words.subject(result.about):
        _paragraph(f"These numbers hold only for {subject}.")
    _paragraph(f"Columns: {words.columns(result.columns)}.")


def _print_ratings(result: Ratings) -> None:
    rows = [SystemRating(**row) for row in result.table.iter_rows(named=True)]
    columns: dict[str, list[object]] = {
        "System": [row.system for row in rows],
        ">Rating": [words.rating(row.rating) for row in rows],
        f">{words.level(result.options)} interval": [
            row.flag or words.span(row.low, row.high) for row in rows
        ],
        ">Ranks": [words.ranks(row) for row in rows],
        ">Group": [row.rank_group for row in rows],
        ">W-L-T": [f"{row.wins}-{row.losses}-{row.ties}" for row in rows],
        ">Diag.": [words.whole(row.diagnostic_half_width) for row in rows],
    }
    if len(set(columns[">Group"])) == 1:
        del columns[">Group"]
    say("")
    print_table(list(columns), zip(*columns.values(), strict=True))
    say("")
    _paragraph(words.verdict(rows if result.tally.counted else []))


def _print_levels(result: Ratings) -> None:
    say("")
    _paragraph("Observed record: W-L-T is wins, losses and ties, before any model.")
    _paragraph(f"Point rating: the best estimate, not a confirmed order. {result.scope_sentence}")
    _paragraph(f"Diagnostic: Diag. is a half-width that {words.DIAGNOSTIC}")
    grouped = result.table["rank_group"].n_unique() > 1
    _paragraph(
        "Confirmed ordering: Ranks are the places that a system could hold, all at once with "
        f"{words.level(result.options)} confidence."
        + (" Each group is better than the groups below it." if grouped else "")
    )
    if len(result.components) > 1:
        _heading("Sets that wins and losses connect")
        for number, names in enumerate(result.components, 1):
            _paragraph(f"{number}. {', '.join(names)}")


def _print_pairs(result: Ratings) -> None:
    _heading("Head to head. Each interval holds for its own pair; confirmed allows for all pairs.")
    interval = f">{words.level(result.options)} interval"
    print_table(
        ["System", "Against", ">Lead", interval, ">Preferred", "Confirmed"],
        (
            [
                pair["system"],
                pair["opponent"],
                words.signed(pair["difference"]),
                words.signed_span(pair["low"], pair["high"]),
                words.percent(pair["win_probability"]),
                "yes" if pair["confirmed"] else "no",
            ]
            for pair in result.differences(MAX_PAIRED).iter_rows(named=True)
        ),
    )
    if result.table.height > MAX_PAIRED:
        say(f"These are the {MAX_PAIRED} highest rated. --format csv or json has every pair.")


def _print_slices(analysis: Analysis) -> None:
    if not analysis.tasks and not analysis.families:
        _heading("There are no ratings by task or by family: that needs such a column.")
    for noun, slices in (("Family", analysis.families), ("Task", analysis.tasks)):
        if slices:
            _print_slice_table(noun, slices, words.level(analysis.options))


def _print_slice_table(noun: str, slices: Sequence[Slice], level: str) -> None:
    _heading(f"By {noun.lower()}")
    rows = [
        [
            part.name[:60],
            row.system,
            words.rating(row.rating),
            row.flag or words.span(row.low, row.high),
            part.scope,
            words.whole(row.comparisons),
        ]
        for part in slices
        for row in part.ratings
    ]
    headers = [noun, "System", ">Rating", f">{level} interval", "Scope", ">Compared"]
    print_table(headers, rows[:MAX_ROWS])
    if len(rows) > MAX_ROWS:
        say(f"These are {MAX_ROWS:,} of {len(rows):,} rows. --format json has them all.")


def _print_sensitivity(analysis: Analysis) -> None:
    _heading("Sensitivity")
    _paragraph(
        "For each change: the votes left out, the largest move in rating points, and the "
        "confirmed orders that are lost, reversed and gained."
    )
    print_table(
        ["Change", ">Left out", ">Move", ">Lost", ">Reversed", ">Gained"],
        (
            [
                words.view_name(view),
                words.whole(view.votes_left_out),
                words.whole(view.largest_shift),
                *(claims.count for claims in (view.lost, view.reversed, view.gained)),
            ]
            for view in analysis.sensitivity
        ),
    )
    say("")
    _paragraph(words.robustness(analysis.confirmed_claims, analysis.robust_claims))
    for view in worst_first(analysis.sensitivity)[:MAX_VIEWS_EXPLAINED]:
        if view.lost.count:
            _paragraph(
                f"- {words.view_name(view)}, no longer confirmed: {words.claims(view.lost, 3)}."
            )


def _print_audits(analysis: Analysis) -> None:
    _heading("Audits")
    options, side, ties = analysis.options, analysis.side_bias, analysis.tie_model
    voters, agreement = analysis.concentration, analysis.reliability
    for title, finding, needs in [
        ("Side", side and words.side_bias(side, options), "a left and a right side"),
        ("Ties", ties and words.tie_model(ties), "ties as well as wins"),
        ("Voters", voters and words.concentration(voters), "a voter column"),
        ("Agreement", agreement and words.reliability(agreement), "pairs that several voters saw"),
    ]:
        _paragraph(f"- {title}: {finding or f'not checked, since that needs {needs}.'}")


def _print_covariates(analysis: Analysis) -> None:
    if not analysis.covariates:
        return
    _heading("Covariates")
    _paragraph(words.COVARIATE_VIEW)
    for covariate in analysis.covariates.covariates:
        _paragraph(f"- {words.covariate(covariate, analysis.options)}")
    equal = {point.system: point.rating for point in analysis.covariates.ratings}
    say("")
    print_table(
        ["System", ">Rating", ">With these held equal"],
        (
            [row.system, words.rating(row.rating), words.rating(equal[row.system])]
            for row in analysis.ratings
        ),
    )
