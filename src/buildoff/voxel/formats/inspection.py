"""What a voxel file holds."""

from dataclasses import dataclass, replace
from pathlib import Path

from buildoff.voxel.build import Point
from buildoff.voxel.diagnostics import diagnose
from buildoff.voxel.formats.blocks import region_of
from buildoff.voxel.formats.files import read_build


@dataclass(frozen=True)
class Inspection:
    blocks: int
    size: Point
    """A schematic's own size, air included; otherwise the same as `occupied_size`."""
    occupied_size: Point
    colors: int
    connected_parts: int
    floating_blocks: int
    notes: list[str]


def inspect_file(path: Path) -> Inspection:
    build, notes = read_build(path)
    # A file has no ground, so its lowest block is taken to stand on one.
    found = diagnose(replace(build, origin=(0, 0, 0)), {})
    return Inspection(
        blocks=found.blocks,
        size=region_of(build) or found.size,
        occupied_size=found.size,
        colors=len(build.colors),
        connected_parts=found.connected_parts,
        floating_blocks=found.floating_blocks,
        notes=notes,
    )
