import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

import streetform as sf
from scenes import BUILDING, depth_frames, edge_counts
from streetform.settings import Settings
from streetform.summary import Summary
from streetform.volume.arrays import Volume

URBAN = sf.load_classes("urban")


def model_of(labels):
    """A model of unit voxels, without measurements."""
    x, y, z = np.array(labels.shape) // 4
    rows = labels.reshape(x, 4, y, 4, z, 4).transpose(0, 2, 4, 1, 3, 5).reshape(-1, 64).astype("u1")
    bricks = np.argwhere(np.ones((x, y, z))).astype(np.int32)
    nothing = np.empty((0, 3), np.int32), np.empty((0, 26), np.float32)
    volume = Volume(bricks, rows, np.full_like(rows, 255), np.zeros_like(rows), *nothing)
    return sf.Model(Settings(voxel_size=1, up="z"), URBAN, URBAN.prior(), Summary(), volume)


def assert_closed(mesh):
    _, counts, imbalance = edge_counts(mesh.faces)
    assert (counts == 2).all()
    assert not imbalance.any()
    assert len(np.unique(mesh.faces)) == len(mesh.vertices)


def test_every_cube_case_is_closed():
    labels = np.zeros((64, 64, 4), int)
    for case in range(256):
        x, y = 4 * (case // 16) + 1, 4 * (case % 16) + 1
        labels[x : x + 2, y : y + 2, 1:3] = (case >> np.arange(8) & 1).reshape(2, 2, 2)
    assert_closed(model_of(labels).mesh())


@given(st.integers(0, 10_000), st.floats(0.05, 0.95))
def test_random_volumes_give_manifolds_open_only_at_the_cut(seed, density):
    rng = np.random.default_rng(seed)
    labels = rng.integers(1, 3, (8, 12, 8)) * (rng.random((8, 12, 8)) < density)
    model = model_of(labels)
    assert_closed(model.mesh("ground"))
    assert_closed(model_of(np.pad(labels, 4)).mesh())
    mesh = model.mesh()
    crossings = sum(np.diff(labels > 0, axis=axis).sum() for axis in range(3))
    assert len(mesh.vertices) == crossings
    edges, counts, _ = edge_counts(mesh.faces)
    rim = mesh.vertices[edges[counts == 1].ravel()]
    assert counts.max() == 2
    assert (np.minimum(rim, labels.shape - rim).min(axis=1) < 2).all()


def test_cut_faces_are_not_meshed():
    assert len(model_of(np.ones((8, 8, 8))).mesh().faces) == 0


def test_a_class_mesh_encloses_its_voxels():
    labels = np.linalg.norm(np.indices((32, 32, 32)) - 15.5, axis=0) < 12
    mesh = model_of(BUILDING * labels).mesh("building")
    solid = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    assert solid.is_volume
    assert solid.volume == pytest.approx(labels.sum(), rel=0.12)
    assert solid.center_mass == pytest.approx([16, 16, 16], abs=0.05)
    assert set(mesh.labels) == {BUILDING}


def test_class_meshes_of_a_scene_stay_closed_when_vertices_are_merged():
    model = sf.reconstruct(depth_frames(), 0.2, classes="urban")
    for name in ("ground", "building"):
        mesh = model.mesh(name)
        assert trimesh.Trimesh(mesh.vertices, mesh.faces).is_volume
    assert len(model.mesh("vegetation").faces) == 0
    with pytest.raises(sf.InputError, match="not one of the classes"):
        model.mesh("free")
