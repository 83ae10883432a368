import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from scan_files import (
    COLORS,
    EPOCH,
    IDS,
    MOUNT,
    SWEEP,
    UTM,
    WORLD,
    error_of,
    in_world,
    pcd_bytes,
    ply_bytes,
    pose_at,
    records,
    seen,
    write_poses,
)
from streetform import InputError, load_classes, read_frames, simulate_drive
from streetform.io.scans.deskewing import deskew

TIMES = np.array([0, 0.1, 0.2])


def write_scans(folder, names, times=TIMES):
    folder.mkdir(exist_ok=True)
    for name, time in zip(names, times, strict=True):
        (folder / f"{name}.ply").write_bytes(ply_bytes(records(seen(time))))


@pytest.mark.parametrize("name", ["a.pcd", "c.pcd", "b.pcd", "a.ply", "b.ply"], ids=str)
def test_files_written_by_open3d(tmp_path, name):
    o3d = pytest.importorskip("open3d", reason="Open3D writes the files", exc_type=ImportError)
    if name[0] == "c":
        pytest.importorskip("lzf", reason="needs the pcd extra")
    for index, time in enumerate(TIMES):
        cloud = o3d.t.geometry.PointCloud(seen(time).astype("f4"))
        cloud.point.colors, cloud.point.label = COLORS, IDS.astype("i4")[:, None]
        assert o3d.t.io.write_point_cloud(
            str(tmp_path / f"{index}{name}"),
            cloud,
            write_ascii=name[0] == "a",
            compressed=name[0] == "c",
        )
    write_poses(tmp_path / "poses.txt", pose_at(TIMES))
    source = read_frames(tmp_path)
    assert error_of(source) < 1e-3
    scan = pickle.loads(pickle.dumps(source.loaders[2]))()
    np.testing.assert_array_equal(scan.labels, IDS)
    np.testing.assert_array_equal(scan.colors, COLORS)
    assert (source.classes, source.up, source.notes) == (None, None, ())


@pytest.mark.parametrize("storage", ["ascii", "binary"])
def test_an_organised_cloud_with_holes_packed_colours_and_viewpoints(tmp_path, storage):
    rgb = (COLORS.astype("u4") @ np.array([65536, 256, 1], "u4")).view("f4")
    for index, pose in enumerate(pose_at(TIMES)):
        points, ids = seen(TIMES[index]), IDS.astype("f4")
        points[7], ids[7] = np.nan, np.nan
        view = [*pose[:3, 3], *np.roll(Rotation.from_matrix(pose[:3, :3]).as_quat(), 1)]
        data = pcd_bytes(records(points, rgb=rgb, Kind=ids), storage, view, height=4)
        (tmp_path / f"{index}.pcd").write_bytes(data)
    *_, scan = read_frames(tmp_path, label_field="kind")
    assert np.isnan(scan.points[7]).all()
    np.testing.assert_allclose(in_world(scan)[8:], WORLD[8:], atol=1e-4)
    np.testing.assert_array_equal(scan.labels[8:], IDS[8:])
    np.testing.assert_array_equal(scan.colors, COLORS)
    with pytest.raises(InputError, match=r"0\.pcd: has no field 'sort'.*kind"):
        read_frames(tmp_path, label_field="sort")


def test_big_endian_ply(tmp_path):
    rows = records(seen(0), label=IDS.astype("u2"))
    (tmp_path / "scan.ply").write_bytes(ply_bytes(rows, "binary_big_endian"))
    write_poses(tmp_path / "poses.txt", pose_at(0))
    (scan,) = source = read_frames(tmp_path / "scan.ply")
    assert error_of(source) < 1e-5
    assert scan.labels.tolist() == IDS.tolist()


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        (["1", "2", "10"], range(12)),
        (["scan_1", "scan_2", "scan_10"], [1, 2, 10]),
        (["os1_000001", "os1_000002", "os1_000010"], range(11)),
        (["east", "north", "west"], [1, 2, 10]),
    ],
)
def test_numbering_gaps_and_longer_pose_files(tmp_path, names, rows):
    write_scans(tmp_path / "scans", names, [0.1, 0.2, 1.0])
    write_poses(tmp_path / "poses.txt", pose_at(np.array(rows) / 10))
    source = read_frames(tmp_path)
    assert len(source) == 3 and error_of(source) < 1e-4
    assert source.classes == load_classes("free-solid")


def test_stamps_that_are_the_scans_numbers(tmp_path):
    write_scans(tmp_path, [3, 20, 100])
    write_poses(tmp_path / "poses.txt", pose_at([0.2, 0.7, 0, 0.1]), [100, 50, 3, 20])
    assert error_of(read_frames(tmp_path)) < 1e-4


@pytest.mark.parametrize(
    ("stamps", "message"),
    [(None, "2 poses, but there are 3 scans"), ([0.5, 0.6], "2 poses.*3 scans")],
)
def test_a_shorter_pose_file_shows_both_counts(tmp_path, stamps, message):
    write_scans(tmp_path, range(3))
    write_poses(tmp_path / "poses.txt", pose_at(TIMES[:2]), stamps)
    with pytest.raises(InputError, match=message):
        read_frames(tmp_path)


def test_the_output_of_kiss_icp_is_found_and_rivals_are_named(tmp_path):
    write_scans(tmp_path, [f"{EPOCH}.{tenth}" for tenth in range(3)])
    (latest := tmp_path / "results" / "latest").mkdir(parents=True)
    write_poses(latest / "run_poses_kitti.txt", pose_at(TIMES))
    write_poses(latest / "run_poses_tum.txt", pose_at(TIMES), [0, 1, 2])
    write_poses(latest / "run_gt_kitti.txt", pose_at(-TIMES))
    assert error_of(read_frames(tmp_path)) < 1e-4
    write_poses(latest / "trajectory.txt", pose_at(TIMES))
    with pytest.raises(InputError, match=r"run_poses_tum\.txt, trajectory\.txt.*--poses"):
        read_frames(tmp_path)


