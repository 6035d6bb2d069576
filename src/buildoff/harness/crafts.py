"""The craft for each kind of artifact."""

from buildoff.client import Offer
from buildoff.errors import BadInput
from buildoff.harness.craft import Craft
from buildoff.harness.voxels import VoxelCraft


def craft_for(offer: Offer) -> Craft:
    if offer.contract.kind != "voxel":
        raise BadInput(f'The harness cannot make what "{offer.board}" asks for.')
    return VoxelCraft(offer.tools)
