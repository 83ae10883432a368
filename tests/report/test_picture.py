import numpy as np
import pytest
from PIL import Image

from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.report.picture import draw_model
from streetform.report.raster import ZBuffer

CLASSES = ClassSet(
    classes=[
        {"name": r"$\bad{ <b>", "ids": [7], "color": (200, 0, 0)},
        {"name": "Gebäude", "ids": [9], "color": (0, 0, 200)},
    ]
)


def test_the_z_buffer_agrees_with_testing_every_pixel_against_every_triangle():
    corners = np.random.default_rng(0).uniform([-8, -8, 1], [48, 38, 9], (12, 3, 3))
    corners[0, 1, 1] = corners[0, 0, 1]
    buffer = ZBuffer(40, 30)
    buffer.add_triangles(corners.reshape(-1, 3).T.astype(np.float32), np.arange(36).reshape(-1, 3))
    items, depth = buffer.result()

    rows, columns = np.indices((30, 40)).reshape(2, -1)
    planar = np.dstack([corners[..., :2], np.ones((12, 3))])
    weights = np.c_[columns, rows, np.ones(len(rows))] @ np.linalg.inv(planar)
    depths = np.where((weights >= 0).all(axis=2), (weights @ corners[..., 2:])[..., 0], np.inf)
    covered = np.isfinite(depths).any(axis=0)
    np.testing.assert_array_equal(items.ravel(), np.where(covered, depths.argmin(axis=0), -1))
    np.testing.assert_allclose(depth.ravel()[covered], depths.min(axis=0)[covered], rtol=1e-4)


def test_the_nearer_point_wins():
    buffer = ZBuffer(3, 1)
    buffer.add_points(np.array([[1, 1, 1, 7], [0, 0, 0, 0], [5, 2, 3, 1]], np.float32), size=1)
    assert buffer.result()[0].tolist() == [[-1, 1, -1]]


def draw(path, observed=True, offset=0.0, **changes):
    """A red square just above a blue one; returns the mean colour of what each panel shows."""
    square = np.array([[0, 0, 0], [8, 0, 0], [8, 4, 0], [0, 4, 0]])
    vertices = np.vstack([square + np.array([0, 0, 0.02]), square]) + offset
    arrays = {
        "points": np.random.default_rng(0).random((2000, 3)) * [8, 4, 0] + offset,
        "point_labels": np.full(2000, 9),
        "vertices": vertices,
        "faces": [[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]],
        "vertex_labels": [7] * 4 + [9] * 4,
        "observed": [observed] * 8,
    }
    draw_model(path, CLASSES, **arrays | changes)
    with Image.open(path) as image:
        panels = np.split(np.asarray(image.convert("RGB"))[70:-70], 2, axis=1)
    return [panel[panel.min(axis=2) < 200].reshape(-1, 3) for panel in panels]


def test_the_panels_show_the_points_and_the_upper_surface(tmp_path):
    points, mesh = (np.median(pixels, axis=0) for pixels in draw(tmp_path / "a.png", offset=5e6))
    assert points[2] > points[0] + 50
    assert mesh[0] > 150 and mesh[2] < 20
    inferred = np.median(draw(tmp_path / "b.png", observed=False)[1], axis=0)
    assert (inferred > mesh).all() and inferred[2] > 100


def test_a_region_limits_what_is_drawn(tmp_path):
    points, mesh = draw(tmp_path / "a.png", region=lambda xyz: xyz[:, 2] < 0.01)
    assert len(points) and np.median(mesh, axis=0).argmax() == 2
    points, mesh = draw(tmp_path / "a.png", region=lambda xyz: xyz[:, 0] < 4)
    assert len(points) and not len(mesh)
    with pytest.raises(InputError, match="no points"):
        draw(tmp_path / "a.png", region=lambda xyz: xyz[:, 0] > 99)
