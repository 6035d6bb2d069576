"""`buildoff verify`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from buildoff.cli.common import Format, FormatOption, report

app = typer.Typer()


@app.command()
def verify(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A study's release.")],
    digest: Annotated[str | None, typer.Option(help="The release's published digest.")] = None,
    protocol: Annotated[str | None, typer.Option(help="The hash published in advance.")] = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Work a release out again from its own records. Exits 1 if anything differs."""
    from buildoff.release.verifying import verify

    verdict = verify(folder, digest=digest, protocol=protocol)
    # A file's name or content must not be able to start a line of its own.
    lines = [f"{one.file}: {one.what}".replace("\n", "\\n") for one in verdict.differences]
    if verdict.verified:
        counts = ", ".join(f"{number:,} {what}" for what, number in verdict.checked.items())
        lines += [
            f"Verified {verdict.study}: {counts}.",
            f"Protocol: {verdict.protocol_sha256}",
            f"Digest:   {verdict.digest}",
        ]
        if not (digest and protocol):
            lines.append("Compare both with the published ones, or give --protocol and --digest.")
    else:
        lines.append("Not verified.")
    report(output, asdict(verdict), "\n".join([*lines, *verdict.notes]))
    if not verdict.verified:
        raise typer.Exit(1)
