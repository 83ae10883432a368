import shutil

import numpy as np
import pytest

from scan_files import MOUNT, pose_at, write_poses
from streetform.classes import load_classes
from streetform.errors import InputError
from streetform.io.readers import read_frames


@pytest.fixture
def sequence(tmp_path):
    """Scans 1, 2 and 10, from a camera that moves 1 m along its optical axis with each row."""
    folder = tmp_path / "sequences" / "04"
    for name in ("velodyne", "labels"):
        (folder / name).mkdir(parents=True)
    (folder / "calib.txt").write_text("P0: 1 2 3\nTr: 0 -1 0 0.1 0 0 -1 0.2 1 0 0 0.3\n")
    np.savetxt(folder / "poses.txt", [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, z] for z in range(12)])
    for index in (1, 2, 10):
        np.full((3, 4), [index, 2, 3, 0.5], "<f4").tofile(folder / f"velodyne/{index}.bin")
        np.array([40, 10 | 7 << 16, 252], "<u4").tofile(folder / f"labels/{index}.label")
    return folder


def test_scans_are_paired_with_the_pose_row_of_their_number(sequence):
    source = read_frames(sequence)
    assert len(source) == len(list(source)) == 3
    assert source.classes == load_classes("semantickitti")
    for index, scan in zip((1, 2, 10), source, strict=True):
        assert scan.points.tolist() == [[index, 2, 3]] * 3
        assert scan.labels.tolist() == [40, 10, 252]
        np.testing.assert_allclose(scan.pose[:3], np.c_[np.eye(3), [index, 0, 0]], atol=1e-12)


def test_the_odometry_layout_without_labels(sequence, tmp_path):
    shutil.rmtree(sequence / "labels")
    (tmp_path / "poses").mkdir()
    (sequence / "poses.txt").rename(tmp_path / "poses" / "04.txt")
    (sequence / "calib.txt").rename(sequence / "Calib.TXT")
    (sequence / "velodyne" / "._1.bin").write_text("left by macOS")
    source = read_frames(sequence)
    assert source.classes == load_classes("free-solid")
    assert [scan.labels for scan in source] == [None] * 3


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("velodyne/2.bin", bytes(40), r"2\.bin: is truncated"),
        ("velodyne/copy.bin", bytes(48), r"copy\.bin: a scan's name"),
        ("labels/2.label", bytes(8), r"2\.label: has 2 labels, but 2\.bin has 3 points"),
        ("labels/2.label", None, r"2\.label: cannot be read"),
        ("poses.txt", b"1 0 0 0 0 1 0 0 0 0 1 0\n" * 10, "has 10 poses.*needs 11"),
        ("poses.txt", b"2 0 0 0 0 2 0 0 0 0 2 0\n" * 11, r"poses\.txt.*not rigid"),
        ("poses.txt", None, r"no poses\.txt"),
        ("calib.txt", b"P0: 1 2 3", "'Tr:'"),
        ("calib.txt", None, r"calib\.txt"),
    ],
)
def test_damage_is_found_before_any_scan_is_read(sequence, name, content, message):
    if content is None:
        (sequence / name).unlink()
    else:
        (sequence / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_frames(sequence)


def test_other_folders_and_options_are_explained(sequence, tmp_path):
    for path, message in (
        (tmp_path, "pick one sequence.*04"),
        (sequence / "labels", "no known layout.*velodyne"),
        (sequence / "absent", "cannot be read"),
        (sequence / "calib.txt", "no known layout"),
    ):
        with pytest.raises(InputError, match=message):
            read_frames(path)
    with pytest.raises(InputError, match="does not apply"):
        read_frames(sequence, depth_scale=1000)


def test_real_scans_agree_on_where_the_poles_are(shared_data):
    from scipy.spatial import KDTree

    source = read_frames(shared_data / "semantickitti" / "sequences" / "00")
    first, *_, last = source
    assert first.rays(source.classes).unknown == {}
    a, b = (s.points[s.labels == 80] @ s.pose[:3, :3].T + s.pose[:3, 3] for s in (first, last))
    assert np.median(KDTree(a).query(b)[0]) < 0.3 < np.linalg.norm(last.pose[:3, 3])


TR = np.array([[0, -1, 0, 0.1], [0, 0, -1, 0.2], [1, 0, 0, 0.3], [0, 0, 0, 1]])


@pytest.mark.parametrize(
    "form", ["sensor-from-world", "lidar-frame", "sensor-from-world,lidar-frame", "extrinsics"]
)
def test_other_conventions_give_the_same_poses(sequence, tmp_path, form):
    lidar = pose_at(np.arange(12) / 10)
    written, options = lidar, {"pose_convention": form}
    if form == "extrinsics":
        np.savetxt(tmp_path / "mount.txt", MOUNT)
        written, options = lidar @ np.linalg.inv(MOUNT), {"extrinsics": tmp_path / "mount.txt"}
    elif form == "sensor-from-world":
        written = TR @ lidar @ np.linalg.inv(TR)
    if form == "lidar-frame":
        (sequence / "calib.txt").unlink()
    write_poses(tmp_path / "other.txt", np.linalg.inv(written) if "from" in form else written)
    source = read_frames(sequence, poses=tmp_path / "other.txt", **options)
    np.testing.assert_allclose([scan.pose for scan in source], lidar[[1, 2, 10]], atol=1e-9)
    np.testing.assert_allclose(source.poses, lidar[[1, 2, 10]], atol=1e-9)
    assert source.up == "z"
    assert source.convention.lidar_frame == ("lidar" in form)


@pytest.mark.parametrize("name", ["camera-frame", "Camera-Frame"])
def test_a_stated_camera_frame_is_not_overruled(sequence, name):
    (sequence / "calib.txt").unlink()
    write_poses(sequence / "poses.txt", pose_at(np.arange(12) / 10))
    assert read_frames(sequence).convention.lidar_frame
    with pytest.raises(InputError, match="'Tr:'"):
        read_frames(sequence, pose_convention=name)


def test_tum_poses_are_interpolated_at_the_times_of_the_scans(sequence):
    np.savetxt(sequence / "times.txt", np.arange(12) / 10)
    stamps = np.arange(0.013, 1.2, 0.02)
    write_poses(sequence / "poses.txt", pose_at(stamps), stamps)
    source = read_frames(sequence, pose_convention="lidar-frame")
    np.testing.assert_allclose(source.poses, pose_at([0.1, 0.2, 1.0]), atol=1e-6)


def test_up_is_left_open_if_the_first_pose_is_not_level(sequence):
    write_poses(sequence / "poses.txt", np.tile(TR, (12, 1, 1)))
    assert read_frames(sequence, pose_convention="lidar-frame").up is None
