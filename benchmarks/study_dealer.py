"""The informative dealer against least-covered-first, on 20 simulated systems and 2,000 votes.

Usage: study_dealer.py [ARENAS] [WORD], where WORD picks the cases whose name contains it.
Rank error is the number of the 190 pairs that the ratings put in the wrong order. Exits 1 if the
saving is under 1.5 times, if a case is worse by two standard errors, or if coverage is under 93%.
"""

import sys
from dataclasses import replace

import numpy as np
import polars as pl
from study_simulation import Booth

from buildoff.rating import rate
from buildoff.rating.simulate import Simulation, World
from buildoff.rules.protocol import Dealer

VOTES, STEP, MOST_VOTES = 2000, 500, 5000
LEAST_SAVING, LEAST_COVERAGE = 1.5, 0.93
DEPENDENT = World(systems=20, tasks=10, runs=3, voters=40, votes=VOTES, skill_sd=1.5)
INDEPENDENT = replace(
    DEPENDENT, runs=1, voters=MOST_VOTES, task_sd=0, run_sd=0, voter_sd=0, tie_share=0
)
HEADLINE = "independent, spread 1.5"
CASES = {
    HEADLINE: INDEPENDENT,
    "independent, close (0.3)": replace(INDEPENDENT, skill_sd=0.3),
    "shared noise, spread 1.5": DEPENDENT,
    "shared noise, close (0.3)": replace(DEPENDENT, skill_sd=0.3),
}


def rank_error(strengths, skill):
    return np.sum((strengths[:, None] > strengths) & (skill[:, None] < skill))


def one_arena(world, pairs, seed, votes):
    """Rank errors after each step; and at 2,000 votes, how intervals and rank sets held."""
    simulation = Simulation(world, seed)
    booth, tables, errors = Booth(simulation, Dealer(pairs=pairs), seed), [], []
    for _ in range(votes // STEP):
        tables.append(booth.collect(STEP))
        errors.append(rank_error(booth.strengths, simulation.skill))
    rows = rate(pl.concat(tables).head(VOTES)).table.sort("system")
    truth, rank = simulation.truth(), 1 + np.argsort(np.argsort(-simulation.skill))
    low, high, best, worst = rows.select("low", "high", "rank_low", "rank_high").to_numpy().T
    # Intervals are relative to the average of the systems that have one.
    bounded = ~np.isnan(low)
    truth += rows["rating"].to_numpy()[bounded].mean() - truth[bounded].mean()
    covered = np.mean(((low <= truth) & (truth <= high))[bounded])
    return errors, covered, np.all((best <= rank) & (rank <= worst))


def votes_to_reach(error, curve):
    """Where the curve of mean errors, fitted as a power of the votes, falls to `error`."""
    sizes = STEP * np.arange(1, len(curve) + 1)
    slope, intercept = np.polyfit(np.log(sizes[2:]), np.log(curve[2:]), 1)
    return np.exp((np.log(error) - intercept) / slope)


def compare(name, arenas):
    found = {}
    for pairs in ("informative", "least-covered"):
        votes = MOST_VOTES if (name, pairs) == (HEADLINE, "least-covered") else VOTES
        results = [one_arena(CASES[name], pairs, seed, votes) for seed in range(arenas)]
        found[pairs] = errors, covered, ranked = [
            np.array(part) for part in zip(*results, strict=True)
        ]
        print(
            f"{name}, {pairs}: rank error {errors[:, VOTES // STEP - 1].mean():.2f}, "
            f"intervals hold {covered.mean():.1%}, all rank sets hold {ranked.mean():.1%}"
        )
    (ours, covered, ranked), (theirs, *_) = found["informative"], found["least-covered"]
    gap = ours[:, -1] - theirs[:, VOTES // STEP - 1]
    wobble = gap.std() / np.sqrt(arenas)
    print(f"{name}: difference in rank error {gap.mean():+.2f} (± {wobble:.2f})", flush=True)
    holds = gap.mean() <= 2 * wobble and min(covered.mean(), ranked.mean()) >= LEAST_COVERAGE
    if name == HEADLINE:
        saving = votes_to_reach(ours[:, -1].mean(), theirs.mean(axis=0)) / VOTES
        print(f"{name}: least-covered-first needs {saving:.2f} times the votes", flush=True)
        holds &= saving >= LEAST_SAVING
    return holds


def main(arenas="150", word=""):
    results = [compare(name, int(arenas)) for name in CASES if word in name]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
