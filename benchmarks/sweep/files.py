"""What works on files alone: ratings, and voxel formats."""

from functools import partial
from pathlib import Path

import polars as pl
from formats import write_block_list
from sweep.timing import Stopwatch
from terrain import terrain

import buildoff
from buildoff.rating import analyse
from buildoff.rating.planning import plan_votes
from buildoff.rating.simulate import Simulation, World
from buildoff.voxel.formats import WRITABLE, encode_build, read_build

READABLE = (".json", ".vox", ".schem")


def ratings(watch: Stopwatch, folder: Path) -> None:
    count = 20_000 * watch.scale
    watch.size = f"{count:,} votes"
    world = World(systems=30, tasks=40, runs=2, voters=count // 40, votes=count, voter_skew=1)
    votes = Simulation(world, watch.seed).votes()
    writers = {
        "csv": pl.DataFrame.write_csv,
        "json": pl.DataFrame.write_json,
        "jsonl": pl.DataFrame.write_ndjson,
        "parquet": pl.DataFrame.write_parquet,
        "xlsx": pl.DataFrame.write_excel,
    }
    watch.command("--help", folder, flat=True)
    for kind, write in writers.items():
        write(votes, folder / f"votes.{kind}")
        watch.command(f"rate votes.{kind}", folder)
    for flags in ("--report out.html", "--by-task --sensitivity --audits"):
        watch.command(f"rate votes.csv {flags}", folder)
    watch.command("plan votes.csv", folder)
    watch.command(f"plan --votes {count}", folder, what="plan, from a design", flat=True)
    watch.time("rate, a Polars frame", partial(buildoff.rate, votes))
    for method in ("two-way", "bootstrap-vote", "bootstrap-voter", "bootstrap-task", "reference"):
        watch.time(f"rate, {method}", partial(buildoff.rate, votes, method=method))
    watch.time("analyse", partial(analyse, votes))
    watch.time("plan_votes", partial(plan_votes, votes))


def formats(watch: Stopwatch, folder: Path) -> None:
    build = terrain(watch.seed, round(119 * watch.scale ** (1 / 3)))
    watch.size = f"{build.blocks:,} blocks"
    write_block_list(build, folder / "in.json")
    for kind in WRITABLE:
        watch.command(f"convert in.json out{kind}", folder)
        watch.time(f"encode_build {kind}", partial(encode_build, build, kind))
    for kind in READABLE:
        watch.command(f"inspect out{kind}", folder)
        watch.time(f"read_build {kind}", partial(read_build, folder / f"out{kind}"))
    (folder / "tree" / "hills").mkdir(parents=True)
    for kind in READABLE:
        (folder / f"out{kind}").rename(folder / "tree" / "hills" / f"{kind[1:]}{kind}")
    watch.command("builds import big tree --brief hills=Hills.", folder, once=True)
    with watch.site(folder) as site:
        site.page("/vote/big")
        site.page("/gallery?board=big")
