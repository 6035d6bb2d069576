"""What readers and writers return. A note tells the user of anything lost or assumed."""

from typing import NamedTuple

from buildoff.voxel.build import Build


class Decoded(NamedTuple):
    build: Build
    notes: list[str]


class Encoded(NamedTuple):
    data: bytes
    notes: list[str]
