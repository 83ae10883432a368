import numpy as np
import pytest

from streetform.errors import InputError
from streetform.simulation.drive import simulate_drive
from streetform.simulation.roadside import MOVING_CAR
from streetform.simulation.solids import Ball, Box, Post


@pytest.mark.parametrize(
    ("solid", "area", "distance"),
    [
        (Box(1, (1, 2, 3), (1, 2, 3)), 88, np.hypot(3, 1)),
        (Ball(1, (1, 2, 3), (2, 2, 2)), 16 * np.pi, 32**0.5 - 2),
        (Post(1, (1, 2, 3), (1, 1, 0.5)), 4 * np.pi, np.hypot(3, 3.5)),
    ],
)
def test_solids_have_their_textbook_area_and_distance(solid, area, distance):
    samples = solid.sample(100, np.random.default_rng(0))
    assert samples.shape[1] == pytest.approx(100 * area, abs=2)
    assert np.abs(solid.distance(samples)).max() < 1e-9
    assert solid.distance(np.array([[5.0], [2], [7]])) == pytest.approx(distance)


@pytest.mark.parametrize("route", ["street", "turns"])
def test_rays_stop_at_the_first_surface_and_carry_its_class(route):
    drive = simulate_drive(8, seed=3, route=route, beams=8, range_noise=0, wrong_labels=0)
    for scan in drive:
        static = scan.labels != MOVING_CAR
        rays, origin = scan.points[static] @ scan.pose[:3, :3].T, scan.pose[:3, 3]
        distance, labels = drive.scene.nearest(origin + rays)
        assert np.abs(distance).max() < 1e-5
        np.testing.assert_array_equal(labels, scan.labels[static])
        for share in np.linspace(0.3, 0.99, 8):
            assert drive.scene.nearest(origin + share * rays)[0].min() > 0
        assert scan.rays(drive.classes).unknown == {}


def test_noise_has_the_stated_size_and_wrong_labels_come_in_patches():
    drive = simulate_drive(beams=8, range_noise=0.05, wrong_labels=0.3)
    points, given, truth = drive.labelled_points()
    clean, _, _ = simulate_drive(beams=8, range_noise=0).labelled_points()
    assert np.linalg.norm(points - clean) / len(points) ** 0.5 == pytest.approx(0.05, rel=0.02)
    wrong = given != truth
    assert wrong.mean() == pytest.approx(0.3, abs=0.04)
    assert wrong[1:][wrong[:-1]].mean() > 0.9
    assert set(truth) == {1, 2, 3, 4, MOVING_CAR}


def test_a_seed_fixes_the_drive():
    drive = simulate_drive(6, beams=4)
    assert len(drive) == len(list(drive)) == 3
    first = next(iter(drive)).points
    assert np.array_equal(first, next(iter(drive)).points)
    assert np.array_equal(first, next(iter(simulate_drive(6, beams=4))).points)
    assert not np.array_equal(first, next(iter(simulate_drive(6, seed=1, beams=4))).points)


def test_a_scan_tests_only_the_solids_nearby(monkeypatch):
    tested, hit = [], Box.hit
    monkeypatch.setattr(Box, "hit", lambda box, *rays: tested.append(box) or hit(box, *rays))
    next(iter(simulate_drive(2000, beams=2)))
    assert 0 < len(tested) < 60


@pytest.mark.parametrize(
    "setting",
    [
        {"route": "left"},
        {"length": 100, "route": "loop"},
        {"length": 1e9},
        {"heading": np.nan},
        {"length": 0},
        {"seed": -1},
        {"beams": 1},
        {"range_noise": -1},
        {"wrong_labels": 25},
    ],
)
def test_impossible_settings_are_refused(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        simulate_drive(**setting)
