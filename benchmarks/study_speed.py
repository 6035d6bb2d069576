"""CPU time of a study's dealing, status, release and verify, with scripted builds and voters.

Usage: study_speed.py [VOTES]. The study has 15 systems, 4 tasks and 2 runs: 120 builds.
"""

import sys
import tempfile
import time
import tomllib
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from buildoff.arena.dealer import deal
from buildoff.arena.runs import RunRequest
from buildoff.arena.systems import Declaration, declare_system
from buildoff.arena.voters import voter_for
from buildoff.arena.votes import cast
from buildoff.assembly import open_arena
from buildoff.demo.builders import BUILDERS
from buildoff.demo.cast import build
from buildoff.release.verifying import verify
from buildoff.studies.file import StudyFile
from buildoff.studies.freezing import freeze
from buildoff.studies.participants import Joining, invite, join
from buildoff.studies.records import get_study
from buildoff.studies.releasing import release
from buildoff.studies.starters import starter
from buildoff.studies.status import study_status

CAP = 50


@contextmanager
def timed(what):
    started = time.process_time()
    yield
    print(f"{what}: {time.process_time() - started:.2f} s", flush=True)


def fill(arena, votes):
    with arena.db.write() as tx:
        declared = {"track": "structured", "model": "none", "harness": "a script"}
        builders = [
            (declare_system(arena, tx, Declaration(name=f"{one.name}-{n}", **declared)), one)
            for one in BUILDERS
            for n in range(3)
        ]
        labels, today = [system.label for system, _ in builders], datetime.now(UTC).date()
        written = tomllib.loads(starter("speed", "voxel", "structured", labels, today, set()))
        written |= {"tasks": [], "dealer": {"pairs": "informative"}}
        written["voters"] |= {"expected": votes // CAP, "checks": 0, "strata": []}
        written["stopping"]["votes"], written["gates"]["tasks"] = votes, 4
        file = StudyFile(**written)
        freeze(arena, tx, file, file.contract.contract(file.track))
        people = invite(tx, get_study(tx, "speed")[1], [], votes // CAP)
    for system, builder in builders:
        for task, seed in ((task, seed) for task in builder.scenes for seed in (1, 2)):
            request = RunRequest(board="speed", task=task, seed=seed)
            build(arena, system, request, builder.calls(task, seed + system.id))
    return people


def main(votes=5000):
    rng = Random(0)
    with tempfile.TemporaryDirectory() as scratch, open_arena(Path(scratch, "arena")) as arena:
        arena.db.stop_syncing()
        people = fill(arena, votes)
        with timed(f"dealing and casting {votes:,} votes"):
            for person in people:
                voter = voter_for(arena, person.label, person.label)
                join(arena, "speed", voter, Joining(token=person.token))
                for _ in range(CAP):
                    choice = {"choice": rng.choice(["left", "right"])}
                    cast(arena, deal(arena, "speed", voter).ballot.id, voter, choice)
        with timed("status"):
            study_status(arena, "speed")
        with timed("release"):
            release(arena, "speed", Path(scratch, "release"))
        with timed("verify"):
            verdict = verify(Path(scratch, "release"))
    print(verdict.checked)
    return int(not verdict.verified)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
