from pathlib import Path

import numpy as np
import pytest

import streetform as sf
from streetform.perception.traffic import detect, link

URBAN, TIMES = sf.load_classes("urban"), np.arange(40) / 10
MOVING = 5


def outline(place, length, width):
    """The two sides of a box that a sensor at the origin sees."""
    along = np.linspace(-0.5, 0.5, 30)
    end = -np.sign(place.real) * length / 2 + 1j * width * along
    side = length * along - 1j * np.sign(place.imag) * width / 2
    plan = place + np.r_[end, side]
    return np.column_stack([plan.real, plan.imag, np.full(len(plan), -1)])


def scan(things, pose=None, **options):
    floor = np.random.default_rng(0).uniform([-3, -3, -2], [3, 3, -2], (300, 3))
    points = np.vstack([floor, *things])
    labels = np.where(np.arange(len(points)) < len(floor), 1, MOVING)
    return sf.LidarScan(points, np.eye(4) if pose is None else pose, labels=labels, **options)


def tracks_of(things_at):
    return link(TIMES, [detect(scan(things_at(t)).rays(URBAN), np.eye(4)) for t in TIMES])


def test_passing_cars_keep_their_tracks_through_a_gap():
    def cars(t):
        hidden = 1.7 < t < 2.3
        far = [] if hidden else [outline(24 - 12 * t + 8.5j, 4.4, 1.8)]
        return [outline(-16 + 8 * t + 5j, 4.4, 1.8), *far]

    tracks, velocities = tracks_of(cars)
    assert set(tracks[:, 0]) == {0, 1}
    for id_, (start, speed) in enumerate([(-16 + 5j, 8), (24 + 8.5j, -12)]):
        own = tracks[:, 0] == id_
        _, t, x, y, _ = tracks[own].T
        assert np.abs(x + 1j * y - start - speed * t).max() < 1.2
        assert np.abs(velocities[own] - [speed, 0, 0]).max() < 1.2


def test_people_and_standing_cars_give_no_track():
    def things(t):
        runner, group = outline(3 * t - 5j, 0.5, 0.5), outline(1.5 * t + 5j, 2.5, 1)
        return [runner, group, outline(20 + 9j, 4.4, 1.8), np.full((9, 3), np.nan)]

    assert not len(tracks_of(things)[0])


def test_a_model_keeps_its_motion_in_the_worlds_frame(tmp_path):
    pose = np.array([[1, 0, 0, 456_000], [0, 0, -1, 7], [0, 1, 0, 5_430_000], [0, 0, 0, 1.0]])
    given = np.arange(6.0)[None]
    frames = [
        scan([outline(8 * t + 5j, 4.4, 1.8)], pose, time=100 + 2 * t, flow=None if t else given)
        for t in TIMES[:20]
    ]
    sf.reconstruct(frames, 0.5, classes=URBAN, up="-y").save(tmp_path / "model.zarr")
    motion = sf.load(tmp_path / "model.zarr").motion
    assert motion.path[-1] == pytest.approx([103.8, *pose[:3, 3]], abs=1e-6)
    assert motion.flow[0].tolist() == given[0].tolist()
    assert np.median(motion.flow[1:, 3:], axis=0) == pytest.approx([4, 0, 0], abs=0.3)
    assert motion.tracks[10, 2:] == pytest.approx([456_008, 8, 5_430_005], abs=1)


def test_frames_without_times_or_traffic(tmp_path):
    sf.reconstruct([scan([])] * 3, 0.5, classes=URBAN).save(tmp_path / "model.zarr")
    motion = sf.load(tmp_path / "model.zarr").motion
    assert motion.path[:, 0].tolist() == [0, 0.1, 0.2]
    assert motion.flow.shape == (0, 6) and motion.tracks.shape == (0, 5)


def test_a_model_of_version_1_has_no_path_and_saves_again(tmp_path):
    sf.load(Path(__file__).parents[1] / "data" / "version-1.zarr").save(tmp_path / "model.zarr")
    assert sf.load(tmp_path / "model.zarr").motion.path.shape == (0, 4)
