"""Checks on what users declare: names, text, and whole documents."""

import re
import tomllib
import unicodedata
from itertools import filterfalse
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError

from buildoff.errors import BadInput, describe_problems
from buildoff.hashing import sha256

MAX_DOCUMENT_BYTES = 8 * 2**20


class Strict(BaseModel):
    """A frozen record that refuses unknown fields, so that a misspelt one is never ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def _without_controls(text: str) -> str:
    text = text.replace("\r\n", "\n")
    if any(unicodedata.category(c) == "Cc" and c not in "\n\t" for c in text):
        raise ValueError("remove the control characters")
    return text


def _one_line(text: str) -> str:
    text = "".join(" " if unicodedata.category(c) == "Zs" else c for c in text)
    for unseen in filterfalse(str.isprintable, text):
        raise ValueError(f"use printable characters on one line, and no U+{ord(unseen):04X}")
    return text


def _slug(name: str) -> str:
    plain = name.isascii() and all(c.isalnum() or c in "._-" for c in name)
    if not plain or not name[0].isalnum():
        raise ValueError("start with a letter or digit, and use only those, '.', '_' and '-'")
    return name


def slugify(name: str) -> str:
    """A `Slug` for a name that people chose freely, such as a folder's."""
    slug = re.sub(r"[^A-Za-z0-9._]+", "-", name).strip("._-")[:70]
    # Names that differ only in letters that a slug cannot hold must not become one.
    return (
        slug
        if name.isascii() and slug
        else f"{slug}-{sha256(ascii(name).encode())[:6]}".lstrip("-")
    )


def _trimmed(most: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=1, max_length=most)


Slug = Annotated[str, _trimmed(80), AfterValidator(_slug)]
"""A name that is safe in a URL and as a file's name."""
Line = Annotated[str, _trimmed(200), AfterValidator(_one_line)]
Prose = Annotated[str, _trimmed(100_000), AfterValidator(_without_controls)]

Model = TypeVar("Model", bound=BaseModel)


def validate(model: type[Model], value: Any, where: object) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise BadInput(f"{where}: {describe_problems(error.errors())}.") from None


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise BadInput(f"{path} is larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MiB.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_toml(model: type[Model], path: Path) -> Model:
    text = read_text(path)
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from None
    return validate(model, document, path)
