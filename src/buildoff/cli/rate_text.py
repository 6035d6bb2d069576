"""Ratings in the terminal. Imported only when `buildoff rate` prints text."""

import shutil
import sys
import textwrap
from collections.abc import Sequence

from buildoff.cli.common import print_table, say
from buildoff.rating.analysis.records import Analysis, Slice, SystemRating
from buildoff.rating.report import words
from buildoff.rating.result import Ratings

MAX_PAIRED = 60
MAX_ROWS = 2_000
MAX_VIEWS_EXPLAINED = 10
MAX_WIDTH = 100


def print_text(result: Ratings, pairs: bool, analysis: Analysis | None, flags: list[str]) -> None:
    _print_ratings(result)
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


def _print_ratings(result: Ratings) -> None:
    rows = [SystemRating(**row) for row in result.table.iter_rows(named=True)]
    level = words.level(result.options)
    if result.about.get("simulated"):
        _paragraph(words.SIMULATED)
    _paragraph(f"{words.tally(result.tally, result.about)}; {words.settings(result.options)}.")
    if subject := words.subject(result.about):
        _paragraph(f"These numbers hold only for {subject}.")
    _paragraph(f"Columns: {words.columns(result.columns)}.")
    say("")
    print_table(
        ["System", ">Rating", f">{level} interval", ">Ranks", ">Group", ">W-L-T", ">Diag."],
        (
            [
                row.system,
                words.rating(row.rating),
                row.flag or words.span(row.low, row.high),
                words.ranks(row),
                row.rank_group,
                f"{row.wins}-{row.losses}-{row.ties}",
                words.whole(row.diagnostic_half_width),
            ]
            for row in rows
        ),
    )
    say("")
    _paragraph(words.verdict(rows if result.tally.counted else []))
    say("")
    _paragraph("Observed record: W-L-T is wins, losses and ties, before any model.")
    _paragraph(f"Point rating: the best estimate, not a confirmed order. {result.scope_sentence}")
    _paragraph(f"Diagnostic: {words.DIAGNOSTIC}")
    _paragraph(
        f"Confirmed ordering: all the ranks hold together with {level} confidence, and each group "
        "is better than the groups below it."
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
    _heading("Sensitivity, with the confirmed orders that each change loses, reverses and gains")
    print_table(
        ["Change", ">Votes left out", ">Largest move", ">Lost", ">Reversed", ">Gained"],
        (
            [
                view.name[:80] + ("" if view.refitted else " (approximate)"),
                words.whole(view.votes_left_out),
                words.whole(view.largest_shift),
                *(claims.count for claims in (view.lost, view.reversed, view.gained)),
            ]
            for view in analysis.sensitivity
        ),
    )
    say("")
    _paragraph(words.robustness(analysis.confirmed_claims, analysis.robust_claims))
    worst = sorted(analysis.sensitivity, key=lambda view: (-view.reversed.count, -view.lost.count))
    for view in worst[:MAX_VIEWS_EXPLAINED]:
        if view.lost.count:
            _paragraph(f"- {view.name[:80]}, no longer confirmed: {words.claims(view.lost, 3)}.")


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
