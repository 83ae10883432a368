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
from streetform.io.kitti.sequence import KittiSequence
from streetform.io.kitti.stereo import read_kitti_stereo
from streetform.io.options import ReadOptions
from streetform.io.scans.kitti_bin import check_bin, check_labels, read_labels, read_rows
from streetform.io.source import IMAGE_SUFFIXES, FrameSource, list_folder

if TYPE_CHECKING:
    from streetform.perception.classifier import Classifier


def read_kitti(
    folder: Path, options: ReadOptions, classifier: Classifier | None = None
) -> FrameSource:
    """With a classifier, the frames are labelled from image_2, and no label file is read."""
    if options.stereo:
        source = read_kitti_stereo(folder, options)
        if classifier is None:
            return source
        from streetform.perception.classified import classified_source

        return classified_source(source, classifier)
    sequence = KittiSequence(folder, options)
    if "velodyne" not in sequence.entries:
        raise InputError(f"{folder}: has stereo pairs but no scans; add --stereo")
    labelled = "labels" in sequence.entries and classifier is None
    label_files = list_folder(sequence.entries["labels"]) if labelled else {}
    loaders, poses = {}, []
    for index, scan in sequence.files("velodyne", (".bin",), "scan").items():
        name = f"{scan.stem}.label"
        labels = label_files.get(name, sequence.entries["labels"] / name) if labelled else None
        points = check_bin(scan)
        if labels is not None:
            check_labels(labels, scan, points)
        poses.append(pose := sequence.pose(scan, sequence.camera_from_lidar))
        loaders[index] = partial(_read_scan, scan, labels, pose, sequence.time(index))
    if classifier is None:
        classes = load_classes("semantickitti" if labelled else "free-solid")
        return sequence.source(list(loaders.values()), classes, poses)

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
    return sequence.source(painters, classifier.classes, poses)


def _read_scan(
    scan: Path, labels: Path | None, pose: NDArray[np.float64], time: float | None
) -> LidarScan:
    ids = None if labels is None else read_labels(labels)
    return LidarScan(read_rows(scan), pose, labels=ids, time=time, name=str(scan))
