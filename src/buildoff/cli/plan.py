"""`buildoff plan`: what a design could detect, or what more of a running evaluation would buy."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from buildoff.cli.common import Format, FormatOption, print_json, print_table, say
from buildoff.cli.layout import takes_layout
from buildoff.errors import BadInput
from buildoff.rating.design import POWER, Design
from buildoff.rating.options import Options, Scope

if TYPE_CHECKING:
    from buildoff.rating.planning.records import Forecast, Plan, Shares
    from buildoff.rating.reading import Layout

app = typer.Typer()

# The design of a study that a dozen colleagues can finish, for whatever the flags leave unsaid.
STARTER = {"systems": 6, "tasks": 10, "runs": 3, "voters": 12}
VOTES_A_VOTER = 100
SOURCES = (">Votes", ">Voters", ">Runs", ">Tasks")


def _design(text: str, default: object) -> Any:
    return typer.Option(
        help=text, show_default=str(default), rich_help_panel="A design, with no file"
    )


@app.command()
@takes_layout
def plan(
    layout: "Layout",
    file: Annotated[Path | None, typer.Argument(help="Votes so far, as `rate` reads them.")] = None,
    output: FormatOption = Format.TEXT,
    between: Annotated[
        tuple[str, str] | None, typer.Option(metavar="A B", help="Two systems to separate.")
    ] = None,
    gap: Annotated[float | None, typer.Option(help="A gap to detect, in rating points.")] = None,
    scope: Annotated[Scope, typer.Option(help="What would be fresh on a repeat.")] = Options.scope,
    level: Annotated[float, typer.Option(help="The confidence level.")] = Options.level,
    power: Annotated[float, typer.Option(help="The chance of confirming a true gap.")] = POWER,
    prior: Annotated[
        float, typer.Option(help="Games against the virtual opponent.")
    ] = Options.prior,
    systems: Annotated[int | None, _design("How many systems.", STARTER["systems"])] = None,
    tasks: Annotated[int | None, _design("How many tasks.", STARTER["tasks"])] = None,
    runs: Annotated[int | None, _design("Runs for each system and task.", STARTER["runs"])] = None,
    voters: Annotated[int | None, _design("How many voters.", STARTER["voters"])] = None,
    votes: Annotated[int | None, _design("Votes in all.", f"{VOTES_A_VOTER} a voter")] = None,
    task_sd: Annotated[float | None, _design("Spread between tasks.", Design.task_sd)] = None,
    run_sd: Annotated[float | None, _design("Spread between runs.", Design.run_sd)] = None,
    voter_sd: Annotated[float | None, _design("Spread of tastes.", Design.voter_sd)] = None,
    tie_share: Annotated[float | None, _design("How often equals tie.", Design.tie_share)] = None,
    voter_skew: Annotated[
        float | None, _design("0 if voters are equally active, 1 for a crowd.", Design.voter_skew)
    ] = None,
) -> None:
    """Say what more votes, voters, runs or tasks would buy, from a vote file or a design."""
    from buildoff.rating.planning import plan_design, plan_votes

    sizes = {"systems": systems, "tasks": tasks, "runs": runs, "voters": voters, "votes": votes}
    noise = {"task_sd": task_sd, "run_sd": run_sd, "voter_sd": voter_sd, "voter_skew": voter_skew}
    flags = {**sizes, **noise, "tie_share": tie_share}
    given = {name: value for name, value in flags.items() if value is not None}
    aim: dict[str, Any] = {"gap": gap, "scope": scope, "level": level, "power": power}
    if file:
        _refuse(list(given), "describes a design, but a file was given. Use one or the other.")
        result = plan_votes(file, between=between, prior=prior, **aim, **layout)
    else:
        _refuse([*layout, *(["between"] if between else [])], "needs a vote file. Name one.")
        result = plan_design(_as_design(given), **aim)
    if output is Format.JSON:
        print_json(asdict(result))
    else:
        _print_plan(result)


def _refuse(flags: list[str], problem: str) -> None:
    if flags:
        raise BadInput(f"--{flags[0].replace('_', '-')} {problem}")


def _as_design(given: dict[str, Any]) -> Design:
    fields = STARTER | given
    return Design(**{"votes": VOTES_A_VOTER * fields["voters"], **fields})


def _print_plan(result: "Plan") -> None:
    from buildoff.rating.planning.records import Forecast

    say(result.scope_sentence)
    say(
        f"Between two typical systems, a true gap of {result.detectable_gap:,.0f} points is "
        f"confirmed {100 * result.power:g}% of the time, at the {100 * result.level:g}% level for "
        f"all pairs together. With endless votes it would be {result.gap_with_endless_votes:,.0f}."
    )
    say("\nWhere the uncertainty comes from")
    rows = [("A typical margin", result.margin, result.shares)]
    rows += [(each.system, each.half_width, each.shares) for each in result.systems]
    known = {forecast.grown for forecast in result.doubled}
    print_table(
        ("", ">Half-width", *SOURCES),
        [(name, f"{width:,.0f}", *_percents(shares, known)) for name, width, shares in rows],
    )
    say("\nWhat doubling would buy")
    now = Forecast("as it is", result.size, result.margin, result.detectable_gap)
    _print_forecasts([now, *result.doubled])
    for each in result.separations:
        pair = f"{each.better} above {each.worse} by" if each.better else "A gap of"
        say(f"\n{pair} {each.gap:,.0f} points. {each.advice}")
        if len(each.ways) > 1:
            _print_forecasts(list(each.ways))
    if result.notes:
        say("\n" + "\n".join(result.notes))


def _percents(shares: "Shares", known: set[str]) -> list[str]:
    """A source that was not estimated is left blank, since 0% would be a finding."""
    return [f"{share:.0%}" if name in known else "" for name, share in asdict(shares).items()]


def _print_forecasts(forecasts: list["Forecast"]) -> None:
    print_table(
        ("Growing", *SOURCES, ">Detectable gap"),
        [
            (
                forecast.grown,
                *(count and f"{count:,}" for count in asdict(forecast.size).values()),
                f"{forecast.detectable_gap:,.0f}",
            )
            for forecast in forecasts
        ],
    )
