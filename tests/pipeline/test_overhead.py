from dataclasses import replace

import numpy as np
import pytest

import streetform as sf
from flat_town import model_of, scans, star
from streetform.classes import SolidClass
from streetform.pipeline import birds_eye
from streetform.pipeline.buckets import Buckets
from volumes import arrays_of

GRADE = 0.1
STREET, PATH = star(0, (0, 180)), [-8, -4, 0]


def sheet(x, y, z):
    points = np.stack(np.meshgrid(x, y, z), axis=-1).reshape(-1, 3)
    return points + np.outer(points[:, 0], [0, 0, GRADE])


WALL = sheet(np.arange(-10, 10, 0.1), [8.2], np.arange(0, 3, 0.1))
BRIDGE = sheet(np.arange(2, 10, 0.1), np.arange(-6, 6, 0.1), [3.5])
TOWN = {"grade": GRADE, "extra": np.vstack([WALL, BRIDGE])}


@pytest.fixture(scope="module")
def model():
    return model_of(PATH, STREET, **TOWN)


def at(view, array, x, y):
    column, row = (np.array([x, y]) - view.grid.origin) // view.grid.resolution
    return array[int(row), int(column)]


@pytest.mark.parametrize("classes", [True, False])
def test_walls_block_but_slopes_and_bridges_do_not(model, classes):
    if not classes:
        model = sf.reconstruct(scans(PATH, STREET, **TOWN), 0.4, classes="free-solid")
    view = birds_eye(model, [0, 0, 1.8], 40)
    cells = view.grid.cells
    assert [at(view, cells, x, 8.2) for x in (-8, 0, 8)] == [1, 1, 1]
    assert {at(view, cells, x, y) for x in range(-18, 16) for y in range(-5, 6)} == {0}
    assert at(view, cells, 38, 0) == -1
    assert np.isnan(view.road).all() != classes


def test_road_points_lie_on_the_road(model):
    x, y = birds_eye(model, [0, 0, 0], 20).road_points().T
    assert np.abs(y).max() < 4
    assert 0.8 < len(x) * 0.25 / (40 * 7) < 1.05  # Random points miss some cells.


def test_what_was_only_inferred_is_unknown(model):
    labelled, measured, crossed = arrays_of(model)
    middle = model.settings.to_voxels(np.zeros(3))[0]
    half = model.volume.cut(
        model.volume.tiling,
        replace(labelled, observed=labelled.observed * (4 * labelled.bricks[:, :1] + 4 <= middle)),
        measured.take(np.flatnonzero(measured.coords[:, 0] + 1 <= middle)),
        crossed,
    )
    left, right = np.hsplit(birds_eye(replace(model, volume=half), [0, 0, 0], 10).grid.cells, 2)
    assert (right == -1).all() and (left >= 0).mean() > 0.9


@pytest.mark.parametrize(
    ("center", "reach"), [([0, 0], 9), ([0, 0, np.nan], 9), ([0, 0, 0], 0), ([0, 0, 0], 1e6)]
)
def test_a_bad_window_is_refused(model, center, reach):
    with pytest.raises(sf.InputError, match=r"center|reach"):
        birds_eye(model, center, reach)


def test_which_classes_are_carriageway():
    kitti = sf.load_classes("semantickitti").classes
    assert [solid.name for solid in kitti if solid.is_road] == ["road"]
    assert SolidClass(name="asphalt", ids=(1,), kind="ground", road=True).is_road
    assert not SolidClass(name="road", ids=(1,), kind="ground", road=False).is_road


def test_buckets_give_all_near_rows_and_few_others():
    plan = np.random.default_rng(0).uniform(-300, 300, (5000, 2))
    for center in plan[:20]:
        near, distance = Buckets(plan).near(center, 20), np.abs(plan - center).max(axis=1)
        assert set(np.flatnonzero(distance <= 20)) <= set(near)
        assert distance[near].max() < 40
