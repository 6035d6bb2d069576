"""A long run through each of an agent's interfaces, and the built-in harness."""

from functools import partial
from pathlib import Path

from support.arenas import Builder, declare, token_for
from support.providers import Say, provider, turns
from sweep.timing import Stopwatch, filling
from tool_calls import Line, Run, small_box

from buildoff.arena.downloads import DOWNLOADS
from buildoff.client import Client

SCRIPT = "for n in range({}):\n    fill((n % 60, n // 60, 0), (n % 60, n // 60, 2), 'red')"


def one_run(watch: Stopwatch, folder: Path) -> None:
    calls = 200 * watch.scale
    watch.size = f"a run of {calls:,} calls"
    box = partial(small_box, watch.rng, 64)
    with filling(folder) as arena:
        token = token_for(arena, system := declare(arena, track="open"))
        local = Builder(arena, system, task="dragon")
        for _ in range(calls):
            local.call("fill", box())
    with watch.site(folder) as site, Client(site.url, token) as client:
        run = Run(Line(site.client.base_url.port, Authorization=f"Bearer {token}"), "open")
        run.id = local.id
        watch.time(
            "the first call after a restart",
            partial(run.over_http, "fill", box()),
            "HTTP",
            once=True,
        )
        watch.time("fill", lambda: client.call(run.id, "fill", box()), "client", flat=True)
        for interface, call in (("HTTP", run.over_http), ("MCP", run.over_mcp)):
            watch.time("fill", lambda call=call: call("fill", box()), interface, flat=True)
            watch.time("undo", partial(call, "undo", {}), interface, flat=True)
            watch.time("inspect", partial(call, "inspect", {}), interface)
            watch.time("render", partial(call, "render", {}), interface)
            script = {"code": SCRIPT.format(calls)}
            watch.time("script, as long", partial(call, "script", script), interface, once=True)
        watch.time("finish", partial(run.over_http, "finish", {}), "HTTP", once=True)
        watch.time("the audit record", partial(client.record, run.id), "client")
        built = f"/api/v1/builds/{run.id}"
        for part in ("thumbnail.png", "replay", *(f"files/{name}" for name in DOWNLOADS)):
            site.get(f"{built}/{part}", f"the build's {part}", once=True)
        site.page(f"/runs/{run.id}", "the run's page")
    watch.command(f"runs show {run.id} --format json", folder, what="runs show")
    watch.command("doctor", folder)


def harness(watch: Stopwatch, folder: Path) -> None:
    """Against a provider on loopback that answers at once."""
    count = 10 * watch.scale
    watch.size = f"{count} runs of 3 turns, and one of {count}"
    fills = [Say(calls=[("fill", small_box(watch.rng, 64))]) for _ in range(count - 1)]
    finish = Say(calls=[("finish", {})])
    with provider(turns(*fills[:2], finish)) as fake:
        run = f"run --base-url {fake.url} --model openai:"
        many = f"{run}many --runs {watch.scale}"
        watch.command(f"{many} --dry-run", folder, what="run --dry-run", flat=True)
        watch.command(many, folder, what="run, many runs", once=True)
        watch.command(many, folder, what="run, with nothing left to do", flat=True)
        fake.script = turns(*fills, finish)
        watch.command(f"{run}long --tasks dragon", folder, what="run, many turns", once=True)
