from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree

import streetform as sf
from scenes import edge_counts
from streetform.report.view import MeshView
from streetform.settings import Settings

SETTINGS = Settings(voxel_size=0.1, up="z")
CLASSES = sf.ClassSet(
    classes=[{"name": "b", "ids": [2**31 - 1], "kind": "ground"}, {"name": "a", "ids": [7]}]
)


def sheet(columns, rows, label=2**31 - 1):
    """A slope of 3 in 4, across the origin, with a vertex in each voxel of the plan."""
    x, y = np.meshgrid(0.1 * np.array(columns) - 3.037, 0.1 * np.array(rows) - 2.041)
    a = np.arange(x.size, dtype=np.int32).reshape(x.shape)[:-1, :-1].ravel()
    b, c = a + 1, a + x.shape[1]
    return sf.Mesh(
        np.column_stack([x.ravel(), y.ravel(), 0.75 * x.ravel()]),
        np.column_stack([a, b, c, b, c + 1, c]).reshape(-1, 3),
        np.full(x.size, label, np.int32),
        np.ones(x.size, np.float32),
        np.ones(x.size, bool),
        np.zeros((x.size, 3), np.uint8),
        np.full((x.size, 3), (10, 200, 255), np.uint8),
    )


def view_of(pieces, budget):
    view = MeshView(SETTINGS, CLASSES, budget)
    for piece in pieces:
        view.add(piece)
        assert len(view.simplified().faces) <= budget
    return view


def test_a_small_mesh_is_shown_as_it_is():
    mesh = sheet(range(11), range(21), label=7)
    view = view_of([mesh], 1000)
    vertices, colors, faces, groups = view.simplified()
    assert not view.is_simplified
    assert {frozenset(map(tuple, face)) for face in vertices[faces]} == {
        frozenset(map(tuple, face)) for face in mesh.vertices[mesh.faces]
    }
    assert (colors == (10, 200, 255)).all()
    assert (groups == 5).all()
    assert view.areas == pytest.approx(np.array([[0, 0], [0, 0], [0, 2 * 1.25]]))


def test_vertices_are_the_means_of_their_cells():
    mesh = sheet(range(201), range(201))
    view = view_of([mesh], 3000)
    cells = np.unique(np.floor(mesh.vertices / view.cell), axis=0, return_inverse=True)[1].ravel()
    means = np.column_stack([np.bincount(cells, x) / np.bincount(cells) for x in mesh.vertices.T])
    vertices = view.simplified().vertices
    assert view.is_simplified
    assert len(vertices) > 0.99 * len(means)
    assert KDTree(means).query(vertices)[0].max() < 1e-9


def test_pieces_join_without_seams_at_the_cell_of_the_whole():
    whole = view_of([sheet(range(201), range(201))], 3000)
    parts = view_of([sheet(range(201), range(y, y + 3)) for y in range(0, 200, 2)], 3000)
    assert (parts.cell, parts.triangles) == (whole.cell, 80_000)
    assert parts.areas.sum() == pytest.approx(400 * 1.25)
    one, other = (edge_counts(view.simplified().faces)[1] for view in (whole, parts))
    assert np.bincount(one).tolist() == np.bincount(other).tolist()


def test_objects_keep_more_detail_than_ground():
    view = view_of([sheet(range(99), range(99)), sheet(range(99), range(200, 299), 7)], 9000)
    faces = np.bincount(view.simplified().groups)
    assert faces[5] > 3 * faces[3] > 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": np.full(4, 8, np.int32)}, "label"),
        ({"vertices": np.full((4, 3), np.nan)}, "not finite"),
        ({"faces": np.int32([[0, 1, 4]])}, "names a vertex"),
        ({"faces": np.int32([[0, 1, -1]])}, "names a vertex"),
    ],
)
def test_a_broken_piece_is_refused(change, message):
    with pytest.raises(sf.InputError, match=message):
        view_of([replace(sheet(range(2), range(2)), **change)], 1000)
