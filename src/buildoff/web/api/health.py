"""What a load balancer or a monitor asks."""

from fastapi import APIRouter
from sqlalchemy import select

from buildoff.store.tables import boards
from buildoff.web.access import Anyone

router = APIRouter(tags=["Operating"])


@router.get("/healthz", summary="Check that the arena is up")
def health(visit: Anyone) -> dict[str, str]:
    """200 while the database answers."""
    with visit.arena.db.read() as tx:
        tx.scalar(select(boards.c.id).limit(1))
    return {"status": "ok"}
