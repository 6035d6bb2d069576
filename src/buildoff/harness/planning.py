"""The matrix: which system runs which task, with which seed, and what is already done."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from buildoff.client import Offer, RunSummary, Task
from buildoff.errors import BadInput
from buildoff.harness.craft import Craft
from buildoff.harness.host import Host
from buildoff.harness.spec import SystemSpec
from buildoff.hashing import json_sha256
from buildoff.rules.termination import is_settled

MAX_SLOTS = 100_000


@dataclass(frozen=True, eq=False)
class Entrant:
    """A spec, and the arena's side of the system that it declares."""

    spec: SystemSpec
    label: str
    host: Host | None
    """None in a dry run, for a system that is not declared yet."""
    watch_link: Callable[[str], str] | None = None
    """From a run's id. Only an operator has one."""


@dataclass(frozen=True, eq=False)
class Slot:
    entrant: Entrant
    task: str | None
    """None where the arena deals it."""
    replicate: int
    seed: int
    key: str
    """The same in every command that plans this slot, which is how its run is found again."""
    earlier: RunSummary | None = None

    @property
    def is_done(self) -> bool:
        return self.earlier is not None and is_settled(self.earlier.termination)


@dataclass(frozen=True)
class Stage:
    """A board, and the systems that are to run on it."""

    offer: Offer
    craft: Craft
    entrants: list[Entrant] = field(default_factory=list)


def plan(stage: Stage, tasks: Sequence[str] = (), runs: int = 1, seed: int = 0) -> list[Slot]:
    """By replicate, then task, then system. Without `tasks`, all of the board's."""
    offer = stage.offer
    columns: list[Task | int] = [*_chosen(offer, tasks)]
    if not tasks:
        columns += range(offer.challenges)
    if not columns:
        raise BadInput(f'"{offer.board}" has no tasks. Add some with `buildoff tasks add`.')
    if len(columns) * len(stage.entrants) * runs > MAX_SLOTS:
        raise BadInput(f"That is more than {MAX_SLOTS:,} runs. Ask for fewer at a time.")
    made = {
        entrant: {run.key: run for run in entrant.host.runs(offer.board)} if entrant.host else {}
        for entrant in stage.entrants
    }
    slots = []
    for replicate in range(1, runs + 1):
        for column in columns:
            task, what = (column.id, column.prompt) if isinstance(column, Task) else (None, column)
            digest = json_sha256([task, what, replicate, seed])
            key, run_seed = f"harness-{offer.serial}-{digest[:32]}", int(digest[-7:], 16)
            slots += [
                Slot(entrant, task, replicate, run_seed, key, made[entrant].get(key))
                for entrant in stage.entrants
            ]
    return slots


def _chosen(offer: Offer, names: Sequence[str]) -> list[Task]:
    known = {task.id: task for task in offer.tasks}
    for name in names:
        if name not in known:
            raise BadInput(
                f'"{offer.board}" has no task "{name}". '
                f"Choose from: {', '.join(list(known)[:20]) or 'none'}."
            )
    return [known[name] for name in dict.fromkeys(names or known)]
