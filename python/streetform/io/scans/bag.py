"""Reads the PointCloud2 messages of a ROS 1 or ROS 2 bag as scans."""

from functools import partial
from pathlib import Path

import numpy as np

from streetform.classes import load_classes
from streetform.errors import InputError
from streetform.io.options import ReadOptions
from streetform.io.scans.bag_files import bag_paths, opened, read_cloud
from streetform.io.scans.bag_index import index_bag
from streetform.io.scans.bag_poses import BagPoses, bag_poses
from streetform.io.scans.cloud import reading
from streetform.io.scans.pairing import pair, pair_by_time
from streetform.io.scans.placing import placed_scans
from streetform.io.scans.points_frame import settle
from streetform.io.scans.pose_files import read_extrinsics, read_poses
from streetform.io.source import FrameSource, list_folder


def read_bag(path: Path, options: ReadOptions) -> FrameSource:
    if options.poses and options.pose_topic:
        raise InputError(f"{path}: give --poses or --pose-topic, not both")
    if options.pose_convention and not options.poses:
        raise InputError(f"{path}: --pose-convention applies only to --poses; ROS fixes its own")
    mount = read_extrinsics(options.extrinsics)
    from_file = read_poses(options.poses, options.pose_convention) if options.poses else None
    paths = bag_paths(path, {} if path.is_file() else list_folder(path))
    with opened(paths) as reader:
        index = index_bag(reader, options)
    times = np.array([stamp for stamp, *_ in index.clouds])
    if from_file:
        found, convention = BagPoses(from_file[0], mount, None), from_file[1]
        pairing = pair(found.trajectory, len(times), None, times, options.max_gap)
    else:
        with reading(path):
            found, convention = bag_poses(index, options, mount), None
            pairing = pair_by_time(found.trajectory, times, options.max_gap)
    clouds = [
        (
            partial(read_cloud, paths, index.topic, logged, repeat, options.label_field),
            f"{path}: {index.topic} at {stamp:.3f} s",
        )
        for stamp, logged, repeat in index.clouds
    ]
    scans, samples, notes = settle(
        placed_scans(clouds, pairing, found.mount),
        found.trajectory if pairing.by_time else None,
        found.mount,
        options.model_copy(update={"points_frame": options.points_frame or found.points_frame}),
    )
    labelled = any(sample.cloud.labels is not None for sample in samples)
    return FrameSource(
        scans,
        None if labelled else load_classes("free-solid"),
        convention=convention,
        poses=np.array([scan.pose for scan in scans]),
        notes=(*pairing.notes, *notes),
    )
