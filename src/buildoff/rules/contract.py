"""The terms that a run is held to, and the lock that two artifacts must share."""

from typing import Annotated, Any, Literal

from pydantic import Field

from buildoff.hashing import json_sha256
from buildoff.validation import Strict
from buildoff.voxel.space import Space

Track = Literal["structured", "open", "buildscape", "imported"]
ArtifactKind = Literal["voxel", "game"]
Amount = Annotated[int, Field(ge=1, le=2_000_000_000)]


class Budgets(Strict):
    turns: Amount = 5_000
    actions: Amount = 10_000
    blocks_per_call: Amount = 100_000
    total_blocks: Amount = 250_000
    seconds: Amount = 3_600
    output_bytes: int = Field(200_000, ge=1_000, le=1_000_000)
    """The most that one call's arguments, or its result, may take as JSON."""
    tokens: Amount = 20_000_000
    """Input and output together, where the agent reports them."""


def block_budgets(space: Space) -> dict[str, int]:
    """The default block budgets, grown with the ground area so that a large arena can be used."""
    (width, _, depth), (usual_width, _, usual_depth) = space.size, Space().size
    scale = max(1, width * depth // (usual_width * usual_depth))
    usual = Budgets()
    return {
        "blocks_per_call": usual.blocks_per_call * scale,
        "total_blocks": usual.total_blocks * scale,
    }


class Contract(Strict):
    kind: ArtifactKind = "voxel"
    tool_set: str | None = None
    """None where artifacts are made elsewhere, so that no terms were enforced."""
    tool_schema_sha256: str | None = None
    space: Space | None = None
    budgets: Budgets | None = None

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    @property
    def sha256(self) -> str:
        return json_sha256(self.as_json())


def lock(task_id: str, prompt: str, track: str, contract: Contract) -> str:
    """Six of the seven fields that must agree. The seventh: only a finished run is entered."""
    return json_sha256(
        {"task": task_id, "prompt": prompt, "track": track, "contract": contract.as_json()}
    )
