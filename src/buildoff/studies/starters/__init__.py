"""The commented file that a study starts from."""

import json
import math
import tomllib
from collections.abc import Set
from datetime import date, timedelta
from pathlib import Path
from string import Template

from buildoff.rules.contract import ArtifactKind
from buildoff.studies.file import OwnTask

DAYS = 30
CAPS = {"voxel": 50, "game": 15}
VOTES_PER_CAP = 9.6
"""Ten of the twelve voters are enough, with a few skips."""
LEAST_EACH = 32
"""Comparisons for each system. With fewer, some system usually misses too many tasks or runs."""
SEEDS_TRIED = 200


def starter(
    name: str, kind: ArtifactKind, track: str, systems: list[str], today: date, used: Set[str]
) -> str:
    """Its sizes suit twelve voters and this many systems, and its seed avoids `used` briefs."""
    size = max(len(systems), 2)
    wanted = max(CAPS[kind], math.ceil(LEAST_EACH * size / 2 / VOTES_PER_CAP))
    # It has eight tasks, two runs and three checks, and nobody sees two artifacts together twice.
    cap = min(wanted, math.comb(size, 2) * 8 * 2 * 2 - 3)
    votes = round(cap * VOTES_PER_CAP)
    each = 2 * votes / size  # With few for a system, sides are less even and some runs get none.
    parts = [
        Path(__file__).with_name(f"{part}.toml").read_text("utf-8") for part in ("rules", kind)
    ]
    return Template("\n".join(parts)).substitute(
        name=json.dumps(name, ensure_ascii=False),
        track=track,
        systems=json.dumps(systems, ensure_ascii=False),
        seed=_unused_seed(parts[1], used),
        opens=today,
        closes=today + timedelta(DAYS),
        cap=cap,
        votes=votes,
        looks=[votes // 3, 2 * votes // 3, votes],
        comparisons=min(50, votes // size),
        side_imbalance=_side_imbalance(size, each),
        replicated_share=0.75 if each >= 60 else 0.25,
    )


def _side_imbalance(size: int, each: float) -> float:
    """What chance alone can leave. Checks and skips take ballots out, and a coin sets the sides
    of a pair's odd ballot: by Hoeffding's bound, no system passes `coins` in 95% of studies."""
    coins = math.sqrt(min(size - 1, each) * math.log(2 * size / 0.05) / 2) / each
    return round(max(0.1, 1.3 / math.sqrt(each), coins), 2)


def _unused_seed(text: str, used: Set[str]) -> int:
    tasks = [OwnTask(**task) for task in tomllib.loads(text)["tasks"]]

    def repeats(seed: int) -> int:
        return sum(b.prompt in used for task in tasks if task.held_out for b in task.briefs(seed))

    return min(range(1, SEEDS_TRIED), key=repeats)
