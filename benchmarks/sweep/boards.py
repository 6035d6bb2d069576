"""Each kind of board, filled through the real operations and then served."""

from itertools import product
from pathlib import Path

from support import games
from support.arenas import Builder, declare, vote_once, voter
from support.league import duel_vote, invitation, new_lot
from support.studies import Trial
from sweep.timing import Stopwatch, filling
from tool_calls import small_box

from buildoff.arena.core import Arena
from buildoff.arena.systems import System

CHOICES = ("left", "right", "left", "right", "tie")


def build(watch: Stopwatch, arena: Arena, system: System, **request: str) -> None:
    run = Builder(arena, system, **request)
    run.call("fill", small_box(watch.rng, 64))
    run.call("fill", small_box(watch.rng, 64))
    run.call("finish")


def tracks(watch: Stopwatch, folder: Path) -> None:
    side, votes = round(10 * watch.scale**0.5), 1_000 * watch.scale
    watch.size = f"{side} systems, {side**2:,} builds, {votes:,} votes"
    with filling(folder) as arena:
        systems = [declare(arena, f"system-{number}") for number in range(side)]
        for system in systems * side:
            build(watch, arena, system)
        for number in range(votes):
            vote_once(arena, voter(arena, number // 25), choice=watch.rng.choice(CHOICES))
        link = invitation(arena, "operator")
    for line in (
        "systems list",
        "runs list",
        "boards show structured",
        "tasks coverage structured",
    ):
        watch.command(line, folder)
    for line in ("votes export structured -o votes.csv", "moderation flags", "moderation votes"):
        watch.command(line, folder)
    watch.command("systems add new --model m --harness h --track open", folder, flat=True)
    watch.command("backup copy", folder, once=True)
    watch.command("restore copy --data restored", folder, once=True)
    watch.command("doctor", folder)
    with watch.site(folder) as site:
        for path in ("/boards", "/boards/structured/evidence", "/systems/system-0@1"):
            site.page(path)
        for path in ("/", "/gallery", "/connect", "/methodology", "/docs"):
            site.page(path, flat=True)
        site.get("/api/v1/boards/structured")
        for path in ("/", "/gallery", "/api/v1/tasks", "/healthz", "/metrics"):
            site.get(path, flat=True)
        site.voting("structured", {"choice": "left"})
        site.client.post(link, data={"name": "operator"})
        for path in ("/account", "/people", "/moderation", "/moderation/log"):
            site.get(path, flat=True)
        site.get("/moderation/votes")


def league(watch: Stopwatch, folder: Path) -> None:
    count = 100 * watch.scale
    watch.size = f"{count:,} lots"
    with filling(folder) as arena:
        systems = [declare(arena, f"system-{number}") for number in range(10)]
        lots = [new_lot(arena, f"Brief {number}.") for number in range(count)]
        for number, lot in enumerate(lots):
            for system in watch.rng.sample(systems, 2):
                build(watch, arena, system, lot=lot)
            for who in range(3 * (number % 4 > 0)):  # A quarter of the duels stay open.
                duel_vote(arena, who, watch.rng.choice(CHOICES), lot)
    watch.command("league lots", folder)
    watch.command("boards show buildscape", folder)
    with watch.site(folder) as site:
        site.page("/buildscape")
        site.page("/boards/buildscape")
        for path in ("/lots", "/lots/lot-2", "/vote/buildscape"):
            site.page(path, flat=True)
        site.get("/api/v1/lots")
        for path in ("/api/v1/lots/lot-2", "/api/v1/lots/lot-2/preview.png"):
            site.get(path, flat=True)
        site.voting("buildscape", {"choice": "left"})


def rounds(watch: Stopwatch, folder: Path) -> None:
    side, votes = round(5 * watch.scale**0.5), 250 * watch.scale
    watch.size = f"{side**2} games, {votes:,} votes"
    models, tasks = ([f"{kind}-{n}" for n in range(side)] for kind in ("model", "task"))
    tree = games.plain_tree(models, tasks)
    for task, model in product(tasks, models):
        tree[f"{task}/{model}.html"] += f"<!-- {watch.rng.randbytes(20_000).hex()} -->"
    games.write_tree(folder / "tree", tree)
    games.write_tree(folder / "few", games.plain_tree(["only"], [*map(str, range(watch.scale))]))
    watch.command("rounds import jam tree --no-check", folder, once=True)
    watch.command("rounds import few few", folder, what="rounds import, checked (1, 10)", once=True)
    watch.command("rounds publish jam", folder, once=True)
    with filling(folder) as arena:
        for number in range(votes):
            games.score(arena, number // 10, watch.rng.choice(models))
    watch.command("rounds show jam", folder)
    with watch.site(folder) as site:
        site.page("/rounds/jam")
        site.page("/vote/jam", flat=True)
        site.get("/api/v1/rounds/jam")
        ballot = site.post("/boards/jam/ballots")
        site.get(ballot["left"]["url"], "a game's page", flat=True)
        report = f"/ballots/{ballot['id']}/play", {"side": "left"}
        watch.time("a report of play", lambda: site.post(*report), "HTTP", flat=True)
        site.voting("jam", {"sliders": {"keep_playing": 4}, "early_exit": True})


def studies(watch: Stopwatch, folder: Path) -> None:
    people, runs = 20 * watch.scale, 2 * watch.scale
    watch.size = f"{12 * runs} runs, {24 * people:,} votes"
    with filling(folder) as arena:
        stopping, voters = {"votes": 24 * people}, {"expected": people}
        trial = Trial(arena, runs=runs, stopping=stopping, voters=voters)
        trial.rng.seed(watch.seed)
        trial.build().collect(people - 1)
        link = f"/studies/trial/join/{trial.token('last')}"
    watch.command("studies status trial", folder)
    watch.command("studies voters trial", folder)
    with watch.site(folder) as site:
        site.client.post(link)
        site.page("/studies/trial", flat=True)
        site.voting("trial", {"choice": "tie"})
    with filling(folder) as trial.arena:
        trial.vote("spare", 24)
    watch.command("studies release trial -o release", folder, once=True)
    watch.command("verify release", folder)
    watch.command("studies new next.toml", folder, flat=True, once=True)
    watch.command("studies freeze next.toml --dry-run", folder, flat=True)
