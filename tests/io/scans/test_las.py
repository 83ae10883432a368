import pickle

import numpy as np
import pytest

from scan_files import (
    COLORS,
    IDS,
    SWEEP,
    UTM,
    WORLD,
    error_of,
    in_world,
    pose_at,
    seen,
    write_poses,
)
from streetform import InputError, load_classes, read_frames

laspy = pytest.importorskip("laspy", reason="needs the las extra")
pyproj = pytest.importorskip("pyproj", reason="needs the las extra")


def write_las(path, points, times, ids=IDS, crs="EPSG:25832", point_format=7):
    header = laspy.LasHeader(
        point_format=point_format, version="1.4" if point_format > 5 else "1.2"
    )
    header.scales, header.offsets = np.full(3, 1e-4), points[0].round()
    if crs:
        header.add_crs(pyproj.CRS(crs))
    data = laspy.LasData(header)
    data.x, data.y, data.z = points.T
    data.gps_time, data.classification = times, np.resize(ids, len(points))
    data.red, data.green, data.blue = np.resize(COLORS, points.shape).T.astype("u2") * 257
    data.write(path, laz_backend=laspy.LazBackend.Lazrs)


def write_drive(folder, offset=UTM):
    stamps = np.arange(-0.05, 1.1, 0.05)
    poses = pose_at(stamps)
    poses[:, :3, 3] += offset
    write_poses(folder / "trajectory.txt", poses, 3e5 + stamps)


@pytest.mark.parametrize(("suffix", "point_format"), [("las", 3), ("laz", 7)])
def test_scans_in_utm(tmp_path, suffix, point_format):
    for index in range(3):
        times = 3e5 + index / 10 + SWEEP
        write_las(tmp_path / f"{index}.{suffix}", WORLD + UTM, times, point_format=point_format)
    write_drive(tmp_path)
    source = read_frames(tmp_path)
    assert error_of(source, UTM) < 1e-4
    assert (source.crs, source.up, source.classes) == ("EPSG:25832", "z", load_classes("asprs"))
    scan = pickle.loads(pickle.dumps(source.loaders[2]))()
    np.testing.assert_allclose(scan.pose[:3, 3] - UTM, [2, 0, 0], atol=1e-6)
    np.testing.assert_array_equal(scan.labels, IDS)
    np.testing.assert_array_equal(scan.colors, COLORS)
    assert scan.rays(source.classes).unknown == {}


def test_unclassified_scans_in_the_sensors_frame_are_deskewed(tmp_path):
    for index in range(3):
        times = index / 10 + SWEEP
        write_las(tmp_path / f"{index}.las", seen(times), 3e5 + times, ids=[0, 1], crs=None)
    write_drive(tmp_path)
    source = read_frames(tmp_path)
    assert error_of(source, UTM) < 2e-3
    assert (source.crs, source.up, source.classes) == (None, None, load_classes("free-solid"))


@pytest.mark.parametrize("suffix", ["las", "laz"])
def test_a_strip_is_cut_into_scans_without_its_noise(tmp_path, suffix):
    times = 3e5 + (np.arange(10)[:, None] / 10 + 0.0005 + SWEEP).ravel()
    write_las(tmp_path / f"strip.{suffix}", np.tile(WORLD + UTM, (10, 1)), times, ids=[2, 2, 6, 7])
    write_drive(tmp_path)
    source = read_frames(tmp_path / f"strip.{suffix}")
    np.testing.assert_allclose(source.poses[:, 0, 3] - UTM[0], np.arange(10) + 0.5, atol=1e-3)
    expected = np.where(np.arange(400)[:, None] % 4 == 3, np.nan, WORLD)
    for load in source.loaders[::-1]:
        np.testing.assert_allclose(in_world(load()) - UTM, expected, atol=1e-4)
    write_poses(tmp_path / "trajectory.txt", pose_at([0]))
    with pytest.raises(InputError, match="needs time stamps"):
        read_frames(tmp_path)


@pytest.mark.parametrize(
    ("crs", "message"),
    [
        ("EPSG:2263", "foot"),
        ("EPSG:26918+6360", "foot"),
        ("EPSG:4326", "degree"),
        ("EPSG:25833", "files before it"),
    ],
)
def test_other_units_and_mixed_systems_are_refused(tmp_path, crs, message):
    write_las(tmp_path / "0.las", WORLD + UTM, 3e5 + SWEEP)
    write_las(tmp_path / "1.las", WORLD + UTM, 3e5 + SWEEP, crs=crs)
    with pytest.raises(InputError, match=rf"1\.las.*{message}"):
        read_frames(tmp_path)


@pytest.mark.parametrize("name", ["0.las", "0.laz"])
@pytest.mark.parametrize("kept", [0, 100, 600, -360])
def test_a_truncated_file_is_named(tmp_path, name, kept):
    write_las(tmp_path / name, WORLD + UTM, 3e5 + SWEEP)
    write_drive(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:kept])
    with pytest.raises(InputError, match=f"{name}: is truncated"):
        read_frames(tmp_path)


@pytest.mark.parametrize("offset", [103, 246])
def test_a_damaged_count_of_records_is_refused_at_once(tmp_path, offset):
    write_las(tmp_path / "0.laz", WORLD + UTM, 3e5 + SWEEP)
    data = bytearray((tmp_path / "0.laz").read_bytes())
    data[offset] = 0xFF
    (tmp_path / "0.laz").write_bytes(data)
    with pytest.raises(InputError, match="counts more than it holds"):
        read_frames(tmp_path)
