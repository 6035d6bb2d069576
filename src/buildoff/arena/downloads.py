"""A public build as a file for other tools."""

from dataclasses import dataclass

from buildoff.arena.core import Arena
from buildoff.arena.gallery import Exhibit, build_of, states_of
from buildoff.errors import not_found
from buildoff.voxel.formats import WRITABLE, Encoded, encode_build, encode_replay


@dataclass(frozen=True)
class Download:
    label: str
    extension: str
    is_replay: bool = False

    @property
    def media_type(self) -> str:
        return WRITABLE[self.extension].media_type


DOWNLOADS = {
    **{f"build{extension}": Download(row.label, extension) for extension, row in WRITABLE.items()},
    "replay.gif": Download("Replay GIF", ".gif", is_replay=True),
    "replay.webp": Download("Replay WebP", ".webp", is_replay=True),
}


def downloads_of(exhibit: Exhibit) -> dict[str, Download]:
    has_replay = exhibit.artifact.run_id is not None
    return {name: one for name, one in DOWNLOADS.items() if has_replay or not one.is_replay}


def encode_download(arena: Arena, exhibit: Exhibit, name: str) -> Encoded:
    offered = downloads_of(exhibit)
    if name not in offered:
        raise not_found(f"This build has no such file. It has: {', '.join(offered)}.")
    if offered[name].is_replay:
        return Encoded(encode_replay(states_of(arena, exhibit), offered[name].extension), [])
    return encode_build(build_of(arena, exhibit.artifact), offered[name].extension)
