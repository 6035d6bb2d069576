"""`buildoff inspect` and `buildoff convert`."""

from pathlib import Path
from typing import Annotated

import typer

from buildoff.cli.common import Format, FormatOption, report, say

app = typer.Typer()

BuildFile = Annotated[Path, typer.Argument(help="A .vox, .schem or MineBench .json file.")]


@app.command()
def inspect(file: BuildFile, output: FormatOption = Format.TEXT) -> None:
    """Count the blocks of a voxel file, and describe its geometry."""
    from buildoff.voxel.formats import inspect_file

    found = inspect_file(file)
    rows = {
        "Blocks": f"{found.blocks:,}",
        "Size (x, y up, z)": " x ".join(map(str, found.size)),
        "Occupied size": " x ".join(map(str, found.occupied_size)),
        "Colours": f"{found.colors:,}",
        "Connected parts": f"{found.connected_parts:,}",
        "Floating blocks": f"{found.floating_blocks:,}",
    }
    report(output, vars(found), "\n".join(f"{name:<19}{value}" for name, value in rows.items()))
    _say_notes(found.notes)


@app.command()
def convert(
    source: BuildFile,
    target: Annotated[
        Path,
        typer.Argument(
            help="A .vox, .schem, .json, .glb, .stl, .png, .gif or .webp file to write."
        ),
    ],
    size: Annotated[int, typer.Option(help="A picture's side, in pixels.")] = 512,
    yaw: Annotated[float, typer.Option(help="Degrees: 0 looks from +z, 90 from +x.")] = 35,
    pitch: Annotated[float, typer.Option(help="Degrees: 0 looks level, 90 straight down.")] = 28,
    output: FormatOption = Format.TEXT,
) -> None:
    """Convert a voxel file to another format, a mesh, a picture or a turntable."""
    from buildoff.voxel import formats

    build, notes = formats.convert(source, target, formats.View(size, yaw, pitch))
    result = {"file": target, "blocks": build.blocks, "notes": notes}
    report(output, result, f"Wrote {target} ({build.blocks:,} blocks).")
    _say_notes(notes)


def _say_notes(notes: list[str]) -> None:
    for note in notes:
        say(f"Note: {note}", err=True)
