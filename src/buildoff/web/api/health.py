"""What a load balancer or a monitor asks."""

import hmac

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from sqlalchemy import select

from buildoff.errors import BadInput
from buildoff.store.tables import boards
from buildoff.web.access import Anyone, Bearer

router = APIRouter(tags=["Operating"])


@router.get("/healthz", summary="Check that the arena is up")
def health(visit: Anyone) -> dict[str, str]:
    """200 while the database answers, and 503 while it does not."""
    with visit.arena.db.read() as tx:
        tx.scalar(select(boards.c.id).limit(1))
    return {"status": "ok"}


@router.get("/metrics", summary="Read Prometheus metrics", response_class=Response)
def metrics(visit: Anyone, bearer: Bearer) -> Response:
    """Counts and timings, with no names or ratings. The operator may require a token."""
    wanted, given = visit.arena.settings.metrics_token, bearer.credentials if bearer else ""
    if wanted and not hmac.compare_digest(wanted.get_secret_value().encode(), given.encode()):
        raise BadInput(
            "Send BUILDOFF_METRICS_TOKEN as a bearer token.", code="unauthorized", status=401
        )
    text = generate_latest(visit.request.app.state.metrics)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
