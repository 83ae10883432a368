import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from streetform.classes import load_classes
from streetform.errors import InputError
from streetform.frames import DepthFrame, LidarScan
from streetform.rays import SKY

URBAN = load_classes("urban")
CAMERA = np.array([[50.0, 0.5, 19.3], [0, 55, 14.8], [0, 0, 1]])
POSE = np.eye(4)
POSE[:3] = np.c_[Rotation.from_rotvec([0.3, -0.5, 0.8]).as_matrix(), [4, 5, 6]]


def depth_frame(**changes):
    defaults = {"depth": np.ones((30, 40)), "intrinsics": CAMERA, "world_from_camera": POSE}
    return DepthFrame(**defaults | changes)


def scan(**changes):
    return LidarScan(**{"points": np.ones((5, 3)), "world_from_sensor": POSE} | changes)


def test_points_project_back_onto_their_pixels():
    depth = np.random.default_rng(0).uniform(1, 5, (30, 40))
    points = depth_frame(depth=depth).rays(URBAN).points
    rows, columns = np.indices(depth.shape).reshape(2, -1)
    np.testing.assert_allclose(points[:, 2], depth.ravel(), rtol=1e-6)
    pixels = (points @ CAMERA.T)[:, :2] / points[:, 2:]
    np.testing.assert_allclose(pixels, np.c_[columns, rows], atol=1e-4)


@pytest.mark.filterwarnings("error")
def test_missing_depth_stays_missing_unless_it_is_sky():
    depth = np.array([[0, np.nan, np.inf, -1]] * 2, np.float32)
    before = depth.copy()
    rays = DepthFrame(depth, np.eye(3), POSE, labels=[[1] * 4, [0] * 4]).rays(URBAN)
    assert not (np.isfinite(rays.points[:4]).all(axis=1) & rays.points[:4].any(axis=1)).any()
    assert rays.points[4:].tolist() == [[column, 1, 1] for column in range(4)]
    assert rays.labels.ravel().tolist() == [1] * 4 + [SKY] * 4
    np.testing.assert_array_equal(depth, before)


def test_other_resolutions_are_sampled_at_pixel_centres():
    rng = np.random.default_rng(0)
    small = rng.integers(1, 5, (15, 20))
    large = rng.integers(0, 256, (90, 120, 3), np.uint8)
    for evidence in ({"labels": small}, {"probabilities": np.eye(5)[small]}):
        rays = depth_frame(colors=large, **evidence).rays(URBAN)
        np.testing.assert_array_equal(rays.labels[:, 0], small.repeat(2, 0).repeat(2, 1).ravel())
        np.testing.assert_array_equal(rays.colors, large[1::3, 1::3].reshape(-1, 3))


def test_rays_are_contiguous_whatever_the_input():
    rng = np.random.default_rng(0)
    points, colors = rng.random((4, 9)).T, rng.integers(0, 256, (3, 9), np.uint8).T
    rays = LidarScan(points, POSE[:3], logits=rng.random((6, 9)).T, colors=colors).rays(URBAN)
    arrays = rays.points, rays.labels, rays.support, rays.colors
    assert all(array.flags.c_contiguous and array.shape == (9, 3) for array in arrays)
    assert [array.dtype for array in arrays] == [np.float32, np.uint8, np.float32, np.uint8]
    np.testing.assert_array_equal(rays.points, points[:, :3].astype(np.float32))


@pytest.mark.parametrize(
    "evidence", [{}, {"labels": np.zeros(0, int)}, {"logits": np.ones((0, 9))}]
)
def test_an_empty_scan_has_no_rays(evidence):
    assert len(scan(points=np.zeros((0, 3)), **evidence).rays(URBAN).labels) == 0


def test_poses_and_intrinsics_in_their_usual_forms():
    np.testing.assert_array_equal(scan(world_from_sensor=POSE[:3]).pose, POSE)
    assert scan(world_from_sensor=POSE.round(3)).pose.dtype == np.float64
    assert not np.isfinite(scan(world_from_sensor=np.full((4, 4), -np.inf)).pose).any()
    padded = np.eye(4)
    padded[:3, :3] = CAMERA
    np.testing.assert_array_equal(depth_frame(intrinsics=padded).intrinsics, CAMERA)


@pytest.mark.parametrize(
    ("make", "changes", "message"),
    [
        (scan, {"points": np.ones((5, 2))}, r"shape \(N, 3\)"),
        (scan, {"points": np.ones((3, 100))}, "transpose"),
        (scan, {"points": [[1, 2, 3], [1]]}, "array of numbers"),
        (scan, {"points": None, "name": "first"}, "^first: points"),
        (scan, {"world_from_sensor": POSE.T}, "transposed"),
        (scan, {"world_from_sensor": POSE * [1.02, 1.02, 1.02, 1]}, "scales"),
        (scan, {"world_from_sensor": POSE * [1, -1, 1, 1]}, "mirrors"),
        (scan, {"world_from_sensor": np.eye(3)}, "4x4 or 3x4"),
        (scan, {"labels": np.ones(4, int)}, r"shape \(5,\)"),
        (scan, {"labels": np.ones(5)}, "integer ids"),
        (scan, {"labels": np.ones(5, int), "logits": np.ones((5, 2))}, "only one"),
        (scan, {"probabilities": np.full((5, 2), np.nan)}, "NaN"),
        (scan, {"probabilities": -np.ones((5, 2))}, "negative"),
        (scan, {"probabilities": np.ones((5, 0))}, "no columns"),
        (scan, {"logits": np.full((5, 2), np.nan)}, "NaN"),
        (scan, {"logits": np.full((5, 2), np.inf)}, "infinity"),
        (scan, {"colors": np.ones((5, 3))}, "uint8"),
        (depth_frame, {"depth": np.ones((30, 40), np.uint16)}, "metres"),
        (depth_frame, {"depth": np.ones((30, 40, 1))}, r"\(H, W\)"),
        (depth_frame, {"intrinsics": CAMERA.T}, "fx"),
        (depth_frame, {"labels": np.ones((40, 30), int)}, "aspect ratio"),
        (depth_frame, {"logits": np.ones((19, 30, 40))}, "channels go last"),
        (depth_frame, {"colors": np.ones((30, 40, 4), np.uint8)}, "RGB"),
    ],
)
def test_wrong_input_is_refused(make, changes, message):
    with pytest.raises(InputError, match=message):
        make(**changes)
