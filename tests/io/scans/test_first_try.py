"""Small, clean inputs that must read rightly without a flag."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import streetform as sf
from scan_files import (
    UTM,
    WORLD,
    error_of,
    ply_bytes,
    pose_at,
    records,
    seen,
    write_poses,
)

SCENES = {  # Planes, as an axis and a place on it.
    "ground": [(2, 0)],
    "street": [(2, 0), (1, -4), (1, 5)],
    "hall": [(2, 0), (2, 3.5), (1, -5), (1, 4), (0, -6), (0, 9)],
}
TIMES = [0.0, 0.1, 0.2]


def poses_of(count, turn=0.1):
    poses = np.tile(np.eye(4), (count, 1, 1))
    poses[:, :3, :3] = Rotation.from_rotvec(np.outer(range(count), (0, 0, turn))).as_matrix()
    poses[:, :3, 3] = np.outer(range(count), (0.8, 0.1, 0)) + np.array([0, 0, 1.7])
    return poses


def scan(scene, pose, spinning=True):
    around, up = np.meshgrid(np.radians(np.arange(0, 360, 3)), np.radians(np.arange(-30, 16, 3)))
    rays = np.dstack([np.cos(around), np.sin(around), np.tan(up)]).reshape(-1, 3)
    if not spinning:
        rays = np.random.default_rng(int(10 * pose[0, 3])).normal(size=rays.shape)
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    with np.errstate(divide="ignore"):
        travel = np.array([(at - pose[a, 3]) / (rays @ pose[a, :3]) for a, at in SCENES[scene]])
    travel = np.where(travel > 0, travel, np.inf).min(axis=0)
    return rays[travel < 15] * travel[travel < 15, None]


def write(folder, clouds, poses, world, suffix="ply"):
    for index, (points, pose) in enumerate(zip(clouds, poses, strict=True)):
        written = points @ pose[:3, :3].T + pose[:3, 3] if world else points
        if suffix == "ply":
            (folder / f"{index}.ply").write_bytes(ply_bytes(records(written)))
        else:
            laspy = pytest.importorskip("laspy", reason="needs the las extra")
            data = laspy.create(point_format=6)
            data.change_scaling([1e-3] * 3)
            data.x, data.y, data.z = written.T
            data.write(folder / f"{index}.{suffix}", laz_backend=laspy.LazBackend.Lazrs)
    write_poses(folder / "poses.txt", poses)


@pytest.mark.parametrize(("suffix", "world"), [("ply", 0), ("ply", 1), ("las", 0), ("las", 1)])
@pytest.mark.parametrize(
    ("scene", "count", "spinning"),
    [("ground", 3, True), ("street", 3, True), ("hall", 1, True), ("hall", 2, False)],
)
def test_the_points_frame_is_found_near_the_origin(tmp_path, suffix, world, scene, count, spinning):
    poses = poses_of(count)
    clouds = [scan(scene, pose, spinning) for pose in poses]
    write(tmp_path, clouds, poses, world, suffix)
    for frame, points in zip(sf.read_frames(tmp_path), clouds, strict=True):
        np.testing.assert_allclose(frame.points, points, atol=2e-3)


@pytest.mark.parametrize("world", [False, True])
@pytest.mark.parametrize(("count", "spinning"), [(2, True), (4, True), (4, False)])
def test_inverted_poses_are_named_in_either_frame(tmp_path, world, count, spinning):
    poses = poses_of(count, turn=0.3)
    write(tmp_path, [scan("hall", pose, spinning) for pose in poses], poses, world)
    assert not sf.check(sf.read_frames(tmp_path)).problems
    write_poses(tmp_path / "poses.txt", np.linalg.inv(poses))
    with pytest.raises(sf.InputError, match=r"--pose-convention \(?sensor-from-world"):
        sf.reconstruct(sf.read_frames(tmp_path), 0.5)
    assert not sf.check(sf.read_frames(tmp_path, pose_convention="sensor-from-world")).problems


@pytest.mark.parametrize("sequence", ["00", "07"])
@pytest.mark.parametrize(("suffix", "world"), [("ply", True), ("las", False)])
def test_real_scans_in_the_unusual_frame(shared_data, tmp_path, sequence, suffix, world):
    frames = list(sf.read_frames(shared_data / "semantickitti/sequences" / sequence))[::3]
    clouds = [frame.points[::10] for frame in frames]
    write(tmp_path, clouds, np.array([frame.pose for frame in frames]), world, suffix)
    np.testing.assert_allclose(sf.read_frames(tmp_path).loaders[3]().points, clouds[3], atol=2e-3)


def test_a_sparse_and_noisy_las_drive_in_the_sensors_frame(tmp_path):
    frames, noise = list(sf.simulate_drive(20, seed=3, beams=8)), np.random.default_rng(0)
    clouds = [noise.normal(frame.points, 0.03) for frame in frames]
    write(tmp_path, clouds, np.array([frame.pose for frame in frames]), False, "las")
    np.testing.assert_allclose(sf.read_frames(tmp_path).loaders[1]().points, clouds[1], atol=2e-3)


def write_text(path, points, number):
    header = ply_bytes(records(points, "f8"), "ascii").partition(b"end_header\n")
    rows = "\n".join(" ".join(number % value for value in row) for row in points)
    path.write_bytes(b"".join(header[:2]) + rows.encode())


def test_text_that_lost_digits_is_refused(tmp_path):
    poses, path = pose_at([0.0]), tmp_path / "0.ply"
    poses[:, :3, 3] += UTM
    write_poses(tmp_path / "poses.txt", poses)
    write_text(path, WORLD + UTM, "%.3f")
    assert error_of(sf.read_frames(tmp_path), UTM) < 1e-3
    path.write_bytes(path.read_bytes()[:-2])
    with pytest.raises(sf.InputError, match=r"0\.ply: is truncated"):
        sf.read_frames(tmp_path)
    write_text(path, np.vstack([WORLD, WORLD + 0.01]) + UTM, "%g")
    with pytest.raises(sf.InputError, match="rounded to 10 m"):
        sf.read_frames(tmp_path)


def test_a_laz_layer_of_4_gb_is_refused_before_it_is_read(tmp_path):
    write(tmp_path, [WORLD], poses_of(1), world=True, suffix="laz")
    data = bytearray((tmp_path / "0.laz").read_bytes())
    layer = int.from_bytes(data[96:100], "little") + 8 + 30 + 4
    data[layer : layer + 4] = b"\xff" * 4
    (tmp_path / "0.laz").write_bytes(data)
    with pytest.raises(sf.InputError, match=r"0\.laz: is damaged: a chunk"):
        sf.read_frames(tmp_path)


@pytest.mark.parametrize(("name", "given"), [("velodyne", ""), ("frames", ""), ("scans", "scans")])
def test_scans_below_the_pose_file(tmp_path, name, given):
    (tmp_path / name).mkdir()
    for index, time in enumerate(TIMES):
        np.pad(seen(time), ((0, 0), (0, 1))).astype("f4").tofile(tmp_path / name / f"{index}.bin")
    np.savetxt(tmp_path / "poses.txt", pose_at(TIMES).reshape(-1, 4))
    assert error_of(sf.read_frames(tmp_path / given)) < 1e-4


def test_scans_from_1_in_a_longer_pose_file_say_which_rows_they_took(tmp_path):
    for index in (1, 2):
        (tmp_path / f"{index}.ply").write_bytes(ply_bytes(records(seen(TIMES[index]))))
    write_poses(tmp_path / "poses.txt", pose_at(TIMES))
    source = sf.read_frames(tmp_path)
    assert error_of(source) < 1e-4 and "second row" in source.notes[0]
