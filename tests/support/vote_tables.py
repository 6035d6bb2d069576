"""Small vote tables for tests of the rating engine."""

from dataclasses import replace

import polars as pl

from buildoff.rating.simulate import Simulation, World

SMALL = World(systems=5, tasks=6, runs=2, voters=20, votes=600)


def simulated(seed=0, **changes):
    return Simulation(replace(SMALL, **changes), seed).votes()


def records(*rows):
    """From rows of left, right, wins, losses and, if there are any, ties."""
    votes = [
        (left, right, outcome, count)
        for left, right, *counts in rows
        for outcome, count in zip(("left", "right", "tie"), counts, strict=False)
        if count
    ]
    return pl.DataFrame(votes, schema=["left", "right", "outcome", "count"], orient="row")


def by_system(result):
    return {row["system"]: row for row in result.table.iter_rows(named=True)}


def mean_width(result):
    return (result.table["high"] - result.table["low"]).mean()
