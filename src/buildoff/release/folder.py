"""A release as `verify` meets it: untrusted files, and the differences found in them so far."""

import os
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from buildoff.errors import BadInput, describe_problems
from buildoff.hashing import sha256

MAX_FILES = 100_000
MAX_FILE_BYTES = 512 * 2**20
MAX_SHOWN_FOR_A_FILE = 12
MAX_MESSAGE = 400

Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Difference:
    file: str
    what: str


class Unreadable(Exception):
    """A file that a check needs is of no use, and has been reported."""


class Folder:
    """Only plain files that a listing finds are ever opened, whatever a manifest names."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise BadInput(f"{root} is not a folder. Name the folder that holds manifest.json.")
        self._root = root
        self._found: list[Difference] = []
        self._counts: Counter[str] = Counter()
        self.refused: set[str] = set()
        self.files = set(self._list())
        self.digests: dict[str, str] = {}
        """Of the files that have been read."""

    def differs(self, file: str, what: str) -> None:
        self._counts[file] += 1
        if self._counts[file] <= MAX_SHOWN_FOR_A_FILE:
            self._found.append(Difference(file[:MAX_MESSAGE], what[:MAX_MESSAGE]))

    @property
    def differences(self) -> list[Difference]:
        more = ((file, count - MAX_SHOWN_FOR_A_FILE) for file, count in self._counts.items())
        return self._found + [
            Difference(f, f"and {n:,} more differences") for f, n in more if n > 0
        ]

    def read(self, name: str) -> bytes:
        if name not in self.files:
            self.refuse(name, "it is missing")
            raise Unreadable
        try:
            content = (self._root / name).read_bytes()
        except OSError as error:
            self.refuse(name, f"it cannot be read: {error.strerror}")
            raise Unreadable from None
        self.digests[name] = sha256(content)
        return content

    def document(self, name: str, model: type[Model]) -> Model:
        with self.checking(name):
            return model.model_validate_json(self.read(name))
        raise Unreadable

    def refuse(self, name: str, why: str) -> None:
        if name not in self.refused:
            self.refused.add(name)
            self.differs(name, why)

    @contextmanager
    def checking(self, file: str, subject: str = "it") -> Iterator[None]:
        """Whatever the content makes a check raise is a difference, and the next check goes on."""
        try:
            yield
        except Unreadable:
            pass
        except ValidationError as error:
            self.differs(file, f"{subject} is not valid: {describe_problems(error.errors())}")
        except BadInput as error:
            self.differs(file, f"{subject} is not valid: {error}")
        except Exception as error:  # Decoders of zips and pictures each have their own.
            self.differs(file, f"{subject} is damaged: {type(error).__name__}: {error}")

    def _list(self) -> Iterator[str]:
        waiting, seen = [""], 0
        while waiting and seen <= MAX_FILES:
            prefix = waiting.pop()
            with self.checking(prefix or "."), os.scandir(self._root / prefix) as listing:
                for entry in listing:
                    if (seen := seen + 1) > MAX_FILES:
                        self.differs(".", f"it has more than the limit of {MAX_FILES:,} files")
                        return
                    name, facts = prefix + entry.name, entry.stat(follow_symlinks=False)
                    if stat.S_ISDIR(facts.st_mode):
                        waiting.append(f"{name}/")
                    elif not stat.S_ISREG(facts.st_mode):
                        self.refuse(name, "it is a link or a special file, and was not opened")
                    elif facts.st_size > MAX_FILE_BYTES:
                        self.refuse(name, f"it is past the limit of {MAX_FILE_BYTES >> 20} MiB")
                    else:
                        yield name