@pytest.mark.parametrize("pattern", ["{}.{:09d}", "{}{:09d}", "cloud_{}_{:09d}", "times.txt"])
def test_poses_on_another_clock(tmp_path, pattern):
    times = np.array([0, 0.1, 0.2, 0.6, 0.9, 0.99])
    names = [pattern.format(EPOCH, round(time * 1e9)) for time in times]
    if pattern == "times.txt":
        names = range(6)
        np.savetxt(tmp_path / "times.txt", EPOCH + times)
    write_scans(tmp_path, names, times)
    stamps = np.array([0.03, 0.16, 0.29, 0.83, 0.96])
    write_poses(tmp_path / "poses.txt", pose_at(stamps), EPOCH + stamps)
    source = read_frames(tmp_path)
    np.testing.assert_allclose([scan.time - EPOCH for scan in source], [0.1, 0.2, 0.9], atol=1e-6)
    assert error_of(source) < 1e-3
    assert "3 of 6 scans were dropped" in source.notes[0]
    assert len(read_frames(tmp_path, max_gap=0.6)) == 4
    write_poses(tmp_path / "poses.txt", pose_at(stamps), stamps)
    with pytest.raises(InputError, match=r"5 poses.*none of the 6 scans"):
        read_frames(tmp_path)


def test_a_mounted_lidar_is_deskewed(tmp_path):
    for time in TIMES:
        rows = records(seen(time + SWEEP, MOUNT), time=SWEEP.astype("f4"))
        (tmp_path / f"{EPOCH + time}.pcd").write_bytes(pcd_bytes(rows))
    stamps = np.arange(-0.05, 0.4, 0.02)
    write_poses(tmp_path / "poses.txt", pose_at(stamps), EPOCH + stamps)
    mount = tmp_path / "mount.txt"
    np.savetxt(mount, [[*MOUNT[:3, 3], *Rotation.from_matrix(MOUNT[:3, :3]).as_quat()]])
    assert error_of(read_frames(tmp_path, extrinsics=mount)) < 2e-3
    assert error_of(read_frames(tmp_path, extrinsics=mount, deskew=False)) > 0.5
    assert error_of(read_frames(tmp_path, points_frame="sensor")) > 0.5


def test_deskewing_arrays_never_extrapolates_or_invents_points():
    points = seen(SWEEP, MOUNT)
    points[3] = 0
    still = deskew(points, SWEEP, pose_at([0, 0.08]), [0, 0.08], 0.05, extrinsics=MOUNT)
    kept = (SWEEP < 0.08) & (np.arange(400) != 3)
    np.testing.assert_allclose(still[kept], seen(0.05, MOUNT)[kept], atol=2e-3)
    assert np.isnan(still[~kept]).all()
    with pytest.raises(InputError, match="no pose at"):
        deskew(points, SWEEP, pose_at([0, 0.08]), [0, 0.08], 0.09)


def test_points_in_utm_keep_their_precision(tmp_path):
    poses = pose_at(TIMES)
    for index in range(3):
        (tmp_path / f"{index}.ply").write_bytes(ply_bytes(records(WORLD + UTM, "<f8")))
    write_poses(tmp_path / "poses.txt", poses)
    with pytest.raises(InputError, match="km from the sensor"):
        read_frames(tmp_path)
    poses[:, :3, 3] += UTM
    write_poses(tmp_path / "poses.txt", poses)
    source = read_frames(tmp_path)
    assert error_of(source, UTM) < 1e-5
    assert "world's frame" in source.notes[0]
    (tmp_path / "1.ply").write_bytes(ply_bytes(records(WORLD + UTM)))
    with pytest.raises(InputError, match=r"rounded to 0\.5 m"):
        read_frames(tmp_path)
    write_scans(tmp_path, range(3))
    assert error_of(read_frames(tmp_path), UTM) < 1e-5


@pytest.mark.parametrize("world", [False, True])
@pytest.mark.parametrize("length", [6.0, 20.0])
def test_a_short_drive_near_the_origin_is_never_transformed_twice(tmp_path, world, length):
    scans = list(simulate_drive(length=length, beams=16))
    scans = [scans[0], *scans, scans[-1]]  # It stands still at both ends.
    for index, scan in enumerate(scans):
        rows = records(in_world(scan) if world else scan.points)
        (tmp_path / f"{index}.pcd").write_bytes(pcd_bytes(rows))
    write_poses(tmp_path / "poses.txt", np.array([scan.pose for scan in scans]))
    *_, last = read_frames(tmp_path)
    np.testing.assert_allclose(last.points, scans[-1].points, atol=1e-4)


def test_bin_scans_with_labels(tmp_path):
    (tmp_path / "labels").mkdir()
    for index, time in enumerate(TIMES):
        np.c_[seen(time), IDS].astype("<f4").tofile(tmp_path / f"{index}.bin")
        (IDS | 5 << 16).astype("<u4").tofile(tmp_path / "labels" / f"{index}.label")
    write_poses(tmp_path / "poses.txt", np.linalg.inv(pose_at(TIMES)))
    source = read_frames(tmp_path, pose_convention="sensor-from-world")
    assert error_of(source) < 1e-4
    assert source.loaders[1]().labels.tolist() == IDS.tolist()
    (tmp_path / "labels" / "1.label").write_bytes(bytes(8))
    with pytest.raises(InputError, match=r"1\.label: has 2 labels, but 1\.bin has 400"):
        read_frames(tmp_path)
