"""How often a study of six equal systems confirms any order, over three planned looks.

Usage: study_null.py [STUDIES] [DEALER]. Exits 1 if a dealer passes 8%, even before the gates.
"""

import sys
from datetime import UTC, datetime, timedelta

import numpy as np
from study_simulation import Booth, with_error

from buildoff.rating.simulate import Simulation, World
from buildoff.rules.claims import Look
from buildoff.rules.collection import Collection, Participant, RunSummary, Vote
from buildoff.rules.contract import Contract, lock
from buildoff.rules.protocol import Protocol
from buildoff.rules.stopping import cuts

MOST_CONFIRMING = 0.08
LOOKS = (200, 400, 600)
# Task, run and voter noise are the world's defaults.
WORLD = World(systems=6, tasks=8, runs=2, voters=12, votes=LOOKS[-1], skills=(0.0,) * 6)
START = datetime(2030, 1, 1, tzinfo=UTC)


def protocol_for(pairs):
    task = {"keep_empty": {}, "weight": 1, "held_out": False, "pack": None, "pack_version": None}
    ids = [f"t{number:04}" for number in range(WORLD.tasks)]
    return Protocol(
        name="null",
        title="Six equal systems",
        track="structured",
        runs=WORLD.runs,
        contract=Contract(),
        pool=[{"system": f"s{n:04}", "declaration": {}} for n in range(WORLD.systems)],
        tasks=[{**task, "id": id_, "title": id_, "family": id_, "prompt": id_} for id_ in ids],
        voters={"population": "Simulated", "join": "link", "expected": 12, "cap": 50, "checks": 0},
        rendering={"view": "orbit", "instructions": "None"},
        window={"opens": START, "closes": START + timedelta(1)},
        intervals={"method": "crossed", "scope": "tasks"},
        dealer={"pairs": pairs},
        stopping={"rule": "looks", "looks": LOOKS, "goal": "any-order"},
        gates={
            "side_imbalance": 0.1,
            "side_advantage": 100,
            "comparisons": 30,
            "tasks": 6,
            "families": 3,
            "task_share": 0.25,
            "runs": 2,
            "replicated_share": 0.75,
            "voters": 8,
            "voter_share": 0.25,
        },
    )


def runs_of(protocol):
    made = {"termination": "finished", "resumed": 0, "artifact_sha256": "simulated", "size": 1}
    locks = {t.id: lock(t.id, t.prompt, protocol.track, protocol.contract) for t in protocol.tasks}
    return [
        RunSummary(id=f"{s} {t} run{n:04}", system=s, task=t, lock=locks[t], seed=n, **made)
        for s in protocol.systems
        for t in locks
        for n in range(protocol.runs)
    ]


def votes_of(table):
    plain = {"network": 1, "detail": {}, "instructed": None, "named": False, "simulated": True}
    return [
        Vote(
            ballot=str(number),
            voter=row["voter"],
            left=f"{row['left']} {row['task']} {row['left_artifact']}",
            right=f"{row['right']} {row['task']} {row['right_artifact']}",
            choice="simulated",
            share=row["outcome"],
            dealt_at=START,
            cast_at=START + timedelta(seconds=number),
            **plain,
        )
        for number, row in enumerate(table.iter_rows(named=True))
    ]


def one_study(protocol, runs, seed):
    """Whether any look's intervals confirm an order, and whether any look claims one."""
    table = Booth(Simulation(WORLD, seed), protocol.dealer, seed).collect(WORLD.votes)
    joined = {"answers": {}, "joined_at": START, "exclusion": None}
    voters = [Participant(id=name, **joined) for name in table["voter"].unique()]
    collection = Collection(protocol, runs, voters, votes_of(table), START)
    looks = [Look(collection, cut) for cut in cuts(collection)]
    assert [look.rated.tally.counted for look in looks] == list(LOOKS)
    confirming = any(look.rated.estimate.confirmed.any() for look in looks)
    return confirming, any(look.claims for look in looks)


def main(count="1000", *dealers):
    studies, worst = int(count), 0
    for pairs in dealers or ("least-covered", "informative"):
        protocol = protocol_for(pairs)
        runs = runs_of(protocol)
        confirming, claiming = np.array([one_study(protocol, runs, n) for n in range(studies)]).T
        print(
            f"{pairs}: of {studies:,} simulated studies, {with_error(confirming)} confirm an order "
            f"at some look, and {with_error(claiming)} claim one past the gates",
            flush=True,
        )
        worst = max(worst, confirming.mean())
    return int(worst > MOST_CONFIRMING)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
