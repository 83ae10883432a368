"""Reads the scans of one sequence in the layout of KITTI odometry and SemanticKITTI."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from streetform.classes import load_classes
from streetform.errors import InputError
from streetform.frames import LidarScan
from streetform.io.kitti.sequence import KittiSequence
from streetform.io.options import ReadOptions
from streetform.io.scans.kitti_bin import check_bin, check_labels, read_labels, read_rows
from streetform.io.source import IMAGE_SUFFIXES, FrameSource, list_folder

if TYPE_CHECKING:
    from streetform.perception.classifier import Classifier


def read_scans(folder: Path, options: ReadOptions) -> FrameSource:
    sequence = KittiSequence(folder, options)
    labels = sequence.entries.get("labels")
    loaders, poses = _scans(sequence, labels)
    classes = load_classes("semantickitti" if labels else "free-solid")
    return sequence.source(list(loaders.values()), classes, poses)


def read_classified_scans(
    folder: Path, options: ReadOptions, classifier: Classifier
) -> FrameSource:
    """The scans are labelled from image_2, and no label file is read."""
    from streetform.perception.classified import classified_scan

    sequence = KittiSequence(folder, options)
    loaders, poses = _scans(sequence, label_folder=None)
    images = sequence.files("image_2", IMAGE_SUFFIXES, "image")
    if missing := loaders.keys() - images.keys():
        raise InputError(f"{folder}: scan {min(missing)} has no image in image_2 to classify")
    intrinsics, place = sequence.camera(2)
    projection = intrinsics @ (np.linalg.inv(place) @ sequence.camera_from_lidar)[:3]
    painters = [
        partial(classified_scan, load, classifier, images[index], projection)
        for index, load in loaders.items()
    ]
    return sequence.source(painters, classifier.classes, poses)


def _scans(
    sequence: KittiSequence, label_folder: Path | None
) -> tuple[dict[int, Callable[[], LidarScan]], list[NDArray[np.float64]]]:
    """The loaders by the scans' numbers, and the poses."""
    if "velodyne" not in sequence.entries:
        raise InputError(f"{sequence.folder}: has stereo pairs but no scans; add --stereo")
    label_files = list_folder(label_folder) if label_folder else {}
    loaders: dict[int, Callable[[], LidarScan]] = {}
    poses = []
    for index, scan in sequence.files("velodyne", (".bin",), "scan").items():
        name = f"{scan.stem}.label"
        labels = label_files.get(name, label_folder / name) if label_folder else None
        points = check_bin(scan)
        if labels is not None:
            check_labels(labels, scan, points)
        poses.append(pose := sequence.pose(scan, sequence.camera_from_lidar))
        loaders[index] = partial(_read_scan, scan, labels, pose, sequence.time(index))
    return loaders, poses


def _read_scan(
    scan: Path, labels: Path | None, pose: NDArray[np.float64], time: float | None
) -> LidarScan:
    ids = None if labels is None else read_labels(labels)
    return LidarScan(read_rows(scan), pose, labels=ids, time=time, name=str(scan))
