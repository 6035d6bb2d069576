"""How often the flags catch a simulated ring of voters, and how often they accuse honest ones.

python benchmarks/voter_flags.py
"""

import time
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit

from buildoff.rules.voter_flags import favouring, one_sided, too_fast


@dataclass(frozen=True)
class World:
    systems: int = 8
    honest: int = 200
    mean_votes: int = 40
    """Of an honest voter. A few cast most of them."""
    taste: float = 0.5
    """The spread of an honest voter's liking for each system, in log-odds."""
    ring: int = 10
    ring_votes: int = 40
    loyalty: float = 1.0
    """How often a member picks the ring's system when it is there. Otherwise they are honest."""
    rank: float = 0.5
    """Where the ring's system really stands, from 0 (last) to 1."""


def simulate(world: World, seed: int) -> pl.DataFrame:
    """The ring's voters are named `ring-N`. They are as slow and as even-handed as anybody."""
    rng, people = np.random.default_rng(seed), world.honest + world.ring
    skill = np.sort(rng.normal(0, 0.8, world.systems))
    promoted = round(world.rank * (world.systems - 1))
    activity = 1 + rng.lognormal(np.log(world.mean_votes) - 0.72, 1.2, world.honest).astype(int)
    voter = np.repeat(np.arange(people), [*activity, *[world.ring_votes] * world.ring])
    count = len(voter)
    left = rng.integers(world.systems, size=count)
    right = (left + rng.integers(1, world.systems, size=count)) % world.systems
    task, luck = rng.integers(10, size=count), rng.normal(0, 0.6, (world.systems, 10))
    liking = skill + rng.normal(0, world.taste, (people, world.systems))
    lean = liking[voter, left] + luck[left, task] - liking[voter, right] - luck[right, task]
    lean += rng.normal(0.1, 0.2, people)[voter]  # A slight habit of choosing one side.
    share = np.where(rng.random(count) < 0.1, 0.5, rng.random(count) < expit(lean))
    loyal = (voter >= world.honest) & (rng.random(count) < world.loyalty)
    share[loyal & (left == promoted)], share[loyal & (right == promoted)] = 1, 0
    names = [f"{'ring' if n >= world.honest else 'honest'}-{n}" for n in range(people)]
    seconds = rng.lognormal(np.log(6), 0.5, people)[voter] * rng.lognormal(0, 0.7, count)
    sides = {"left": left.astype(str), "right": right.astype(str)}
    return pl.DataFrame(
        {"voter": np.array(names)[voter], **sides, "share": share, "seconds": seconds}
    )


def flagged(votes: pl.DataFrame) -> tuple[int, int]:
    """How many of the ring, and how many honest voters."""
    voters = {flag.voter for rule in (too_fast, one_sided, favouring) for flag in rule(votes)}
    ring = sum(voter.startswith("ring") for voter in voters)
    return ring, len(voters) - ring


WORLDS = {
    "No ring": World(ring=0),
    "No ring, tastes twice as strong": World(ring=0, taste=1.0),
    "No ring, 2 systems": World(ring=0, systems=2),
    "A ring of 10, for a middling system": World(),
    "For the worst system": World(rank=0),
    "For the best system": World(rank=1),
    "A ring of 3": World(ring=3),
    "A ring of 60": World(ring=60),
    "20 votes each": World(ring_votes=20),
    "Loyal 4 times in 5": World(loyalty=0.8),
    "20 systems, 100 votes each": World(systems=20, ring_votes=100),
}
REPEATS = 40

if __name__ == "__main__":
    print("| Simulated arena | Rings found | Members flagged | Honest voters flagged |")
    print("|---|---|---|---|")
    for name, world in WORLDS.items():
        found = np.array([flagged(simulate(world, 3_000 + seed)) for seed in range(REPEATS)])
        ring, honest = found.mean(axis=0) / (world.ring or 1, world.honest)
        caught = f"{(found[:, 0] > 0).mean():.0%} | {ring:.0%}" if world.ring else "|"
        print(f"| {name} | {caught} | {honest:.2%} |")
    votes = simulate(World(systems=50, honest=5_000), 0)
    started = time.process_time()
    flagged(votes)
    print(f"\n{len(votes):,} votes: {time.process_time() - started:.2f} s of CPU")
