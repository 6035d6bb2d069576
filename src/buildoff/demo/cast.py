"""The demo's cast: scripted builders, and simulated voters with tastes of their own."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from buildoff.arena.ballots import Ballot
from buildoff.arena.calls import Call, call_tool
from buildoff.arena.core import Arena
from buildoff.arena.entries import get_artifact
from buildoff.arena.runs import RunRequest, start_run
from buildoff.arena.systems import Declaration, System, declare_system
from buildoff.arena.voters import Voter, voter_for
from buildoff.demo.builders import Builder
from buildoff.rules.contract import Track

BUILD_SPREAD = 0.35
TASTE_SPREAD = 0.3
TIE_BAND = 0.3


def declare(arena: Arena, builder: Builder, track: Track) -> System:
    declaration = Declaration(
        name=builder.name,
        track=track,
        model="none: a script",
        harness="buildoff demo",
        planner=builder.description,
    )
    with arena.db.write() as tx:
        return declare_system(arena, tx, declaration)


def build(
    arena: Arena, system: System, request: RunRequest, calls: Iterable[tuple[str, dict[str, Any]]]
) -> None:
    run_id = start_run(arena, system, request)["id"]
    for tool, arguments in calls:
        call_tool(arena, system, run_id, Call(tool=tool, arguments=arguments))


class Crowd:
    """Simulated voters. They go by each system's set skill, and never see an artifact."""

    def __init__(self, arena: Arena, skills: Mapping[int, float], size: int) -> None:
        self._arena, self._skills, self._rng = arena, skills, random.Random(0)
        self._luck: dict[int, float] = defaultdict(lambda: self._rng.gauss(0, BUILD_SPREAD))
        self._taste: dict[object, float] = defaultdict(lambda: self._rng.gauss(0, TASTE_SPREAD))
        names = (f"simulated-{number}" for number in range(size))
        self.voters: list[Voter] = [voter_for(arena, n, n, simulated=True) for n in names]

    def lean(self, ballot: Ballot) -> float:
        """How far the ballot's voter leans to the left, in log-odds, on one look."""
        appeal = []
        with self._arena.db.read() as tx:
            for artifact_id in (ballot.left_id, ballot.right_id):
                system = get_artifact(tx, artifact_id).system_id
                taste = self._taste[ballot.voter, system]
                appeal.append(self._skills[system] + self._luck[artifact_id] + taste)
        chance = self._rng.uniform(1e-9, 1 - 1e-9)
        return appeal[0] - appeal[1] + math.log(chance / (1 - chance))

    def choice(self, ballot: Ballot) -> dict[str, str]:
        lean = self.lean(ballot)
        return {"choice": "tie" if abs(lean) < TIE_BAND else "left" if lean > 0 else "right"}
