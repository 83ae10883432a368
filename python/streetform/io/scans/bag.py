"""Reads the PointCloud2 messages of a ROS 1 or ROS 2 bag as scans."""

from functools import partial
from pathlib import Path

import numpy as np

from streetform.classes import load_classes
from streetform.errors import InputError
from streetform.io.options import ReadOptions
from streetform.io.poses.files import find_pose_file, read_extrinsics, read_poses
from streetform.io.poses.pairing import pair, pair_by_time
from streetform.io.scans.bag_files import bag_paths, opened, read_cloud
from streetform.io.scans.bag_index import index_bag
from streetform.io.scans.bag_poses import BagPoses, bag_poses, with_fitting_mount
from streetform.io.scans.cloud import reading
from streetform.io.scans.placing import placed_scans
from streetform.io.scans.points_frame import settle
from streetform.io.scans.samples import sample_scans
from streetform.io.source import FrameSource, list_folder


def read_bag(path: Path, options: ReadOptions) -> FrameSource:
    if options.poses and options.pose_topic:
        raise InputError(f"{path}: give --poses or --pose-topic, not both")
    mount = read_extrinsics(options.extrinsics)
    paths = bag_paths(path, {} if path.is_file() else list_folder(path))
    with opened(paths) as reader:
        index = index_bag(reader, options)
    times = np.array([stamp for stamp, *_ in index.clouds])
    with reading(path):
        found = None if options.poses else bag_poses(index, options, mount)
    if found is None:
        file = options.poses or find_pose_file(*filter(Path.is_dir, (path, paths[0].parent)))
        if file is None:
            raise InputError(
                f"{path}: has no Odometry or PoseStamped, and no /tf that moves a sensor at "
                f"{index.frame!r}; give a KITTI or TUM file by --poses"
            )
        trajectory, convention = read_poses(file, options.pose_convention)
        found = BagPoses(
            trajectory, mount, None, () if options.poses else (f"the poses are from {file}",)
        )
        pairing = pair(trajectory, len(times), None, times, options.max_gap)
    elif options.pose_convention:
        raise InputError(f"{path}: --pose-convention applies only to --poses; ROS fixes its own")
    else:
        with reading(path):
            pairing, convention = pair_by_time(found.trajectory, times, options.max_gap), None
    clouds = [
        (
            partial(read_cloud, paths, index.topic, logged, repeat, options.label_field),
            f"{path}: {index.topic} at {stamp:.3f} s",
        )
        for stamp, logged, repeat in index.clouds
    ]
    if found.carrier is not None:
        found = with_fitting_mount(found, sample_scans(placed_scans(clouds, pairing, mount)))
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
        notes=(*found.notes, *pairing.notes, *notes),
    )
