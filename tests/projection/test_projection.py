from dataclasses import replace

import numpy as np
import pytest

import scenes
import streetform as sf
from scenes import BUILDING, CLUTTER, GROUND, MOVING, SKY, VEGETATION
from streetform.rays import FIRST_COLOR_ID, NO_LABEL

BOXES = (scenes.FLOOR, scenes.WALL)


@pytest.fixture(scope="module")
def model():
    return sf.reconstruct(scenes.depth_frames(), 0.1, classes="urban")


@pytest.fixture
def frame():
    return scenes.depth_frames()[2]


def test_projected_labels_beat_the_noisy_ones():
    drive = sf.simulate_drive(12, beams=12)
    model, (_, given, truth) = sf.reconstruct(drive, 0.4), drive.labelled_points()
    cleaned = np.concatenate([sf.project_labels(model, scan) for scan in drive])
    assert np.mean(cleaned != truth) < 0.5 * np.mean(given != truth)
    assert (cleaned[truth == MOVING] == MOVING).all()

    turn = np.eye(4)[[1, 0, 2, 3]] * [-1, 1, 1, 1]
    turned = [replace(scan, world_from_sensor=scan.pose @ turn) for scan in drive]
    control = np.concatenate([sf.project_labels(model, scan) for scan in turned])
    assert np.mean(control != truth) > 0.5 * np.mean(given != truth)


def test_wrong_patches_are_mended_and_sky_stays(model, frame):
    labels = frame.labels.copy()
    labels[40:90, 60:80], labels[50:60, 90:100] = VEGETATION, SKY
    cleaned = sf.project_labels(model, replace(frame, labels=labels))
    assert np.mean(cleaned == frame.labels) > 0.998 > 0.95 > np.mean(labels == frame.labels)
    assert (cleaned[frame.labels == SKY] == SKY).all()
    assert (sf.project_labels(model, frame) == frame.labels).all()


@pytest.mark.parametrize("up", ["z", "-y"])
def test_pixels_without_depth_see_the_surface_on_their_ray(up):
    move = np.eye(4) if up == "z" else np.eye(4)[[0, 2, 1, 3]] * [[1], [-1], [1], [1]]
    frames = scenes.depth_frames((*BOXES, (CLUTTER, (2, 0, 0), (2.3, 0.3, 2))), move=move)
    model, frame = sf.reconstruct(frames, 0.1, classes="urban", up=up), frames[2]
    blind = sf.project_labels(model, replace(frame, depth=np.zeros((120, 160)), labels=None))
    for id_, least in ((GROUND, 0.93), (BUILDING, 0.93), (CLUTTER, 0.8)):
        assert np.mean(blind[frame.labels == id_] == id_) > least
    assert np.mean(blind[frame.labels == SKY] == 255) > 0.85
    assert np.mean(sf.project_labels(model, replace(frame, labels=None)) == blind) > 0.95


@pytest.mark.parametrize("id_", [CLUTTER, MOVING])
def test_a_passer_by_never_gets_the_class_behind_it(model, id_):
    pose = scenes.camera_poses()[2]
    depth, ids = scenes.photograph((*BOXES, (id_, (2, -1, 0.3), (2.5, 0, 1.8))), pose)
    frame, passer = sf.DepthFrame(depth, scenes.INTRINSICS, pose, labels=ids), ids == id_
    assert passer.sum() > 500
    assert (sf.project_labels(model, frame)[passer] == id_).all()
    assert (sf.project_labels(model, replace(frame, labels=None))[passer] == 255).all()
    marked = sf.project_labels(model, frame, unmatched=99)[passer]
    assert (marked == (MOVING if id_ == MOVING else 99)).all()


def test_other_resolutions_and_scores(model, frame):
    large = frame.labels.repeat(2, 0).repeat(2, 1)
    wrong = np.where(large == BUILDING, CLUTTER, large)
    assert np.mean(sf.project_labels(model, replace(frame, labels=wrong)) == large) > 0.99
    scored = replace(frame, labels=None, probabilities=np.eye(6)[wrong])
    assert np.mean(sf.project_labels(model, scored) == frame.labels) > 0.99


def test_the_users_own_ids_come_back():
    classes = sf.ClassSet(classes=[{"name": "a", "ids": [0, 900]}, {"name": "b", "ids": [70_000]}])
    scan = scenes.scan(BOXES, (0, 0, 1.7))
    scan = replace(scan, labels=np.where(scan.labels == GROUND, 900, 70_000))
    model = sf.reconstruct([scan], classes=classes)
    assert np.mean(sf.project_labels(model, scan) == scan.labels) > 0.99
    assert {0, 70_000} <= set(sf.project_labels(model, replace(scan, labels=None)).tolist())


def test_unusable_points_and_poses_keep_their_labels(model, frame):
    points = [[np.nan, 0, 0], [0, 0, 0], [1e30, 0, 0], [np.inf, 1, 1], [2, 0, 0.03]]
    scan = sf.LidarScan(np.array(points), np.eye(4), labels=np.full(5, VEGETATION))
    assert sf.project_labels(model, scan).tolist() == [VEGETATION] * 4 + [GROUND]
    assert sf.project_labels(model, sf.LidarScan(np.empty((0, 3)), np.eye(4))).shape == (0,)
    lost = replace(frame, world_from_camera=np.full((4, 4), -np.inf))
    assert (sf.project_labels(model, lost) == frame.labels).all()
    with pytest.raises(sf.InputError, match="one DepthFrame"):
        sf.project_labels(model, [frame])


def test_packed_and_blank_labels_come_back_as_plain_ids(model):
    packed = replace(model, classes=model.classes.model_copy(update={"instance_factor": 1000}))
    labels = np.array([4017, NO_LABEL, FIRST_COLOR_ID + 5, 1003])
    scan = sf.LidarScan(np.array([[1, 0, 1.5]] * 3 + [[2, 0, 0.03]]), np.eye(4), labels=labels)
    assert sf.project_labels(packed, scan).tolist() == [CLUTTER, 255, 255, GROUND]
