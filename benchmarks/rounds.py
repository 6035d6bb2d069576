"""Times a round the size of WorldBuild Bench's: 27 runs that each hold 22 MB of libraries.

python benchmarks/rounds.py [--votes N]
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from fastapi.testclient import TestClient

from buildoff.arena.dealer import deal
from buildoff.arena.voters import voter_for
from buildoff.arena.votes import cast
from buildoff.assembly import open_arena
from buildoff.rules.rounds import SLIDERS
from buildoff.web.app import create_app

MODELS, TASKS, LIBRARY_FILES, LIBRARY_BYTES = 9, 3, 400, 22_000_000
PAGE = '<!doctype html><script type="module" src="main.js"></script>'


def write_runs(top: Path) -> None:
    rng = random.Random(0)
    size = LIBRARY_BYTES // LIBRARY_FILES // 2
    library = {f"lib/{n}.js": rng.randbytes(size).hex() for n in range(LIBRARY_FILES)}
    for run in range(MODELS * TASKS):
        result = {"task": f"task-{run % TASKS}", "model": {"id": f"model-{run // TASKS}"}}
        code = "".join(f'const value{n} = step("{run}", {rng.random()});\n' for n in range(4_000))
        game = {"index.html": PAGE, "main.js": f'import "./lib/0.js";\n{code}', "TASK.md": "Race."}
        files = {f"workspace/{name}": text for name, text in (game | library).items()}
        for name, text in (files | {"result.json": json.dumps(result)}).items():
            (top / f"run-{run}" / name).parent.mkdir(parents=True, exist_ok=True)
            (top / f"run-{run}" / name).write_text(text)


def show(label: str, work: Callable[[], object], repeats: int = 1) -> None:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    print(f"{label:<44}{statistics.median(times) * 1000:>10,.1f} ms", flush=True)


def time_the_site(data: Path, votes: int) -> None:
    rng = random.Random(0)
    with open_arena(data) as arena:

        def vote(number: int) -> None:
            voter = voter_for(arena, str(number // 10), "")
            body = {"sliders": {name: rng.randint(0, 10) / 2 for name in SLIDERS}}
            cast(arena, deal(arena, "big", voter).ballot.id, voter, body | {"early_exit": True})

        for number in range(votes):
            vote(number)
        client = TestClient(create_app(arena, jobs=False))
        ballot = client.post("/api/v1/boards/big/ballots").json()
        sides = iter(["left", "right"] * 50)
        report = f"/api/v1/ballots/{ballot['id']}/play"
        show("a play report", lambda: client.post(report, json={"side": next(sides)}), 100)
        show("a game's script (190 kB)", lambda: client.get(f"{ballot['left']['url']}main.js"), 50)
        show("the round page", lambda: client.get("/rounds/big").raise_for_status(), 21)
        numbers = iter(range(votes, votes + 5))
        refit = f"a vote, then the page refitted ({votes:,} votes)"
        show(refit, lambda: (vote(next(numbers)), client.get("/rounds/big")), 5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--votes", type=int, default=1_500)
    votes = parser.parse_args().votes
    with tempfile.TemporaryDirectory() as scratch:
        runs, data = Path(scratch, "runs"), Path(scratch, "data")
        write_runs(runs)

        def rounds(*words: object) -> None:
            command = [sys.executable, "-m", "buildoff", "rounds", *words, "--data", data]
            subprocess.run(list(map(str, command)), check=True, capture_output=True)

        show(
            "rounds import --no-check (600 MB)", lambda: rounds("import", "big", runs, "--no-check")
        )
        show("the same again", lambda: rounds("import", "big", runs, "--no-check"))
        show("rounds publish", lambda: rounds("publish", "big"))
        time_the_site(data, votes)


if __name__ == "__main__":
    main()
