import pickle
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest

from streetform.simulation.drive import simulate_drive
from streetform.simulation.roadside import GRADE, GROUND, MOVING_CAR
from streetform.simulation.scene import transform
from streetform.simulation.town import plan_town
from streetform.simulation.traffic import Traffic


def places(scans):
    return np.array([scan.pose[:2, 3] @ [1, 1j] for scan in scans])


def on_ground(drive, xy, height):
    street = drive.scene.to_street(np.c_[xy.real, xy.imag, np.zeros(len(xy))])
    street[:, 2] = GRADE * street[:, 0] + height
    return transform(drive.scene.world_from_street, street)


def arms_of(layout):
    return layout.center @ [1, 1j], np.exp(1j * np.radians(layout.headings_deg))


@pytest.mark.parametrize("route", ["straight", "turns", "loop"])
def test_the_sensor_drives_the_length_through_every_junction(route):
    drive = simulate_drive(400, 1, route=route, beams=2)
    path = places(scans := list(drive))
    assert np.abs(np.diff(path)).sum() == pytest.approx(400, rel=0.04)
    assert (abs(path[-1] - path[0]) < 4) == (route == "loop")
    np.testing.assert_allclose(np.diff([scan.time for scan in scans]), 0.4)
    assert drive.in_corridor(on_ground(drive, path, 1)).all()
    passes, turned = [], []
    for layout in drive.junctions:
        centre, arms = arms_of(layout)
        passes.append(index := np.abs(path - centre).argmin())
        a, b = ((arms.conj() * (path[index + step] - centre)).real.argmax() for step in (-6, 6))
        assert abs(path[index] - centre) < 6 and (a, b) in layout.driven
        turned.append(abs(arms[a] + arms[b]) > 1)
    assert len(passes) >= 4 and passes == sorted(passes)
    assert any(turned) == (route != "straight")


@pytest.mark.parametrize(("route", "length"), [("turns", 900), ("straight", 500), ("loop", 650)])
def test_the_true_lanes_are_clear_and_lined_with_solids(route, length):
    drive = simulate_drive(length, 2, route=route)
    along, across = np.meshgrid(np.linspace(0, 35, 36), np.linspace(-0.5, 0.5, 5))

    def clear(widening):
        strips = [
            arms_of(layout)[0] + arm * (along + 1j * across * (width + widening)).ravel()
            for layout in drive.junctions
            for arm, width in zip(arms_of(layout)[1], layout.widths, strict=True)
        ]
        distance, _ = drive.scene.nearest(on_ground(drive, np.concatenate(strips), 0.05))
        return (distance > 0).reshape(len(strips), -1).all(axis=1)

    assert clear(0).all() and not clear(6).any()
    assert {len(layout.widths) for layout in drive.junctions} == {3, 4}
    gaps = np.concatenate([np.diff(layout.headings_deg) for layout in drive.junctions])
    assert gaps.min() > 55 and np.abs(gaps[gaps < 135] - 90).max() > 10


def test_distances_agree_with_trying_every_solid():
    drive = simulate_drive(150, route="turns")
    street = np.random.default_rng(0).uniform([-20, -80, 0], [120, 80, 8], (4000, 3))
    every = [solid.distance(street.T) for solid in drive.scene.solids]
    every.append((street[:, 2] - GRADE * street[:, 0]) / np.hypot(1, GRADE))
    distance, labels = drive.scene.nearest(transform(drive.scene.world_from_street, street))
    np.testing.assert_allclose(distance, np.min(every, axis=0), atol=1e-9)
    assert 0.1 < (labels == GROUND).mean() < 0.95


@pytest.mark.parametrize("seed", range(3))
def test_moving_points_lie_in_the_lanes_of_driven_turns(seed):
    drive = simulate_drive(50, seed, route="turns", beams=16, range_noise=0)
    points, _, truth = drive.labelled_points()
    (layout,) = drive.junctions
    centre, arms = arms_of(layout)
    moving = points[truth == MOVING_CAR, :2] @ [1, 1j] - centre
    local = moving[np.abs(moving) > 13, None] / arms
    arm, rows = local.real.argmax(axis=1), np.arange(len(local))
    left = local.imag[rows, arm]
    assert len(local) > 100 and (np.abs(left) < layout.widths[arm] / 2).all()
    starts, ends = zip(*layout.driven, strict=True)
    assert set(arm[left > 0]) <= set(starts) and set(arm[left < 0]) <= set(ends)


def test_cars_do_not_run_into_each_other():
    rng = np.random.default_rng(0)
    trips = Traffic(plan_town("turns", 600, rng), 600, rng).trips
    assert len(trips) > 15
    for one, other in combinations(trips, 2):
        times = np.arange(max(one.start, other.start), min(one.end, other.end), 0.03)
        assert (np.abs(one.at(times)[0] - other.at(times)[0]) > 1.8).all()


def test_a_heading_turns_the_drive():
    path = places(simulate_drive(100, route="straight", heading=45, beams=2))
    assert np.angle(path[-1] - path[0], deg=True) == pytest.approx(45, abs=0.5)


def test_a_loader_is_small_and_gives_the_same_scan_in_another_process():
    load = simulate_drive(2000, route="turns", beams=4).loaders[500]
    sent = pickle.dumps(load)
    assert len(sent) < 1000
    code = "import pickle, sys; sys.stdout.buffer.write(pickle.load(sys.stdin.buffer)().points)"
    done = subprocess.run([sys.executable, "-c", code], input=sent, capture_output=True, check=True)
    assert done.stdout == load().points.tobytes()
