"""Chooses a format by a file's extension, and reads and writes files."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from buildoff.atomic import replace_file
from buildoff.errors import BadInput
from buildoff.voxel.build import Build
from buildoff.voxel.formats import glb, minebench, schem, stl, vox
from buildoff.voxel.formats.limits import MAX_BYTES, check_bytes
from buildoff.voxel.formats.records import Decoded, Encoded
from buildoff.voxel.render.animation import encode_turntable
from buildoff.voxel.render.picture import PITCH, SIZE, YAW, render_png


@dataclass(frozen=True)
class View:
    """The camera for a picture, and the start of a turntable."""

    size: int = SIZE
    yaw: float = YAW
    pitch: float = PITCH


@dataclass(frozen=True)
class FileFormat:
    extension: str
    media_type: str
    label: str


DEFAULT_VIEW = View()
WRITABLE = {
    row.extension: row
    for row in (
        FileFormat(".vox", "application/octet-stream", "MagicaVoxel"),
        FileFormat(".schem", "application/octet-stream", "Minecraft schematic"),
        FileFormat(".json", "application/json", "MineBench JSON"),
        FileFormat(".glb", "model/gltf-binary", "glTF model"),
        FileFormat(".stl", "model/stl", "STL for 3D printing"),
        FileFormat(".png", "image/png", "Picture"),
        FileFormat(".gif", "image/gif", "Turntable GIF"),
        FileFormat(".webp", "image/webp", "Turntable WebP"),
    )
}
_DECODERS = {
    ".vox": vox.decode,
    ".schem": schem.decode,
    ".schematic": schem.decode,
    ".json": minebench.decode,
}
_ENCODERS = {
    ".vox": vox.encode,
    ".schem": schem.encode,
    ".json": minebench.encode,
    ".glb": glb.encode,
    ".stl": stl.encode,
}
READABLE = tuple(_DECODERS)


def read_build(path: str | os.PathLike[str]) -> Decoded:
    return _decode(str(path), lambda: _contents(Path(path)))


def decode_build(data: bytes, name: str) -> Decoded:
    """Reads the contents of a file called `name`."""
    return _decode(name, lambda: data)


def encode_build(build: Build, extension: str, view: View = DEFAULT_VIEW) -> Encoded:
    """`extension` is a key of `WRITABLE`; its dot and letter case do not matter."""
    extension = _writable(extension)
    if extension in _ENCODERS:
        return _ENCODERS[extension](build)
    if extension == ".png":
        return Encoded(render_png(build, **vars(view)), [])
    return Encoded(encode_turntable(build, extension, **vars(view)), [])


def write_build(build: Build, path: str | os.PathLike[str], view: View = DEFAULT_VIEW) -> list[str]:
    """Returns the notes. A file that is already there is replaced whole, or not at all."""
    data, notes = encode_build(build, Path(path).suffix, view)
    replace_file(path, lambda file: file.write(data))
    return notes


def convert(source: Path, target: Path, view: View = DEFAULT_VIEW) -> Decoded:
    """Returns the build, with the notes of both reading and writing."""
    _writable(target.suffix)
    build, notes = read_build(source)
    if target.exists() and target.samefile(source):
        raise BadInput(f"{target} is the file being converted. Give the new file another name.")
    return Decoded(build, notes + write_build(build, target, view))


def _writable(extension: str) -> str:
    known = "." + extension.lower().removeprefix(".")
    if known not in WRITABLE:
        raise BadInput(
            f'A build cannot be written with the extension "{extension}". '
            f"Use one of {', '.join(WRITABLE)}."
        )
    return known


def _decode(name: str, contents: Callable[[], bytes]) -> Decoded:
    decode = _DECODERS.get(Path(name).suffix.lower())
    if decode is None:
        raise BadInput(f"{name}: only {', '.join(READABLE)} files can be read as builds.")
    try:
        data = contents()
        check_bytes(len(data))
        return decode(data)
    except OSError as error:
        raise BadInput(f"{name} cannot be read: {error.strerror}.") from error
    except BadInput as error:
        raise BadInput(f"{name}: {error}", code=error.code, status=error.status) from error


def _contents(path: Path) -> bytes:
    check_bytes(path.stat().st_size)
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)
