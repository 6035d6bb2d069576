"""`buildoff serve` and `buildoff demo`."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from buildoff.cli.common import DEFAULT_DATA, DataOption, say

if TYPE_CHECKING:
    from socket import socket

    from buildoff.arena.core import Arena

app = typer.Typer()

Host = Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 opens it to a LAN.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")]
PublicUrl = Annotated[
    str | None,
    typer.Option(help="Where others reach the arena, such as a tunnel's https address."),
]


@app.command()
def demo(
    data: DataOption = DEFAULT_DATA,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    public_url: PublicUrl = None,
    browser: Annotated[bool, typer.Option(help="Open the site in a browser.")] = True,
) -> None:
    """Serve a filled demo arena, which is kept apart in the folder `demo` inside --data."""
    import threading
    import webbrowser

    from buildoff.demo.filling import open_demo
    from buildoff.settings import load_settings
    from buildoff.web.server import listen, local_url

    settings = load_settings(data=data, public_url=public_url)
    listener = listen(host, port)
    with open_demo(settings, say) as arena:
        say(f"The demo is at {local_url(listener)}. Its first votes are simulated; add yours.")
        say(f"Other commands reach it with --data {arena.settings.data}")
        if browser:
            # A terminal browser would block until it is closed.
            url = local_url(listener)
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        _run(arena, listener)


@app.command()
def serve(
    data: DataOption = DEFAULT_DATA,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    public_url: PublicUrl = None,
) -> None:
    """Serve an arena: the site, the API and the background jobs."""
    from buildoff.arena.pairs import boards_with_pairs
    from buildoff.assembly import open_arena
    from buildoff.settings import load_settings
    from buildoff.web.server import listen, local_url

    settings = load_settings(data=data, public_url=public_url)
    listener = listen(host, port)
    with open_arena(settings) as arena:
        url = settings.public_url or local_url(listener)
        store = "the arena in PostgreSQL" if settings.database_url else data
        behind = f" (on {local_url(listener)})" if settings.public_url else ""
        say(f"Serving {store} at {url}{behind}")
        with arena.db.read() as tx:
            is_empty = not boards_with_pairs(tx)
        if is_empty:
            say(
                "There is nothing to vote on yet: two systems must each finish a run of one task.\n"
                "  Declare one:  buildoff systems add my-agent --model my-model --harness curl "
                f"--track structured --data {data}\n"
                f"  Connect it:   {url}/connect\n"
                "  Or look around a filled arena first:  buildoff demo"
            )
        _run(arena, listener)


def _run(arena: "Arena", listener: "socket") -> None:
    from buildoff.logs import set_up_logs
    from buildoff.web.server import server_for

    set_up_logs(arena.settings.log_level)
    say("Ctrl-C stops it.")
    with suppress(KeyboardInterrupt):
        server_for(arena).run([listener])
