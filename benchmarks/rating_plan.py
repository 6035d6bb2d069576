"""Do the forecasts of `buildoff plan` come true on simulated arenas?

Usage: rating_plan.py [ARENAS]. Exits 1 if a planned power of 80% proves to be outside 70 to 92%,
or if a forecast margin is off by more than 15% in the median.
"""

import sys
from dataclasses import replace

import numpy as np

import buildoff
from buildoff.rating import Scope
from buildoff.rating.planning import plan_design, plan_votes
from buildoff.rating.simulate import Simulation, World

STUDY = World(systems=6, tasks=10, runs=3, voters=12, votes=1200)
DESIGNS = {
    "twelve colleagues": (STUDY, Scope.TASKS),
    "the same, fixed tasks": (STUDY, Scope.RUNS),
    "the same, fixed artifacts": (STUDY, Scope.VOTERS),
    "a crowd": (replace(STUDY, systems=10, voters=300, votes=5000, voter_skew=1), Scope.TASKS),
    "four tasks, one run": (replace(STUDY, tasks=4, runs=1, voters=40), Scope.TASKS),
    "two systems": (replace(STUDY, systems=2, tasks=20, voters=30, votes=600), Scope.TASKS),
}
PILOT = World(systems=8, tasks=8, runs=2, voters=12, votes=1500, run_sd=0.7, voter_sd=0.4)


def with_gap(world, gap):
    """Equal systems, but for one whose true rating is `gap` above the next one's."""
    lead = gap / 150
    for _ in range(3):
        world = replace(world, skills=(lead / 2, -lead / 2, *[0.0] * (world.systems - 2)))
        truths = [Simulation(world, seed).truth() for seed in range(10)]
        lead *= gap / np.mean([truth[0] - truth[1] for truth in truths])
    return world


def power(world, scope, arenas):
    gap = plan_design(world, scope=scope).detectable_gap
    world, confirmed = with_gap(world, gap), 0
    for seed in range(arenas):
        arena = Simulation(world, seed)
        # What the scope holds fixed belongs to the true gap, so it must not add to it.
        if scope is not Scope.TASKS:
            arena.on_task -= arena.on_task.mean(axis=1, keepdims=True)
        if scope is Scope.VOTERS:
            arena.on_run -= arena.on_run.mean(axis=(1, 2), keepdims=True)
        confirmed += buildoff.rate(arena.votes(), scope=scope).estimate.confirmed[0, 1]
    return gap, confirmed / arenas


def margins(arenas):
    """For each way of doubling a pilot, the forecast margin over the one then found."""
    plans = [plan_votes(Simulation(PILOT, seed).votes()) for seed in range(arenas)]
    for forecasts in zip(*(plan.doubled for plan in plans), strict=True):
        kind = forecasts[0].grown
        world = replace(PILOT, **{name: 2 * getattr(PILOT, name) for name in {"votes", kind}})
        grown = [buildoff.rate(Simulation(world, arenas + s).votes()) for s in range(arenas)]
        found = [
            (d["joint_high"] - d["difference"]).median() for d in (g.differences() for g in grown)
        ]
        yield kind, np.median([f.margin for f in forecasts]), np.median(found)


def main(arenas="400"):
    failed = False
    for name, (world, scope) in DESIGNS.items():
        gap, found = power(world, scope, int(arenas))
        failed |= not 0.7 <= found <= 0.92
        print(f"{name:28} a gap of {gap:4.0f} points is confirmed in {found:.0%}", flush=True)
    for kind, forecast, found in margins(int(arenas) // 4):
        failed |= abs(forecast / found - 1) > 0.15
        print(
            f"a pilot with twice the {kind:7} margin forecast {forecast:4.0f}, found {found:4.0f}"
        )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
