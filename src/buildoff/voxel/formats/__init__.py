"""Builds as files: MagicaVoxel, Sponge schematics, MineBench JSON, meshes and pictures."""

from buildoff.voxel.formats.files import (
    READABLE,
    WRITABLE,
    FileFormat,
    View,
    convert,
    decode_build,
    encode_build,
    read_build,
    write_build,
)
from buildoff.voxel.formats.inspection import Inspection, inspect_file
from buildoff.voxel.formats.records import Decoded, Encoded
from buildoff.voxel.render.animation import encode_replay

__all__ = [
    "READABLE",
    "WRITABLE",
    "Decoded",
    "Encoded",
    "FileFormat",
    "Inspection",
    "View",
    "convert",
    "decode_build",
    "encode_build",
    "encode_replay",
    "inspect_file",
    "read_build",
    "write_build",
]
