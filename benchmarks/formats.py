"""Times `buildoff convert` as a whole process on a large terrain, and single pictures.

Run: python benchmarks/formats.py [SEED]
"""

import compileall
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from terrain import COLORS, terrain

import buildoff
from buildoff.voxel.build import Build, crop
from buildoff.voxel.render import render_png

TYPES = ["stone", "dirt", "grass_block", "sand", "water", "snow", "oak_log", "oak_leaves"]
REPEATS = 5
# A child inherits its parent's peak memory, so a small process starts the one that is measured.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def write_block_list(build: Build, path: Path) -> None:
    """MineBench's JSON with an entry for every block, as its own stored builds have."""
    types = ["", *(TYPES[COLORS.index(tuple(color))] for color in build.colors.tolist())]
    rows = zip(np.argwhere(build.cells).tolist(), build.cells[build.cells > 0], strict=True)
    items = (f'{{"x":{x},"y":{y},"z":{z},"type":"{types[n]}"}}' for (x, y, z), n in rows)
    path.write_text(f'{{"version":"1.0","blocks":[{",".join(items)}]}}')


def time_conversion(source: Path, target: Path) -> None:
    convert = [sys.executable, "-m", "buildoff", "convert", source, target]
    runs = [
        subprocess.check_output([sys.executable, "-c", MEASURE, *convert]) for _ in range(REPEATS)
    ]
    seconds, memory = np.median([list(map(float, run.split())) for run in runs], axis=0)
    route, megabytes = f"{source.suffix:>6} to {target.suffix:<6}", target.stat().st_size / 1e6
    print(f"{route} {seconds:5.2f} s {memory:4.0f} MiB {megabytes:6.2f} MB")


def time_picture(name: str, build: Build) -> None:
    times = []
    for yaw in range(5, 360, 40):
        start = time.process_time()
        render_png(build, yaw=yaw)
        times.append(time.process_time() - start)
    print(f"{name:<28} {build.blocks:>9,} blocks {statistics.median(times) * 1000:4.0f} ms of CPU")


def main(seed: int) -> None:
    compileall.compile_dir(Path(buildoff.__file__).parent, quiet=1)
    large = terrain(seed)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_block_list(large, source := folder / "terrain.json")
        print(f"Seed {seed}: {large.blocks:,} blocks, {source.stat().st_size / 1e6:.0f} MB of JSON")
        for kind in ("glb", "stl", "vox", "schem", "json", "png", "gif"):
            time_conversion(source, folder / f"out.{kind}")
        for kind in ("vox", "schem"):
            time_conversion(folder / f"out.{kind}", folder / "out.glb")

    random, colors = np.random.default_rng(seed), np.array(COLORS, np.uint8)
    scattered = random.integers(1, len(colors) + 1, (64, 64, 64), np.uint8)
    ball = ((np.indices(scattered.shape) - 31.5) ** 2).sum(axis=0) < 32**2
    time_picture("Terrain, 64 a side", terrain(seed, 64))
    time_picture("Ball, 64 a side", crop(ball.astype(np.uint8), colors))
    time_picture(
        "Random half of a 64 cube", crop(scattered * (random.random(ball.shape) < 0.5), colors)
    )
    time_picture("Terrain, 256 a side", large)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else secrets.randbelow(10**6))
