import numpy as np
import polars as pl

NEWCOMER = "<script>alert(1)</script>"


def simulated_votes(systems, votes, tasks=4):
    """An arena's export: s0 is the weakest system, and voters like more blocks."""
    rng = np.random.default_rng(0)
    left = rng.integers(systems, size=votes)
    right = (left + rng.integers(1, systems, size=votes)) % systems
    task, blocks = rng.integers(tasks, size=votes), rng.integers(100, 5000, size=(2, votes))
    felt = 3 * (left - right) / systems + np.log(blocks[0] / blocks[1]) + rng.logistic(size=votes)
    return pl.DataFrame(
        {
            "left": [f"s{code}" for code in left],
            "right": [f"s{code}" for code in right],
            "outcome": np.where(abs(felt) < 0.3, "tie", np.where(felt > 0, "left", "right")),
            "voter": rng.integers(30, size=votes),
            "task": [f"<i>task {code}" for code in task],
            "family": np.where(task % 2, "odd", "even"),
            "time": rng.integers(1_770_000_000, 1_780_000_000, size=votes),
            "left_blocks": blocks[0],
            "right_blocks": blocks[1],
        }
    ).with_columns(board=pl.lit("main"), track=pl.lit("open"), simulated=True)


def with_newcomer(votes):
    """Adds a system that won its only three votes."""
    won = votes.head(3).with_columns(left=pl.lit(NEWCOMER), outcome=pl.lit("left"))
    return pl.concat([votes, won])
