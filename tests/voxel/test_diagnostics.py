import json
from dataclasses import asdict

import numpy as np
import pytest
from scipy import ndimage
from support.sites import LoggedSite, box

from buildoff.voxel.build import crop
from buildoff.voxel.diagnostics import diagnose


def test_a_hut_and_a_cloud():
    run = LoggedSite()
    run.call("fill", box([5, 0, 5], [9, 4, 9], color="red", hollow=True))
    run.call("fill", box([5, 10, 5], [6, 10, 7], color="white"))
    regions = {"door": ((7, 2, 12), (7, 1, 8)), "yard": ((0, 0, 0), (3, 3, 3))}
    assert json.loads(json.dumps(asdict(diagnose(run.site.snapshot(), regions)))) == {
        "blocks": 104,
        "size": [5, 11, 5],
        "height": 11,
        "connected_parts": 2,
        "floating_blocks": 6,
        "blocks_in_regions": {"door": 2, "yard": 0},
    }


def test_an_empty_build():
    found = diagnose(LoggedSite().site.snapshot(), {"door": ((0, 0, 0), (1, 1, 1))})
    assert (found.blocks, found.connected_parts, found.blocks_in_regions) == (0, 0, {"door": 0})


@pytest.mark.parametrize("density", [0.05, 0.25, 0.35, 0.7])
@pytest.mark.parametrize("lift", [0, 3])
def test_parts_agree_with_labelling_every_cell(density, lift):
    cells = (np.random.default_rng(1).random((13, 11, 17)) < density).astype(np.uint8)
    cells[:, :lift] = 0
    labels, parts = ndimage.label(cells)
    floating = np.count_nonzero(cells[~np.isin(labels, labels[:, 0])])
    found = diagnose(crop(cells, np.zeros((1, 3), np.uint8)), {})
    assert (found.connected_parts, found.floating_blocks) == (parts, floating)
