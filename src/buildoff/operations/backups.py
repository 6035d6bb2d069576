"""A backup is a folder with a SQLite file, the blobs and the secret, whatever the arena uses."""

import hashlib
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from buildoff.errors import BadInput
from buildoff.operations.stores import (
    Copied,
    Store,
    copy_arena,
    for_each_blob,
    open_store,
    require_arena,
)
from buildoff.settings import Settings
from buildoff.store.blobs import Blobs, Folder
from buildoff.store.database import Sqlite
from buildoff.store.files import sync_folder, write_once

MANIFEST = "backup.json"
# Not the name that an arena uses, so that a server pointed here by mistake cannot change it.
DATABASE = "database.sqlite"
_SECRET = "secret"


class Manifest(BaseModel):
    taken_at: datetime
    data_format: str
    rows: dict[str, int]
    files: dict[str, str]
    """The SHA-256 of each file that is not a blob."""
    blobs: list[str]


def back_up(settings: Settings, folder: Path) -> Copied:
    """The arena may be in use. The folder appears only once it is whole."""
    require_arena(settings)
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise BadInput(
            f"{folder} is not empty, and a backup overwrites nothing. Name a new folder."
        )
    folder, taken_at = folder.resolve(), datetime.now(UTC)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
        draft = Path(scratch, "backup")
        draft.mkdir(mode=0o700)
        blobs = Blobs(Folder(draft / "blobs"))
        with open_store(settings) as source, closing(Sqlite(draft / DATABASE)) as database:
            copied = copy_arena(source, Store(settings.alone_in(draft), database, blobs))
        manifest = Manifest(
            taken_at=taken_at,
            data_format=copied.data_format,
            rows=copied.rows,
            files=_file_hashes(draft),
            blobs=sorted(blobs.digests()),
        )
        write_once(draft / MANIFEST, manifest.model_dump_json(indent=2).encode())
        draft.replace(folder)
    sync_folder(folder.parent)
    return copied


def restore(folder: Path, settings: Settings) -> Copied:
    """Into the empty store that the settings name. The backup is checked first, and only read."""
    blobs = Blobs(Folder(folder / "blobs"))
    _check(folder, blobs)
    if not settings.database_url and settings.data.resolve() == folder.resolve():
        raise BadInput(f"{folder} is the backup itself. Give a new folder with --data.")
    with closing(Sqlite(folder / DATABASE, frozen=True)) as database, open_store(settings) as new:
        return copy_arena(Store(settings.alone_in(folder), database, blobs), new)


def _check(folder: Path, blobs: Blobs) -> None:
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValidationError):
        raise BadInput(
            f"{folder} has no readable {MANIFEST}. Give a folder that `buildoff backup` made."
        ) from None
    files, present = _file_hashes(folder), blobs.digests()
    intact = for_each_blob(blobs.is_intact, present.intersection(manifest.blobs))
    damaged = [
        *(name for name in (DATABASE, _SECRET) if files.get(name) != manifest.files.get(name)),
        *(f"the blob {digest}" for digest in manifest.blobs if not intact.get(digest)),
    ]
    if damaged:
        more = f", and {len(damaged) - 1} more" if len(damaged) > 1 else ""
        raise BadInput(
            f"The backup in {folder} is damaged: {damaged[0]} is missing or changed{more}. "
            "Nothing was restored. Use another backup."
        )


def _file_hashes(folder: Path) -> dict[str, str]:
    hashes = {}
    for name in (DATABASE, _SECRET):
        if (folder / name).exists():
            with (folder / name).open("rb") as file:
                hashes[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return hashes
