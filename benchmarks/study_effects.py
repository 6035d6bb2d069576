"""Whether planted component effects are recovered, on simulated studies of a 3 x 2 x 2 design.

Usage: study_effects.py [STUDIES]. Each level also suits some tasks and some voters better than
others. Exits 1 if a factor's intervals hold its true effects in under 93% of the studies.
"""

import sys
from itertools import product

import numpy as np
from study_simulation import Booth, with_error

from buildoff.rating.fit import POINTS, fit
from buildoff.rating.simulate import Simulation, World, mean_share
from buildoff.rules.effects import component_effects
from buildoff.rules.protocol import Dealer, Entrant, Intervals

LEAST_COVERAGE = 0.93
PLANTED = {"model": (0.0, 0.5, 1.0), "prompt": (0.0, 0.3), "tools": (0.0, 0.0)}
LEVEL_BY_TASK_SD, LEVEL_BY_VOTER_SD = 0.25, 0.15
TRUTH_DRAWS = 200_000
CELLS = np.array(list(product(*(range(len(levels)) for levels in PLANTED.values()))))
SKILLS = sum(np.array(levels)[own] for levels, own in zip(PLANTED.values(), CELLS.T, strict=True))
WORLD = World(systems=len(CELLS), tasks=10, runs=2, voters=24, votes=1200, skills=tuple(SKILLS))
POOL = [
    Entrant(
        system=f"s{n:04}",
        declaration={},
        components=dict(zip(PLANTED, map(str, cell), strict=True)),
    )
    for n, cell in enumerate(CELLS)
]


def shared_by_level(rng, spread, count):
    """(systems, count): noise that all systems with one level have in common."""
    return sum(rng.normal(0, spread, (own.max() + 1, count))[own] for own in CELLS.T)


def true_strengths():
    """By factor, what endless votes on endless tasks would give each level."""
    rng = np.random.default_rng(0)
    own = np.sqrt(WORLD.task_sd**2 + WORLD.run_sd**2 + WORLD.voter_sd**2)
    appeal = SKILLS[:, None] + rng.normal(0, own, (len(CELLS), TRUTH_DRAWS))
    appeal += shared_by_level(rng, np.hypot(LEVEL_BY_TASK_SD, LEVEL_BY_VOTER_SD), TRUTH_DRAWS)
    shares = np.array([mean_share(row - appeal, WORLD.tie_share).mean(axis=1) for row in appeal])
    truth = {}
    for factor, levels in zip(PLANTED, CELLS.T, strict=True):
        member = np.eye(levels.max() + 1)[levels]
        points = member.T @ shares @ member
        np.fill_diagonal(points, 0)
        truth[factor] = POINTS * fit(points, prior=0)
    return truth


def one_study(seed):
    simulation = Simulation(WORLD, seed)
    simulation.on_task += shared_by_level(simulation.rng, LEVEL_BY_TASK_SD, WORLD.tasks)
    simulation.taste += shared_by_level(simulation.rng, LEVEL_BY_VOTER_SD, WORLD.voters)
    table = Booth(simulation, Dealer(), seed).collect(WORLD.votes)
    table = table.with_columns(
        **{
            f"{side}_artifact": table[side] + table[f"{side}_artifact"]
            for side in ("left", "right")
        }
    )
    return component_effects(POOL, table, Intervals(method="crossed", scope="tasks"), 0.95)


def main(studies=1000):
    found, least = [one_study(seed) for seed in range(studies)], 1
    for factor, strength in true_strengths().items():
        own = [[effect for effect in effects if effect.factor == factor] for effects in found]
        held = [
            all(e.low <= strength[int(e.level)] - strength[int(e.against)] <= e.high for e in some)
            for some in own
        ]
        ends = {"0", str(len(strength) - 1)}
        widest = [e for some in own for e in some if {e.level, e.against} == ends]
        mean = np.mean([-e.points if e.level == "0" else e.points for e in widest])
        print(
            f"{factor}: true effect {strength[-1] - strength[0]:.1f} points, mean estimate "
            f"{mean:.1f}; its 95% intervals hold in {with_error(held)} of {studies:,} studies"
        )
        least = min(least, np.mean(held))
    return int(least < LEAST_COVERAGE)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
