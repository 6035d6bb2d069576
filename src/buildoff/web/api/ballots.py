"""The routes that a voter uses. Nothing here identifies a maker before the vote."""

from typing import Annotated, Any

from fastapi import Body, Response
from pydantic import BaseModel, Field

from buildoff.arena.ballots import Side, get_ballot
from buildoff.arena.dealer import deal
from buildoff.arena.entries import get_artifact, is_hidden
from buildoff.arena.naming import Revealed, reveal_ballot
from buildoff.arena.votes import Receipt, cast
from buildoff.errors import not_found
from buildoff.rules.contract import ArtifactKind
from buildoff.validation import Line, Strict
from buildoff.web.access import Anyone
from buildoff.web.api.routing import BUILD_TYPE, api_router

router = api_router("Voting")


class BallotRequest(Strict):
    holding: str | None = Field(None, max_length=64, description="The ballot now on screen.")
    lot: Line | None = Field(None, description="On Buildscape, a lot whose duel to deal first.")


class BallotSide(BaseModel):
    url: str


class BallotAnswer(BaseModel):
    id: str
    kind: ArtifactKind
    prompt: str
    left: BallotSide
    right: BallotSide


@router.post("/boards/{board}/ballots", summary="Get a ballot")
async def deal_ballot(visit: Anyone, board: str, body: BallotRequest | None = None) -> BallotAnswer:
    """The first request sets the voter's cookie. A voter holds two open ballots at most, and past
    that gets one of them again. 404 gives the reason when none is left."""
    visit.spend("ballots")
    arena, asked = visit.arena, body or BallotRequest()
    dealt = await visit.batches.run(deal, arena, board, visit.voter, asked.holding, asked.lot)
    kind = arena.kind(dealt.board)
    return BallotAnswer(
        id=dealt.ballot.id,
        kind=dealt.board.contract.kind,
        prompt=dealt.prompt,
        left=BallotSide(url=kind.artifact_url(arena, dealt.ballot, "left")),
        right=BallotSide(url=kind.artifact_url(arena, dealt.ballot, "right")),
    )


@router.post("/ballots/{ballot_id}/vote", summary="Vote")
async def vote(visit: Anyone, ballot_id: str, body: Annotated[dict[str, Any], Body()]) -> Receipt:
    """Send `{"choice": "left"}`, or `right`, `tie` or `skip`. A second vote gets 409."""
    visit.spend("votes")
    return await visit.batches.run(cast, visit.arena, ballot_id, visit.voter, body)


@router.post("/ballots/{ballot_id}/reveal", summary="See who made the two")
def reveal(visit: Anyone, ballot_id: str) -> Revealed:
    """After the vote. On a controlled track, neither build is dealt to this voter again."""
    visit.spend("reveals")
    return reveal_ballot(visit.arena, ballot_id, visit.voter)


@router.get("/ballots/{ballot_id}/builds/{side}", summary="Download one side's blocks")
def build(visit: Anyone, ballot_id: str, side: Side) -> Response:
    """In the viewer's format, which holds blocks and nothing else."""
    with visit.arena.db.read() as tx:
        ballot = get_ballot(tx, ballot_id)
        artifact = get_artifact(tx, ballot.artifact_id(side))
        gone = ballot.closed_as in ("withdrawn", "expired") or is_hidden(tx, artifact.id)
    if artifact.kind != "voxel" or gone:
        raise not_found("This ballot has no build to show.")
    return Response(visit.arena.blobs.get(artifact.blob), media_type=BUILD_TYPE)
