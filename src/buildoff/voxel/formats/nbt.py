"""Minecraft's Named Binary Tag files. The reader unpacks no more than the tags ask for."""

import gzip
import io
import struct
import zlib
from typing import Any

from buildoff.errors import BadInput
from buildoff.voxel.formats.limits import check_bytes, damaged, too_large

MAX_DEPTH = 128
MAX_TAGS = 3_000_000
MAX_PADDING = 1 << 16

END, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, BYTES, STRING, LIST, COMPOUND, INTS, LONGS = range(13)
_WIDTHS = {BYTE: 1, SHORT: 2, INT: 4, LONG: 8, FLOAT: 4, DOUBLE: 8}
_ARRAYS = {BYTES: 1, INTS: 4, LONGS: 8}


class Short(int):
    """Written in 16 bits, where a plain int takes 32."""


def decode(data: bytes) -> dict[str, Any]:
    """The root compound. Only compounds, whole numbers, strings and byte arrays keep a value."""
    packed = io.BytesIO(data)
    reader = _Reader(gzip.GzipFile(fileobj=packed) if data.startswith(b"\x1f\x8b") else packed)
    try:
        if reader.take(1)[0] != COMPOUND:
            raise BadInput("this is not a schematic. Save it as a .schem file with WorldEdit.")
        reader.string()
        root: dict[str, Any] = reader.value(COMPOUND, 0)
        # Reading to the end has gzip compare its checksum.
        if len(reader.stream.read(MAX_PADDING)) == MAX_PADDING:
            raise damaged("other data follows the schematic")
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise damaged("the gzip data cannot be unpacked") from error
    return root


class _Reader:
    def __init__(self, stream: io.BufferedIOBase) -> None:
        self.stream = stream
        self.bytes = self.tags = 0

    def take(self, count: int) -> bytes:
        self.bytes += count
        check_bytes(self.bytes)
        data = self.stream.read(count)
        if len(data) < count:
            raise damaged("a tag runs past the end")
        return data

    def unsigned(self, width: int) -> int:
        return int.from_bytes(self.take(width))

    def string(self) -> str:
        return self.take(self.unsigned(2)).decode(errors="replace")

    def value(self, tag: int, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise damaged(f"tags are nested more than {MAX_DEPTH} deep")
        if tag in _WIDTHS:
            number = int.from_bytes(self.take(_WIDTHS[tag]), signed=True)
            return number if tag <= LONG else None
        if tag in _ARRAYS:
            data = self.take(self.unsigned(4) * _ARRAYS[tag])
            return data if tag == BYTES else None
        if tag == STRING:
            return self.string()
        if tag == LIST:
            return self._skip_list(depth)
        if tag != COMPOUND:
            raise damaged(f"there is a tag of unknown type {tag}")
        compound = {}
        while inner := self.unsigned(1):
            self._count(1)
            name = self.string()
            compound[name] = self.value(inner, depth + 1)
        return compound

    def _skip_list(self, depth: int) -> None:
        tag, count = self.unsigned(1), max(0, int.from_bytes(self.take(4), signed=True))
        if tag in _WIDTHS:
            self.take(count * _WIDTHS[tag])
            return
        self._count(count)
        for _ in range(count):
            self.value(tag, depth + 1)

    def _count(self, tags: int) -> None:
        self.tags += tags
        if self.tags > MAX_TAGS:
            raise too_large(f"the file has more than {MAX_TAGS:,} tags")


def encode(name: str, root: dict[str, Any]) -> bytes:
    """Takes dicts, ints, `Short`s, bytes and tuples of ints."""
    return gzip.compress(_named(name, root), compresslevel=6, mtime=0)


def _named(name: str, value: Any) -> bytes:
    match value:
        case dict():
            tag, payload = COMPOUND, b"".join(_named(*item) for item in value.items()) + b"\0"
        case bytes():
            tag, payload = BYTES, len(value).to_bytes(4) + value
        case tuple():
            tag, payload = INTS, struct.pack(f">i{len(value)}i", len(value), *value)
        case Short():
            tag, payload = SHORT, value.to_bytes(2)
        case _:
            tag, payload = INT, value.to_bytes(4, signed=True)
    return struct.pack(">BH", tag, len(name.encode())) + name.encode() + payload
