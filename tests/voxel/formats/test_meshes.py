"""GLB and STL files, as trimesh reads them."""

import io

import numpy as np
import pytest
import trimesh
from support.voxel_files import BLUE, GREEN, RED, TRIPOD, build_of, noise

from buildoff.errors import BadInput
from buildoff.voxel import mesh
from buildoff.voxel.formats import encode_build


def load(build, kind):
    return trimesh.load(io.BytesIO(encode_build(build, kind).data), file_type=kind)


def test_glb_has_y_up_and_linear_colours():
    parts = {part.visual.material.name: part for part in load(build_of(TRIPOD), "glb").dump()}
    red, green, blue = (parts[f"#{bytes(color).hex()}"] for color in (RED, GREEN, BLUE))
    assert red.bounds.tolist() == [[-0.5, 0, -2.5], [1.5, 1, -1.5]]
    assert green.bounds.tolist() == [[-1.5, 1, -2.5], [-0.5, 4, -1.5]]
    assert blue.bounds.tolist() == [[-1.5, 0, -1.5], [-0.5, 1, 2.5]]
    # sRGB 200 and 30 are 57.8% and 1.3% of full light.
    assert red.visual.material.baseColorFactor.tolist() == [147, 3, 3, 255]
    assert red.visual.material.metallicFactor == 0


@pytest.mark.parametrize(("size", "colors"), [((7, 6, 5), 3), ((30, 30, 30), 1)])
def test_glb_covers_each_visible_face_once_and_faces_outward(size, colors):
    build = noise(3, size, colors)
    scene = load(build, "glb")
    filled = np.pad(build.cells > 0, 1)
    assert scene.area == sum(np.diff(filled, axis=axis).sum() for axis in range(3))
    assert scene.to_mesh().volume == pytest.approx(build.blocks)
    for part in scene.geometry.values():
        assert np.allclose(part.vertex_normals[part.faces[:, 0]], part.face_normals)


def test_glb_merges_faces():
    assert len(load(noise(0, (9, 8, 7), colors=1, share=1), "glb").triangles) == 12


def test_stl_is_watertight_with_z_up():
    solid = load(build_of(TRIPOD), "stl")
    assert solid.is_watertight
    assert solid.is_winding_consistent
    assert solid.volume == pytest.approx(len(TRIPOD))
    assert solid.bounds.tolist() == [[0, 0, 0], [3, 5, 4]]
    x, y, z = np.mean(list(TRIPOD), axis=0) + 0.5
    assert solid.center_mass == pytest.approx([x, 5 - z, y])


def test_a_mesh_of_too_many_faces_is_refused():
    checkers = np.resize(np.uint8([1, 0]), (141, 141, 141))
    with pytest.raises(BadInput, match="8,000,000 visible faces"):
        mesh.surface(checkers, merge=True)
