"""`buildoff run` against a loopback provider, and what it leaves in the arena."""

import json

from support.arenas import box
from support.commands import buildoff
from support.providers import Say, turns

from buildoff.arena.audit import audit_record
from buildoff.arena.listing import list_runs
from buildoff.arena.runs import get_run
from buildoff.arena.transcripts import read_transcript

FILL, FINISH = Say(calls=[("fill", box())]), Say(calls=[("finish", {})])
BUILDS = turns(FILL, FINISH)


def arguments(arena, fake, *more, models=("openai:alpha",), tasks="dragon"):
    named = [part for model in models for part in ("--model", model)]
    where = ["--base-url", fake.url, "--data", arena.settings.data, "--format", "json"]
    return ["run", *named, *(["--tasks", tasks] if tasks else []), *where, *more]


def run(arena, fake, *more, **options):
    """The finished command, with its `runs` whatever its status."""
    finished = buildoff(*arguments(arena, fake, *more, **options))
    finished.runs = json.loads(finished.out)["runs"] if finished.out else []
    return finished


def one_run(arena, fake, *more, **options):
    finished = run(arena, fake, *more, **options)
    assert len(finished.runs) == 1, finished.err
    return finished.runs[0]


def all_runs(arena):
    with arena.db.read() as tx:
        return list_runs(tx)


def record_of(arena, run_id):
    with arena.db.read() as tx:
        return audit_record(tx, get_run(tx, run_id))


def transcript_of(arena, run_id):
    with arena.db.read() as tx:
        return read_transcript(tx, get_run(tx, run_id))["entries"]
