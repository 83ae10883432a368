"""Reads one sequence in the layout of KITTI odometry and SemanticKITTI."""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.classes import load_classes
from streetform.errors import InputError
from streetform.frames import LidarScan
from streetform.io.source import FrameSource, list_folder
from streetform.io.tables import read_entry, read_table
from streetform.validation import as_pose

_POINT = np.dtype([("xyz", "<f4", 3), ("intensity", "<f4")])
_LABEL = np.dtype([("id", "<u2"), ("instance", "<u2")])


def read_kitti(folder: Path) -> FrameSource:
    """Scans in the frame of the first LiDAR pose, whose z is up."""
    entries = list_folder(folder)
    scans = _numbered_scans(entries["velodyne"])
    if "calib.txt" not in entries:
        raise InputError(f"{folder}: calib.txt, with the LiDAR's transform Tr, is missing")
    camera_from_lidar = _read_calibration(entries["calib.txt"])
    lidar_from_camera = np.linalg.inv(camera_from_lidar)

    pose_file = entries.get("poses.txt") or _odometry_pose_file(folder)
    poses = read_table(pose_file, columns=12).reshape(-1, 3, 4)
    last_index, last_scan = scans[-1]
    if last_index >= len(poses):
        raise InputError(
            f"{pose_file}: has {len(poses)} poses, but the {len(scans)} scans run up to "
            f"{last_scan.name}, which needs {last_index + 1}"
        )

    label_files = list_folder(entries["labels"]) if "labels" in entries else None
    loaders = []
    for index, scan in scans:
        labels = None
        if label_files is not None:
            name = f"{scan.stem}.label"
            labels = label_files.get(name, entries["labels"] / name)
        _check_sizes(scan, labels)
        pose = as_pose(poses[index], f"{pose_file}: the pose of {scan.name}")
        with np.errstate(invalid="ignore"):
            world_from_lidar = lidar_from_camera @ pose @ camera_from_lidar
        loaders.append(partial(_read_scan, scan, labels, world_from_lidar))
    classes = load_classes("free-solid" if label_files is None else "semantickitti")
    return FrameSource(loaders, classes)


def _numbered_scans(folder: Path) -> list[tuple[int, Path]]:
    scans = [path for name, path in list_folder(folder).items() if name.endswith(".bin")]
    if not scans:
        raise InputError(f"{folder}: holds no .bin scans")
    for scan in scans:
        if not scan.stem.isdecimal():
            raise InputError(f"{scan}: a scan's name must be its row in the poses, as 000012.bin")
    return sorted((int(scan.stem), scan) for scan in scans)


def _read_calibration(path: Path) -> NDArray[np.float64]:
    camera_from_lidar = as_pose(read_entry(path, "Tr", count=12).reshape(3, 4), f"{path}: Tr")
    if not np.isfinite(camera_from_lidar).all():
        raise InputError(f"{path}: Tr contains NaN or infinity")
    return camera_from_lidar


def _odometry_pose_file(folder: Path) -> Path:
    sequence = folder.resolve()
    path = sequence.parent.parent / "poses" / f"{sequence.name}.txt"
    if not path.exists():
        raise InputError(f"{folder}: has no poses.txt, and there is no {path} either")
    return path


def _check_sizes(scan: Path, labels: Path | None) -> None:
    points = _count_records(scan, _POINT)
    if labels is not None and (count := _count_records(labels, _LABEL)) != points:
        raise InputError(f"{labels}: has {count} labels, but {scan.name} has {points} points")


def _count_records(path: Path, record: np.dtype[np.void]) -> int:
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from error
    if size == 0 or size % record.itemsize:
        raise InputError(
            f"{path}: is truncated: it has {size} bytes, and each point takes {record.itemsize}"
        )
    return size // record.itemsize


def _read_scan(scan: Path, labels: Path | None, pose: NDArray[np.float64]) -> LidarScan:
    try:
        points = np.fromfile(scan, _POINT)["xyz"]
        ids = None if labels is None else np.fromfile(labels, _LABEL)["id"]
    except OSError as error:
        raise InputError(f"{error.filename or scan}: cannot be read ({error.strerror})") from error
    return LidarScan(points, pose, labels=ids, name=str(scan))
