"""Reads the scans of one sequence in the layout of KITTI odometry and SemanticKITTI."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from streetform.classes import load_classes
from streetform.errors import InputError
from streetform.frames import LidarScan
from streetform.io.kitti_sequence import KittiSequence
from streetform.io.kitti_stereo import read_kitti_stereo
from streetform.io.options import ReadOptions
from streetform.io.source import IMAGE_SUFFIXES, FrameSource, list_folder

if TYPE_CHECKING:
    from streetform.perception.classifier import Classifier

_POINT = np.dtype([("xyz", "<f4", 3), ("intensity", "<f4")])
_LABEL = np.dtype([("id", "<u2"), ("instance", "<u2")])


def read_kitti(
    folder: Path, options: ReadOptions, classifier: Classifier | None = None
) -> FrameSource:
    """With a classifier, the scans are labelled from image_2, and no label file is read."""
    if options.stereo:
        return read_kitti_stereo(folder)
    sequence = KittiSequence(folder)
    if "velodyne" not in sequence.entries:
        raise InputError(f"{folder}: has stereo pairs but no scans; add --stereo")
    labelled = "labels" in sequence.entries and classifier is None
    label_files = list_folder(sequence.entries["labels"]) if labelled else {}
    loaders = {}
    for index, scan in sequence.files("velodyne", (".bin",), "scan").items():
        name = f"{scan.stem}.label"
        labels = label_files.get(name, sequence.entries["labels"] / name) if labelled else None
        _check_sizes(scan, labels)
        pose = sequence.pose(scan, sequence.camera_from_lidar)
        loaders[index] = partial(_read_scan, scan, labels, pose, sequence.time(index))
    if classifier is None:
        classes = load_classes("semantickitti" if labelled else "free-solid")
        return FrameSource(list(loaders.values()), classes, "z")

    from streetform.perception.classified import classified_scan

    images = sequence.files("image_2", IMAGE_SUFFIXES, "image")
    if missing := loaders.keys() - images.keys():
        raise InputError(f"{folder}: scan {min(missing)} has no image in image_2 to classify")
    intrinsics, place = sequence.camera(2)
    projection = intrinsics @ (np.linalg.inv(place) @ sequence.camera_from_lidar)[:3]
    painters = [
        partial(classified_scan, load, classifier, images[index], projection)
        for index, load in loaders.items()
    ]
    return FrameSource(painters, classifier.classes, "z")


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


def _read_scan(
    scan: Path, labels: Path | None, pose: NDArray[np.float64], time: float | None
) -> LidarScan:
    try:
        points = np.fromfile(scan, _POINT)["xyz"]
        ids = None if labels is None else np.fromfile(labels, _LABEL)["id"]
    except OSError as error:
        raise InputError(f"{error.filename or scan}: cannot be read ({error.strerror})") from error
    return LidarScan(points, pose, labels=ids, time=time, name=str(scan))
