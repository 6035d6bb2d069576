"""The pictures on a lot: its holder's build, or both sides of its duel with nothing to tell them
apart."""

import io
from collections.abc import Set
from functools import lru_cache

from PIL import Image
from sqlalchemy import Connection, select

from buildoff.arena.core import Arena
from buildoff.arena.entries import get_artifact
from buildoff.arena.gallery import THUMBNAIL_PIXELS, thumbnail
from buildoff.errors import not_found
from buildoff.league.lots import Lot, get_lot
from buildoff.store.tables import hidings

MAP_PIXELS = 160
PREVIEW_SIZE = 1200, 630
SKY = (207, 230, 250), (242, 244, 238)


def hidden_artifacts(tx: Connection) -> set[int]:
    return set(tx.scalars(select(hidings.c.artifact_id)))


def pictures_of(arena: Arena, lot: Lot, hidden: Set[int]) -> dict[str, int]:
    """Artifacts by picture name. Names, and so their order, are drawn anew for each duel."""
    shown = (id_ for id_ in (lot.holder_id, lot.challenger_id) if id_ and id_ not in hidden)
    named = {arena.keyed_hash("lot picture", f"{id_} {lot.duel_id}")[:12]: id_ for id_ in shown}
    return dict(sorted(named.items()))


def pictured(arena: Arena, tx: Connection, lot: Lot, name: str) -> int:
    """The id of the artifact that the picture shows."""
    artifact_id = pictures_of(arena, lot, hidden_artifacts(tx)).get(name)
    if artifact_id is None:
        raise not_found("This picture is no longer on the lot.")
    return artifact_id


def lot_picture(arena: Arena, lot_id: str, name: str, *, large: bool) -> bytes:
    with arena.db.read() as tx:
        artifact_id = pictured(arena, tx, get_lot(tx, lot_id), name)
    return _webp(arena, artifact_id, THUMBNAIL_PIXELS if large else MAP_PIXELS)


def lot_preview(arena: Arena, lot_id: str) -> bytes:
    """Opaque and wide, which is what chat programs show for a link."""
    with arena.db.read() as tx:
        standing = pictures_of(arena, get_lot(tx, lot_id), hidden_artifacts(tx))
    return _preview(arena, tuple(standing.values()))


def _image(arena: Arena, artifact_id: int) -> Image.Image:
    with arena.db.read() as tx:
        artifact = get_artifact(tx, artifact_id)
    return Image.open(io.BytesIO(thumbnail(arena, artifact)))


@lru_cache(maxsize=4_096)
def _webp(arena: Arena, artifact_id: int, pixels: int) -> bytes:
    file = io.BytesIO()
    _image(arena, artifact_id).reduce(THUMBNAIL_PIXELS // pixels).save(
        file, "WEBP", quality=85, method=1
    )
    return file.getvalue()


@lru_cache(maxsize=64)
def _preview(arena: Arena, artifact_ids: tuple[int, ...]) -> bytes:
    (width, height), file = PREVIEW_SIZE, io.BytesIO()
    top, bottom = (Image.new("RGB", PREVIEW_SIZE, color) for color in SKY)
    sheet = Image.composite(bottom, top, Image.linear_gradient("L").resize(PREVIEW_SIZE))
    for place, artifact_id in enumerate(artifact_ids):
        image = _image(arena, artifact_id)
        middle = width * (2 * place + 1) // (2 * len(artifact_ids))
        sheet.paste(image, (middle - image.width // 2, (height - image.height) // 2), image)
    sheet.save(file, "PNG", compress_level=2)
    return file.getvalue()
