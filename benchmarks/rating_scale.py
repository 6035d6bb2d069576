"""Time and peak memory of `buildoff rate`, as a whole process, on large simulated vote files.

Usage: rating_scale.py [PEER_PYTHON], where PEER_PYTHON is the interpreter of a separate
environment made with `pip install arena-rank evalica`. Exits 1 if a target is missed.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import polars as pl

from buildoff.rating.simulate import Simulation, World

MAX_MIB = 4096
MILLION = World(systems=200, tasks=500, runs=2, voters=20_000, votes=1_000_000, voter_skew=1)
WORLDS = {
    "a million votes": MILLION,
    "ten million votes": replace(MILLION, votes=10_000_000),
    "2,000 systems": replace(MILLION, systems=2000),
    "a million voters": replace(MILLION, voters=10_000_000, voter_skew=0, votes=1_060_000),
    "ten tasks": replace(MILLION, tasks=10),
    "5,000 votes": World(systems=10, tasks=10, runs=3, voters=300, votes=5000, voter_skew=1),
}
ARENA_RANK = """
import sys, pandas
from arena_rank.models.bradley_terry import BradleyTerry
from arena_rank.utils.data_utils import PairDataset
votes = PairDataset.from_pandas(pandas.read_csv(sys.argv[1]))
BradleyTerry(len(votes.competitors)).compute_ratings_and_cis(votes)
"""
# Prints the seconds that ten resamples take, without the imports and the reading.
EVALICA = """
import sys, time, evalica, pandas
votes = pandas.read_csv(sys.argv[1])
names = {"model_a": evalica.Winner.X, "model_b": evalica.Winner.Y, "tie": evalica.Winner.Draw}
winners = votes["winner"].map(names)
start = time.perf_counter()
evalica.bootstrap(
    evalica.bradley_terry, votes["model_a"], votes["model_b"], winners,
    n_resamples=10, bootstrap_method="percentile", random_state=0,
)
print(time.perf_counter() - start)
"""


def write_votes(world, file):
    winner = pl.col("outcome").replace_strict({1.0: "model_a", 0.0: "model_b", 0.5: "tie"})
    columns = {"model_a": "left", "model_b": "right", "judge": "voter", "question_id": "task"}
    Simulation(world, seed=0).votes().select(winner=winner, **columns).write_csv(file)


def cost(*command, runs=3):
    """The least wall seconds and the most MiB over some runs."""
    costs = []
    for _ in range(runs):
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        assert status == 0, f"{command} failed"
        costs.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
    return min(seconds for seconds, _ in costs), max(mib for _, mib in costs)


def rate(name, file, *flags, runs=3):
    command = Path(sys.executable).with_name("buildoff"), "rate", file, "--format", "json"
    seconds, mib = cost(*command, *flags, runs=runs)
    print(f"{name:34} {seconds:6.2f} s {mib:6.0f} MiB", flush=True)
    return seconds, mib


def beside_peers(python, file):
    ours, mib = rate("a million votes, again", file)
    theirs, their_mib = cost(python, "-c", ARENA_RANK, file)
    print(f"{'arena-rank':34} {theirs:6.2f} s {their_mib:6.0f} MiB ({theirs / ours:.1f} times)")
    thousand = rate("1,000 resamples by vote", file, "--method", "bootstrap-vote", runs=1)[0]
    ten = float(subprocess.check_output([python, "-c", EVALICA, file]))
    print(f"{'Evalica, 10 resamples':34} {ten:6.2f} s")
    return theirs >= 5 * ours and mib <= their_mib and thousand < ten


def main(folder, peer=None):
    files = {name: Path(folder) / f"{place}.csv" for place, name in enumerate(WORLDS)}
    # Made in a process of their own: a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        list(pool.map(write_votes, WORLDS.values(), files.values()))
    costs = {name: rate(name, file) for name, file in files.items()}
    growth = costs["ten million votes"][0] / costs["a million votes"][0]
    print(f"ten times the votes take {growth:.1f} times as long")
    million = files["a million votes"]
    rate("a million votes, every view", million, "--by-task", "--sensitivity", "--audits", runs=1)
    fits = all(mib <= MAX_MIB for _, mib in costs.values())
    return fits & (growth <= 12) & (not peer or beside_peers(peer, million))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(scratch, *sys.argv[1:]))
