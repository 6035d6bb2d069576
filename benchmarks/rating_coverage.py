"""How often intervals and rank sets hold the true rating, on simulated arenas of many kinds.

Usage: rating_coverage.py [ARENAS] [WORD], where WORD picks the cases whose name contains it.
Exits 1 if any case covers less than 93%.
"""

import sys
from dataclasses import dataclass, field, replace

import numpy as np

import buildoff
from buildoff.rating import Scope
from buildoff.rating.simulate import Simulation, World

LEAST_COVERAGE = 0.93
ARTIFACTS = ("left_artifact", "right_artifact")
USUAL = World(systems=10, tasks=10, runs=3, voters=300, votes=5000, voter_skew=1)
ROUND = World(systems=9, tasks=3, runs=1, voters=150, votes=1500, voter_skew=1, sliders=True)


@dataclass(frozen=True)
class Case:
    world: World
    truth: Scope = Scope.TASKS
    options: dict = field(default_factory=dict)
    without: tuple = ()


def usual(**changes):
    return replace(USUAL, **changes)


def scoped(scope, world):
    return Case(world, scope, {"scope": scope})


def by_voter(world):
    return Case(world, Scope.VOTERS, {"method": "bootstrap-voter", "resamples": 200})


FIVE_VOTERS = usual(systems=6, voters=5, votes=600, voter_sd=0.6, voter_skew=0)
TWELVE_VOTERS = usual(systems=8, voters=12, votes=2000, voter_sd=0.6)
CASES = {
    "tasks: usual": Case(USUAL),
    "tasks: heavy tails": Case(usual(effects="heavy")),
    "tasks: skewed effects": Case(usual(effects="skewed")),
    "tasks: very uneven systems": Case(usual(unevenness=0.8)),
    "tasks: sliders, three tasks": Case(ROUND),
    "tasks: uneven pairs": Case(usual(pairing="uneven", systems=15)),
    "tasks: neighbours only": Case(usual(pairing="neighbours", systems=12)),
    "tasks: all against one baseline": Case(usual(pairing="baseline")),
    "tasks: uneven tasks": Case(usual(task_skew=1.5)),
    "tasks: two tasks": Case(usual(tasks=2)),
    "tasks: 400 tasks": Case(usual(tasks=400, runs=1, votes=3000)),
    "tasks: three voters": Case(usual(voters=3, votes=1000, voter_sd=0.6)),
    "tasks: 30 systems, sparse": Case(usual(systems=30, runs=1, votes=600)),
    "tasks: 50 systems": Case(usual(systems=50, votes=20_000, unevenness=0.3)),
    "tasks: independent votes": Case(usual(task_sd=0, run_sd=0, voter_sd=0)),
    "tasks: two systems": Case(usual(systems=2, tasks=6, votes=400)),
    "tasks: wide field, no ties": Case(usual(skill_sd=1.5, tie_share=0, votes=1500)),
    "tasks: three systems": Case(usual(systems=3, tasks=5, votes=500)),
    "tasks: no artifact columns": Case(USUAL, without=ARTIFACTS),
    "tasks: no voter column": Case(usual(voter_sd=0), without=("voter",)),
    "runs: usual": scoped(Scope.RUNS, USUAL),
    "runs: two runs, three tasks": scoped(Scope.RUNS, usual(systems=5, tasks=3, runs=2, votes=900)),
    "runs: uneven systems": scoped(Scope.RUNS, usual(unevenness=0.5, voter_skew=0)),
    "runs: two systems": scoped(Scope.RUNS, usual(systems=2, tasks=4, runs=2, votes=400)),
    "runs: one task": scoped(Scope.RUNS, usual(tasks=1, runs=5, votes=2000)),
    "voters: usual": scoped(Scope.VOTERS, USUAL),
    "voters: twelve": scoped(Scope.VOTERS, TWELVE_VOTERS),
    "voters: five": scoped(Scope.VOTERS, FIVE_VOTERS),
    "voters: sliders": scoped(Scope.VOTERS, ROUND),
    "bootstrap by voter: sliders": by_voter(ROUND),
    "bootstrap by voter: twelve": by_voter(TWELVE_VOTERS),
    "bootstrap by voter: five": by_voter(FIVE_VOTERS),
}


def one_arena(case, seed):
    arena = Simulation(case.world, seed)
    result = buildoff.rate(arena.votes().drop(case.without), **case.options)
    table = result.table.sort("system").select("rating", "low", "high", "rank_low", "rank_high")
    found = result.estimate
    truth = arena.truth(case.truth)
    error = found.theta - (truth - 1000) * np.log(10) / 400
    # An order that is not claimed cannot be wrong, so unknown margins count as holding.
    missed = (np.abs(error[:, None] - error) > found.joint_margins).any()
    return [truth, *table.to_numpy().T.astype(float), np.full(len(truth), not missed)]


def measure(case, arenas):
    rows = np.array([one_arena(case, seed) for seed in range(arenas)])
    truth, rating, low, high, rank_low, rank_high, joint = rows.transpose(1, 0, 2)
    given = np.isfinite(low)
    rank = 1 + (truth[:, None, :] > truth[:, :, None]).sum(axis=2)
    ideal = 2 * np.quantile(np.abs(rating - truth)[given], 0.95)
    return {
        "intervals": np.mean(((low <= truth) & (truth <= high))[given]),
        "width": np.median((high - low)[given]) / ideal,
        "all differences": joint.mean(),
        "rank sets": ((rank_low <= rank) & (rank <= rank_high)).all(axis=1).mean(),
        "given": given.mean(),
    }


def main(arenas="300", word=""):
    failed = False
    for name, case in CASES.items():
        if word in name:
            found = measure(case, int(arenas))
            failed |= min(found["intervals"], found["rank sets"]) < LEAST_COVERAGE
            print(f"{name:33}", *(f"{k} {v:.3f} " for k, v in found.items()), flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
