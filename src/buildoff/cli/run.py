"""`buildoff run`."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from buildoff.cli.common import DEFAULT_DATA, DataOption, Format, FormatOption
from buildoff.cli.worker import queue_runs
from buildoff.errors import BadInput, needs_extra

if TYPE_CHECKING:
    from buildoff.harness.planning import Stage
    from buildoff.harness.spec import SystemSpec

app = typer.Typer()


def _in(panel: str, help_: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help_, rich_help_panel=panel, **more)


SYSTEMS, MATRIX, CAPS, REMOTE = "Systems", "Matrix", "Caps for all runs together", "A remote arena"


@app.command()
def run(
    model: Annotated[
        list[str] | None, _in(SYSTEMS, "Repeat it for several.", metavar="PROVIDER:NAME")
    ] = None,
    systems: Annotated[Path | None, _in(SYSTEMS, "A TOML file of systems instead.")] = None,
    name: Annotated[str | None, _in(SYSTEMS, "By default, the model's name.")] = None,
    prompt: Annotated[Path | None, _in(SYSTEMS, "A text file with the system prompt.")] = None,
    tools: Annotated[str | None, _in(SYSTEMS, "Offer only these, such as fill,line.")] = None,
    max_tokens: Annotated[int | None, _in(SYSTEMS, "For one reply; 16,000 by default.")] = None,
    temperature: Annotated[float | None, _in(SYSTEMS, "By default, the provider's.")] = None,
    thinking: Annotated[str | None, _in(SYSTEMS, "off, on, low, medium or high.")] = None,
    turns_per_run: Annotated[int | None, _in(SYSTEMS, "200 by default.")] = None,
    base_url: Annotated[str | None, _in(SYSTEMS, "Another server, such as vLLM's.")] = None,
    api_key_env: Annotated[str | None, _in(SYSTEMS, "The variable with its key.")] = None,
    price: Annotated[
        str | None, _in(SYSTEMS, "Dollars for a million tokens.", metavar="IN,OUT[,CACHED]")
    ] = None,
    timeout: Annotated[float | None, _in(SYSTEMS, "Seconds for a reply; 600 by default.")] = None,
    retries: Annotated[int | None, _in(SYSTEMS, "Of a failed request; 6 by default.")] = None,
    board: Annotated[str | None, _in(MATRIX, "structured, or the token's track.")] = None,
    tasks: Annotated[list[str] | None, _in(MATRIX, "Such as dragon,bridge. Default: all.")] = None,
    runs: Annotated[int, _in(MATRIX, "For each system and task.", min=1, max=1000)] = 1,
    seed: Annotated[int, _in(MATRIX, "Another seed makes other runs.")] = 0,
    parallel: Annotated[int, _in(MATRIX, "Runs at a time.", min=1, max=64)] = 4,
    dry_run: Annotated[bool, _in(MATRIX, "Show the matrix and its cost.", "--dry-run")] = False,
    queue: Annotated[bool, _in(MATRIX, "Leave it to `buildoff worker`.", "--queue")] = False,
    max_cost: Annotated[float | None, _in(CAPS, "Dollars, earlier commands included.")] = None,
    max_minutes: Annotated[float | None, _in(CAPS, "For this command.")] = None,
    max_turns: Annotated[int | None, _in(CAPS, "For this command.")] = None,
    url: Annotated[str | None, _in(REMOTE, "Its address.")] = None,
    token: Annotated[
        list[str] | None, _in(REMOTE, "One for each model.", envvar="BUILDOFF_TOKEN")
    ] = None,
    data: DataOption = DEFAULT_DATA,
    output: FormatOption = Format.TEXT,
) -> None:
    """Run models on a board's tasks. The same command again goes on where it stopped."""
    with needs_extra("providers", "buildoff run"):
        from buildoff.cli.run_display import follow, print_estimates, show_warning
    from buildoff.harness.caps import Caps
    from buildoff.harness.planning import plan
    from buildoff.harness.spec import Price
    from buildoff.validation import read_text, validate

    warnings.showwarning = show_warning
    options = {
        "name": name,
        "prompt": prompt and read_text(prompt),
        "tools": None if tools is None else _listed([tools]),
        "max_tokens": max_tokens,
        "temperature": temperature,
        "thinking": thinking,
        "turns_per_run": turns_per_run,
        "base_url": base_url,
        "api_key_env": api_key_env,
        "price": price and Price.fields_of(price),
        "timeout": timeout,
        "retries": retries,
    }
    specs = _specs(model or [], systems, {k: v for k, v in options.items() if v is not None})
    limits = {"max_cost": max_cost, "max_minutes": max_minutes, "max_turns": max_turns}
    caps = validate(Caps, limits, "run")
    if token and not url and "BUILDOFF_TOKEN" not in os.environ:
        raise BadInput("--token is for a remote arena. Give its address with --url.")
    if queue and url:
        raise BadInput("--queue needs the arena's own database, so it cannot go with --url.")
    if not (dry_run or queue):
        for spec in specs:
            spec.endpoint.key()  # A missing one is refused before anything is declared.
    with _stage(data, url, _listed(token), board, specs, dry_run or queue) as stage:
        slots = plan(stage, _listed(tasks), runs, seed)
        if dry_run:
            print_estimates(stage, slots, output)
        elif queue:
            from buildoff.worker.orders import Order

            matrix = {"tasks": _listed(tasks), "runs": runs, "seed": seed, "parallel": parallel}
            order = {"board": stage.offer.board, "specs": specs, "caps": caps, **matrix}
            queue_runs(data, validate(Order, order, "run"), output)
        else:
            follow(stage, slots, caps, parallel, output)


def _listed(values: list[str] | None) -> list[str]:
    return [item for value in values or () for item in value.replace(",", " ").split()]


def _specs(models: list[str], file: Path | None, options: dict[str, Any]) -> list["SystemSpec"]:
    from buildoff.harness.spec import SystemSpec, read_specs
    from buildoff.validation import validate

    if not models and not file:
        raise BadInput("Give --model PROVIDER:NAME, such as openai:gpt-5, or --systems FILE.")
    if options and not models:
        option = next(iter(options))
        raise BadInput(f"--{option.replace('_', '-')} goes with --model. In {file}, set {option}.")
    given = [validate(SystemSpec, {**options, "model": model}, "run") for model in models]
    return given + (read_specs(file) if file else [])


@contextmanager
def _stage(
    data: Path,
    url: str | None,
    tokens: list[str],
    board: str | None,
    specs: list["SystemSpec"],
    dry: bool,
) -> Iterator["Stage"]:
    from buildoff.harness.staging import local_stage, remote_stage

    if url:
        with remote_stage(url, tokens, board, specs, dry=dry) as stage:
            yield stage
    else:
        from buildoff.assembly import open_arena

        with open_arena(data) as arena:
            yield local_stage(arena, board or "structured", specs, dry=dry)
