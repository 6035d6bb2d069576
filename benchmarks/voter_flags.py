"""How often the flags catch a simulated ring of voters, and how often they accuse honest ones.

python benchmarks/voter_flags.py
"""

import time
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit

from buildoff.rules.voter_flags import favouring, following, one_sided, too_fast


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
    visit_starts = rng.uniform(0, 30 * 86_400, (people, 5))
    cast_at = visit_starts[voter, rng.integers(5, size=count)] + rng.uniform(0, 600, count)
    times = {"seconds": seconds, "cast_at": cast_at}
    return pl.DataFrame({"voter": np.array(names)[voter], **sides, "share": share, **times})


@dataclass(frozen=True)
class League:
    """Duels of three votes. Every six hours, one system challenges up to eight lots at once."""

    systems: int = 8
    honest: int = 60
    batches: int = 60
    ring: int = 3
    presence: float = 1.0
    """How often a member gets to a batch before the honest voters do."""
    disguise: float = 0.0
    """How often the ring also votes, honestly, on a duel that its system is not in."""


def simulate_league(league: League, seed: int) -> pl.DataFrame:
    rng, people = np.random.default_rng(seed), league.honest + league.ring
    skill = np.sort(rng.normal(0, 0.8, league.systems))
    liking, promoted = skill + rng.normal(0, 0.5, (people, league.systems)), league.systems // 2
    activity, rows = rng.lognormal(0, 1.2, league.honest), []
    for batch in range(league.batches):
        challenger = rng.integers(league.systems)
        # Better systems hold more lots.
        holding = np.exp(skill) * (np.arange(league.systems) != challenger)
        holders = rng.choice(league.systems, rng.integers(1, 9), p=holding / holding.sum())
        ring = [one for one in range(league.honest, people) if rng.random() < league.presence]
        honest = rng.choice(league.honest, league.honest, False, activity / activity.sum())
        for place, holder in enumerate(holders):
            left, right = rng.permutation([holder, challenger])
            is_theirs, luck = promoted in (left, right), rng.normal(0, 0.85)
            coming = [*(ring if is_theirs or rng.random() < league.disguise else ()), *honest]
            for voter in coming[:3]:
                lean = liking[voter, left] - liking[voter, right] + luck
                share = 0.5 if rng.random() < 0.1 else float(rng.random() < expit(lean))
                if voter >= league.honest and is_theirs:
                    share = float(left == promoted)
                name = f"{'ring' if voter >= league.honest else 'honest'}-{voter}"
                rows.append((name, str(left), str(right), share, 6.0, batch * 21_600 + place * 6))
    columns = ["voter", "left", "right", "share", "seconds", "cast_at"]
    return pl.DataFrame(rows, columns, orient="row")


def flagged(votes: pl.DataFrame) -> tuple[float, float]:
    """The share of the ring's members, and of the honest voters, among those who voted."""
    rules = too_fast, one_sided, favouring, following
    found = {flag.voter for rule in rules for flag in rule(votes)}
    ring = {voter for voter in votes["voter"].unique() if voter.startswith("ring")}
    honest = votes["voter"].n_unique() - len(ring)
    return len(found & ring) / (len(ring) or 1), len(found - ring) / honest


def trials(world: World | League, seeds: range) -> np.ndarray:
    """`flagged` for each seed: (seeds, 2)."""
    make = simulate if isinstance(world, World) else simulate_league
    return np.array([flagged(make(world, seed)) for seed in seeds])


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
    "Buildscape, no ring": League(ring=0),
    "Buildscape, no ring, 3 systems": League(ring=0, systems=3),
    "Buildscape, a ring of 3 that settles all its system's duels": League(),
    "Each member there half the time": League(presence=0.5),
    "Half the time, and honest in other duels": League(presence=0.5, disguise=0.5),
    "Always there, and honest in other duels": League(disguise=0.5),
}
SEEDS = range(3_000, 3_040)

if __name__ == "__main__":
    print("| Simulated arena | Rings found | Members flagged | Honest voters flagged |")
    print("|---|---|---|---|")
    for name, world in WORLDS.items():
        found = trials(world, SEEDS)
        ring, honest = found.mean(axis=0)
        caught = f"{(found[:, 0] > 0).mean():.0%} | {ring:.0%}" if world.ring else "|"
        print(f"| {name} | {caught} | {honest:.2%} |")
    votes = simulate(World(systems=50, honest=5_000), 0)
    started = time.process_time()
    flagged(votes)
    print(f"\n{len(votes):,} votes: {time.process_time() - started:.2f} s of CPU")
