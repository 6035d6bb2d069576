"""`buildoff mcp`."""

from typing import Annotated

import typer

from buildoff.cli.common import DEFAULT_DATA, DataOption

app = typer.Typer()


@app.command()
def mcp(
    token: Annotated[str, typer.Option(envvar="BUILDOFF_TOKEN", help="The system's token.")],
    url: Annotated[str | None, typer.Option(help="A served arena, in place of --data.")] = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Serve the building tools to an MCP client over stdio."""
    import asyncio

    from buildoff.assembly import open_arena
    from buildoff.client import Client
    from buildoff.web.mcp.stdio import serve_local, serve_remote

    if url:
        with Client(url, token, retries=2) as client:
            client.identity()  # A wrong address or token is named now, and not in a traceback.
        asyncio.run(serve_remote(client.transport.url, token.strip()))
    else:
        with open_arena(data) as arena:
            asyncio.run(serve_local(arena, token.strip()))
