"""`buildoff rate`: a vote file to ratings, as a table, JSON, CSV or a report."""

import atexit
import gc
import sys
from dataclasses import asdict, is_dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from buildoff.cli.common import print_json, say
from buildoff.cli.layout import takes_layout
from buildoff.errors import BadInput
from buildoff.rating.options import Method, Options, Scope

if TYPE_CHECKING:
    from buildoff.rating import Analysis, Ratings
    from buildoff.rating.reading import Layout

app = typer.Typer()


class Output(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"


# The fields of the analysis that each flag adds to the output.
PARTS = {
    "by-task": ("tasks", "families"),
    "sensitivity": ("confirmed_claims", "robust_claims", "sensitivity"),
    "audits": ("side_bias", "tie_model", "concentration", "reliability"),
    "covariates": ("covariates",),
}


def _fitting(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="The fit")


def _showing(name: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=text, metavar=metavar, rich_help_panel="What to show")


@app.command()
@takes_layout
def rate(
    file: Annotated[Path, typer.Argument(help="CSV, TSV, JSON, JSON Lines, Parquet or xlsx.")],
    layout: "Layout",
    output: Annotated[Output, _showing("--format", "How to print the result.")] = Output.TEXT,
    report: Annotated[
        Path | None, _showing("--report", "Also write a page with every view.", "FILE.html")
    ] = None,
    pairs: Annotated[bool, _showing("--pairs", "The difference for each pair.")] = False,
    by_task: Annotated[bool, _showing("--by-task", "Ratings by task and by family.")] = False,
    sensitivity: Annotated[
        bool, _showing("--sensitivity", "What hangs on one task, the prior, time or few voters.")
    ] = False,
    audits: Annotated[
        bool, _showing("--audits", "Side bias, ties, voter concentration and agreement.")
    ] = False,
    covariates: Annotated[
        list[str] | None,
        _showing("--covariates", "What left_NAME against right_NAME is worth.", "NAME,..."),
    ] = None,
    prior: Annotated[float, _fitting("Games against the virtual opponent.")] = Options.prior,
    scope: Annotated[Scope, _fitting("What would be fresh on a repeat.")] = Options.scope,
    method: Annotated[Method, _fitting("How intervals are found.")] = Options.method,
    level: Annotated[float, _fitting("The confidence level.")] = Options.level,
    resamples: Annotated[int, _fitting("How many a bootstrap draws.")] = Options.resamples,
    seed: Annotated[int, _fitting("Seeds a bootstrap.")] = Options.seed,
) -> None:
    """Rate the systems in a vote file, with intervals and rank sets."""
    asked = dict(zip(PARTS, (by_task, sensitivity, audits, bool(covariates)), strict=True))
    flags = [flag for flag, wanted in asked.items() if wanted]
    options = asdict(Options.checked(prior, scope, method, level, seed, resamples))
    _check_outputs(output, report, flags)
    _collect_less()

    from buildoff import rating
    from buildoff.rating.reading import read_votes

    votes = read_votes(file, **layout | {"covariates": covariates or []})
    result = rating.rate(votes, **options)
    analysis = rating.analyse(votes, **options) if flags or report else None
    if analysis and report:
        _write_report(analysis, file, report)
    if output is Output.JSON:
        print_json(_as_json(result, pairs, analysis, flags))
    elif output is Output.CSV:
        _print_csv(result, pairs)
    else:
        from buildoff.cli.rate_text import print_text

        print_text(result, pairs, analysis, flags)
    if report:
        say(f"\nWrote {report}.", err=output is not Output.TEXT)


def _check_outputs(output: Output, report: Path | None, flags: list[str]) -> None:
    # This also keeps a slip of the hand from writing over the votes.
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"--report {report}: a report is a web page. End its name in .html.")
    if output is Output.CSV and flags and not report:
        raise BadInput(
            f"CSV holds one table, so it has no room for --{flags[0]}. "
            "Use --format json, or add --report FILE.html."
        )


def _collect_less() -> None:
    """The collector would walk the libraries' objects as they load, and again at exit."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _write_report(analysis: "Analysis", file: Path, report: Path) -> None:
    from buildoff.atomic import replace_file
    from buildoff.rating.report import render_page

    page = render_page(analysis, file.name).encode(errors="replace")
    replace_file(report, lambda stream: stream.write(page))


def _as_json(
    result: "Ratings", pairs: bool, analysis: "Analysis | None", flags: list[str]
) -> dict[str, Any]:
    record = {
        "ratings": result.table.to_dicts(),
        "scope": result.scope,
        "scope_sentence": result.scope_sentence,
        "about": result.about,
        "tally": asdict(result.tally),
        "components": result.components,
        "columns": result.columns,
        "options": asdict(result.options),
        "notes": result.notes,
    }
    if pairs:
        record["differences"] = result.differences().to_dicts()
    if analysis and flags:
        names = ["notes", *(name for flag in flags for name in PARTS[flag])]
        record |= {name: _plain(getattr(analysis, name)) for name in names}
    return record


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return asdict(value) if is_dataclass(type(value)) else value


def _print_csv(result: "Ratings", pairs: bool) -> None:
    """Each row says what it is about, since a sheet's rows get copied away from their source."""
    import polars as pl

    from buildoff.rating.report import words
    from buildoff.rating.writing import csv_text

    about = {"scope": result.scope and result.scope.value, "level": result.options.level}
    table = (result.differences() if pairs else result.table).with_columns(
        pl.lit(value).alias(name) for name, value in (about | dict(result.about)).items()
    )
    text = csv_text(table)
    if sys.stdout.isatty():
        say(text.rstrip("\n"))
    else:
        # Names must reach a file exactly, and `typer.echo` would take escape codes out of them.
        typer.echo(text, nl=False, color=True)
    for line in (f"Columns: {words.columns(result.columns)}.", *result.notes):
        say(line, err=True)
