"""Times every feature through each of its interfaces, at the usual size and at ten times that.

    make sweep [ARGS="--seed N AREA..."]

Exits 1 if anything grows faster than its job: a flat job by over FLAT_SLACK times, or a linear one
by over LINEAR_SLACK times.
"""

import argparse
import compileall
import secrets
import sys
import tempfile
from pathlib import Path

from sweep import boards, building, files
from sweep.timing import Stopwatch, Timing, chromium

import buildoff

AREAS = {
    "ratings": files.ratings,
    "formats": files.formats,
    "building": building.one_run,
    "harness": building.harness,
    "arena": boards.tracks,
    "league": boards.league,
    "rounds": boards.rounds,
    "studies": boards.studies,
}
FLAT_SLACK, LINEAR_SLACK = 2, 13
NOISE_SECONDS = 0.005


def is_too_steep(usual: Timing, large: Timing) -> bool:
    allowed = FLAT_SLACK if usual.flat else LINEAR_SLACK
    return large.seconds > allowed * usual.seconds + NOISE_SECONDS


def sweep(area: str, seed: int, browser: object) -> int:
    """Prints the area's table, and counts what grew too fast."""
    watches = [Stopwatch(scale, seed, browser) for scale in (1, 10)]
    for watch in watches:
        with tempfile.TemporaryDirectory() as folder:
            AREAS[area](watch, Path(folder))
    print(f"\n{area}: {watches[0].size}, then {watches[1].size}")
    pairs = list(zip(watches[0].timings, watches[1].timings, strict=True))
    for usual, large in pairs:
        print(
            f"  {usual.what[:46]:46} {usual.interface:8} {usual.seconds * 1000:9,.1f} ms"
            f" {large.seconds * 1000:9,.1f} ms {large.seconds / usual.seconds:5.1f} x"
            f"  {'flat' if usual.flat else 'linear'}{'  TOO STEEP' * is_too_steep(usual, large)}",
            flush=True,
        )
    return sum(is_too_steep(*pair) for pair in pairs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", help=", ".join(AREAS))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    if unknown := set(options.areas) - AREAS.keys():
        parser.error(f"there is no area {min(unknown)}")
    compileall.compile_dir(Path(buildoff.__file__).parent, quiet=1)
    print(f"Seed {options.seed}")
    with chromium() as browser:
        steep = sum(sweep(area, options.seed, browser) for area in options.areas or AREAS)
    print(f"\n{steep} grew faster than their job.")
    return int(steep > 0)


if __name__ == "__main__":
    sys.exit(main())
