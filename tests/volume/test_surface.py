import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

import streetform as sf
from scenes import BUILDING, depth_frames, edge_counts
from streetform.settings import Settings
from streetform.summary import Summary
from streetform.volume.arrays import Crossed, Labelled, Measured
from streetform.volume.tiles import Tiles
from streetform.volume.tiling import Tiling

URBAN = sf.load_classes("urban")


def model_of(labels, corner=(0, 0, 0), tile_size=512, kept=slice(None)):
    """A model of unit voxels, without measurements. `kept` picks its bricks."""
    x, y, z = np.array(labels.shape) // 4
    rows = labels.reshape(x, 4, y, 4, z, 4).transpose(0, 2, 4, 1, 3, 5).reshape(-1, 64).astype("u1")
    bricks = (np.argwhere(np.ones((x, y, z))) + np.array(corner) // 4).astype(np.int32)
    rows, bricks = rows[kept], bricks[kept]
    labelled = Labelled(bricks, rows, np.full_like(rows, 255), np.zeros_like(rows))
    volume = Tiles.cut(Tiling(tile_size), labelled, Measured.joined([]), Crossed.joined([]))
    settings = Settings(voxel_size=1, up="z", tile_size=tile_size)
    return sf.Model(settings, URBAN, URBAN.prior(), Summary(), volume)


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


@given(st.integers(0, 10_000), st.sampled_from([-32, 32]), st.sampled_from([-96, 32]))
def test_tiles_give_the_triangles_of_one_piece_however_ragged_the_region(seed, x, y):
    rng = np.random.default_rng(seed)
    labels, kept = rng.integers(0, 3, (12, 12, 8)), rng.random(18) < rng.uniform(0.3, 1.2)
    corner = (x - 4 * rng.integers(4), y - 4 * rng.integers(4), -4)
    tiled, whole = (model_of(labels, corner, side, kept) for side in (64, 512))
    assert_closed(tiled.mesh("ground"))
    for only in (None, "ground"):
        a, b = tiled.mesh(only), whole.mesh(only)
        assert (len(a.vertices), len(a.faces)) == (len(b.vertices), len(b.faces))
        if len(a.faces):
            distances, same = KDTree(b.vertices).query(a.vertices)
            assert distances.max() < 1e-3
            assert sorted(map(sorted, same[a.faces].tolist())) == sorted(
                map(sorted, b.faces.tolist())
            )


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
