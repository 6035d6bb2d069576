"""The craft for each kind of artifact."""

from buildoff.client import Offer
from buildoff.harness.craft import Craft
from buildoff.harness.voxels import VoxelCraft


def craft_for(offer: Offer) -> Craft:
    if offer.contract.kind == "game":
        from buildoff.harness.games.craft import game_craft

        return game_craft(offer)
    return VoxelCraft(offer.tools)
