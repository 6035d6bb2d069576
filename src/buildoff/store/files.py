"""Writing a file so that it is whole, and on disk, before anything refers to it."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path


def write_once(path: Path, content: bytes) -> None:
    """Readable by its owner alone. If the file exists, or another process wins, that one stays."""
    if not path.exists():
        if not path.parent.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            sync_folder(path.parent.parent)
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".partial-") as partial:
            partial.write(content)
            partial.flush()
            os.fsync(partial.fileno())
            with suppress(FileExistsError):
                os.link(partial.name, path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    if os.name != "posix":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
