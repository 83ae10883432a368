import numpy as np
import pytest

import streetform as sf
from scenes import BUILDING, GROUND
from small_streets import CAMERA, ROAD, drive, pose, reposed

ROOM = [ROAD, (GROUND, (-9, -9, 3), (9, 9, 4)), (BUILDING, (8, -9, 0), (9, 9, 3))]


def turned(frames, angles):
    return reposed(frames, lambda matrix: pose((0, 0, 0), angles) @ matrix)


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("sensor", ["camera", "lidar"])
@pytest.mark.parametrize("angles", [(0, 0, -90), (0, 90, 0), (0, 0, 180), (20, 30, 110)])
def test_up_is_found_in_a_turned_world(angles, sensor, labelled):
    frames = turned(drive(sensor, labelled=labelled), angles)
    up = sf.check(frames, classes="urban").up
    assert up == pytest.approx(pose((0, 0, 0), angles)[:3, 2], abs=0.02)


def mounted(sensor, pitch, roll, boxes=None, height=1.7, **options):
    return drive(
        sensor, boxes, [pose((i, 0, height), (0, pitch, roll)) for i in range(4)], **options
    )


@pytest.mark.parametrize(
    "frames",
    [
        turned(drive("lidar", labelled=True), (0, 20, 0)),
        turned(drive("camera"), (0, -15, 0)),
        mounted("camera", 55, 0),
        mounted("camera", 90, 0, height=25),
        mounted("camera", 10, 90),
        mounted("camera", 0, 180, ROOM),
        mounted("lidar", 0, 180, ROOM),
        mounted("lidar", 45, 0),
        mounted("lidar", 90, 0),
        mounted("lidar", 0, 90, labelled=True),
        [sf.DepthFrame(np.full((60, 80), 3.0), CAMERA, np.eye(4))],
    ],
)
def test_z_is_kept_wherever_it_is_plausible(frames):
    assert sf.check(frames, classes="urban").up == (0, 0, 1)


def test_an_estimate_is_said_and_saved_and_a_given_up_is_obeyed(tmp_path):
    frames = turned(drive("camera", labelled=True), (0, 0, 90))
    model = sf.reconstruct(frames, 0.6, classes="urban")
    told = sf.reconstruct(frames, 0.6, classes="urban", up="-y")
    assert (model.mesh().vertices == told.mesh().vertices).all()
    assert told.summary.notes() == []
    model.save(tmp_path / "model")
    (note,) = sf.load(tmp_path / "model").summary.notes()
    assert "estimated as -y" in note and "--up" in note
    assert sf.check(frames, classes="urban", up="x").up == (1, 0, 0)


def test_a_guess_is_called_one():
    wall = [sf.DepthFrame(np.full((60, 80), 3.0), CAMERA, np.eye(4))]
    assert "guess" in sf.reconstruct(wall).summary.notes()[0]


def test_the_kitchens_table_is_level(shared_data):
    open3d = pytest.importorskip("open3d", exc_type=ImportError)
    source = sf.read_frames(shared_data / "7scenes")
    frame = source.loaders[0]()
    points = frame.rays(source.classes).points[::20]
    points = points[points[:, 2] > 0] @ frame.pose[:3, :3].T
    open3d.utility.random.seed(0)
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    plane = cloud.segment_plane(0.01, 3, 300)[0]
    assert abs(plane[:3] @ sf.check(source).up) > np.cos(np.radians(3))
