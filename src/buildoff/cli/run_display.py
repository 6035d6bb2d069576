"""What `buildoff run` prints: a dry run's estimates, progress, and the result."""

import asyncio
import signal
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import asdict
from typing import Any

import typer
from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from buildoff.cli.common import Format, dollars, make_table, print_json, print_table, say
from buildoff.harness.caps import Caps
from buildoff.harness.estimates import estimate
from buildoff.harness.matrix import Matrix, Progress
from buildoff.harness.planning import Slot, Stage
from buildoff.rules.termination import is_settled

INCOMPLETE, INTERRUPTED = 1, 130


def show_warning(message: Warning | str, *_: object, **__: object) -> None:
    """Such as a provider's notice that it is retiring a model."""
    say(f"Warning: {message}", err=True)


def print_estimates(stage: Stage, slots: Sequence[Slot], output: Format) -> None:
    estimates = [estimate(stage, slots, entrant) for entrant in stage.entrants]
    if output is Format.JSON:
        runs = [_as_json(Progress(slot)) for slot in slots]
        systems = [asdict(one) for one in estimates]
        return print_json({"board": stage.offer.board, "systems": systems, "runs": runs})
    left = Counter((slot.task, slot.entrant) for slot in slots if not slot.is_done)
    say(f"Runs to make on {stage.offer.board}:\n")
    print_table(
        ["task", *(f">{entrant.label}" for entrant in stage.entrants)],
        [
            [task or "(dealt)", *(left[task, entrant] for entrant in stage.entrants)]
            for task in dict.fromkeys(slot.task for slot in slots)
        ],
    )
    say("")
    return print_table(
        ["system", "model", ">runs", ">done", ">estimate", "from"],
        [[e.system, e.model, e.runs, e.done, dollars(e.cost_usd), e.basis] for e in estimates],
    )


def follow(stage: Stage, slots: Sequence[Slot], caps: Caps, parallel: int, output: Format) -> None:
    matrix = Matrix(stage, slots, caps, parallel, on_change=_announce)
    status = asyncio.run(_watch(matrix))
    if output is Format.JSON:
        runs = [_as_json(row) for row in matrix.rows]
        state = {"complete": matrix.is_complete, "stopped": matrix.stopped}
        print_json({"board": stage.offer.board, **state, "runs": runs})
    else:
        _print_summary(matrix)
    if not matrix.is_complete:
        reason = f"{matrix.stopped} " if matrix.stopped else ""
        say(f"{reason}Runs are left. The same command goes on from here.", err=True)
        raise typer.Exit(status)


async def _watch(matrix: Matrix) -> int:
    """The exit status, should the matrix be left incomplete."""
    work = asyncio.create_task(matrix.run())
    with suppress(NotImplementedError, RuntimeError):  # On Windows, or off the main thread.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, work.cancel)
    console = Console(stderr=True)
    live = Live(console=console, get_renderable=lambda: _dashboard(matrix), transient=True)
    with live if console.is_terminal else nullcontext():
        try:
            await work
        except asyncio.CancelledError:
            matrix.stopped = "Interrupted."
            return INTERRUPTED
    return INCOMPLETE


def _announce(row: Progress) -> None:
    what = f"{row.slot.entrant.label} {row.task} #{row.slot.replicate}"
    if row.loop:
        watch = row.slot.entrant.watch_link
        link = f" Watch: {watch(row.loop.run.id)}" if watch else ""
        say(f"{what}: {'resumed' if row.slot.earlier else 'started'} {row.run}.{link}", err=True)
    else:
        turns, tokens, cost = _figures([row])
        ending = f"{row.termination or 'left'}; turns {turns}, tokens {tokens}, cost {cost}."
        say(f"{what}: {ending} {row.note or ''}".rstrip(), err=True)


def _figures(rows: Sequence[Progress]) -> list[str]:
    totals = [row.totals for row in rows if row.turns]
    tokens = sum(one.get("input_tokens", 0) + one.get("output_tokens", 0) for one in totals)
    known = [one["cost_usd"] for one in totals if "cost_usd" in one]
    cost = dollars(sum(known) if known else None) if totals else "-"
    if 0 < len(known) < len(totals):
        cost += " + unknown"
    if doubt := sum(row.totals.get("unconfirmed_usd", 0) for row in rows):
        cost += f" + up to {dollars(doubt)}"
    counted = "unknown" if totals and not tokens else f"{tokens:,}"
    return [f"{sum(row.turns for row in rows):,}", counted, cost]


def _dashboard(matrix: Matrix) -> Group:
    rows = matrix.rows
    done = sum(is_settled(row.termination) for row in rows)
    lines = [[r.slot.entrant.label, r.task, *_figures([r])] for r in rows if r.loop]
    lines.append([f"{done} of {len(rows)} runs done", "", *_figures(rows)])
    table = make_table(["system", "task", ">turns", ">tokens", ">cost"], lines)
    return Group(Text(), table, ProgressBar(len(rows), done, width=40))


def _print_summary(matrix: Matrix) -> None:
    lines = []
    for entrant in matrix.speakers:
        own = [row for row in matrix.rows if row.slot.entrant is entrant]
        endings = Counter(row.termination or "to do" for row in own)
        tally = ", ".join(f"{count} {ending}" for ending, count in endings.items())
        lines.append([entrant.label, tally, *_figures(own)])
    print_table(["system", "runs", ">turns", ">tokens", ">cost"], lines)


def _as_json(row: Progress) -> dict[str, Any]:
    return {
        "id": row.run,
        "system": row.slot.entrant.label,
        "task": row.task,
        "replicate": row.slot.replicate,
        "seed": row.slot.seed,
        "termination": row.termination,
        "note": row.note,
        "turns": row.turns,
        "cost_usd": None,
        **row.totals,
    }
