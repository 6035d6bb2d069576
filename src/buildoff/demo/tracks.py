"""The demo's two controlled boards."""

from itertools import product

from buildoff.arena.core import Arena
from buildoff.arena.dealer import deal
from buildoff.arena.runs import RunRequest
from buildoff.arena.votes import cast
from buildoff.demo.builders import BUILDERS
from buildoff.demo.cast import Crowd, build, declare
from buildoff.rules.contract import Track

SEEDS: dict[Track, tuple[int, ...]] = {"structured": (1, 2), "open": (3,)}
VOTERS = 20
VOTES_EACH = 9


def fill_tracks(arena: Arena) -> None:
    for track, seeds in SEEDS.items():
        skills = {}
        for builder in BUILDERS:
            system = declare(arena, builder, track)
            skills[system.id] = builder.skill
            for task, seed in product(builder.scenes, seeds):
                build(arena, system, RunRequest(task=task, seed=seed), builder.calls(task, seed))
        crowd = Crowd(arena, skills, VOTERS)
        for voter in crowd.voters * VOTES_EACH:
            ballot = deal(arena, track, voter).ballot
            cast(arena, ballot.id, voter, crowd.choice(ballot))
