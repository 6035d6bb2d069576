"""A site that keeps its log, and builds as plain dictionaries."""

from dataclasses import replace

import numpy as np
import pytest

from buildoff.errors import BadInput
from buildoff.voxel.site import Limits, Site
from buildoff.voxel.space import Space
from buildoff.voxel.toolsets import tool_set

ROOMY = Limits(blocks_per_call=2_000_000, total_blocks=4_000_000, actions=100, output_bytes=20_000)


def blocks_of(build):
    colors = ["#" + color.tobytes().hex() for color in build.colors]
    cells = (np.argwhere(build.cells) + build.origin).tolist()
    numbers = build.cells[build.cells != 0].tolist()
    return {tuple(cell): colors[number - 1] for cell, number in zip(cells, numbers, strict=True)}


def box(start, end, **more):
    return {"from": start, "to": end, **more}


class LoggedSite:
    def __init__(self, **space):
        self.space = Space(**space)
        self.site = Site(self.space)
        self.log = []

    @property
    def blocks(self):
        return blocks_of(self.site.snapshot())

    def call(self, tool, arguments=None, **limits):
        outcome = self.site.call(tool_set("open"), tool, arguments, replace(ROOMY, **limits))
        self.log.append(outcome.operations)
        return outcome

    def refusal(self, tool, arguments=None, **limits):
        """The error, once it is known to have changed nothing."""
        before = self.blocks
        with pytest.raises(BadInput) as caught:
            self.call(tool, arguments, **limits)
        assert self.blocks == before
        assert self.site.blocks == len(before)
        return caught.value
