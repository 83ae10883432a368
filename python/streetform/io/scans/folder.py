"""Reads a folder of LAS, LAZ, PLY, PCD or KITTI .bin scans with a pose file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.classes import ClassSet, load_classes
from streetform.errors import InputError
from streetform.io.options import ReadOptions
from streetform.io.poses.conventions import Convention
from streetform.io.poses.files import find_pose_file, read_extrinsics, read_poses
from streetform.io.poses.pairing import pair, rows_of
from streetform.io.poses.trajectory import Trajectory, as_seconds
from streetform.io.scans import kitti_bin, las, pcd, ply
from streetform.io.scans.cloud import Cloud
from streetform.io.scans.files import SUBFOLDERS, format_of, in_order, scan_files
from streetform.io.scans.placing import placed_scans
from streetform.io.scans.points_frame import settle
from streetform.io.scans.samples import Sample
from streetform.io.source import FrameSource, list_folder
from streetform.io.tables import read_table

_READERS = {
    ".ply": (ply.check_ply, ply.read_ply),
    ".pcd": (pcd.check_pcd, pcd.read_pcd),
    ".bin": (kitti_bin.check_bin, kitti_bin.read_bin),
}
_Clouds = list[tuple[Callable[[], Cloud], str]]
_Floats = NDArray[np.float64]


def read_scan_folder(path: Path, options: ReadOptions) -> FrameSource:
    folder = path.parent if path.is_file() else path
    entries = list_folder(folder)
    files, numbers, times = in_order(scan_files(path, entries))
    if listed := entries.get("times.txt") or entries.get("timestamps.txt"):
        stamps = as_seconds(read_table(listed, 1).ravel())
        if not np.isfinite(stamps).all():
            raise InputError(f"{listed}: contains NaN or infinity")
        times = stamps[rows_of(str(listed), "times", len(stamps), len(files), numbers)]
    is_las = format_of(files[0]) == "las"
    crs, up = las.las_crs(files) if is_las else (None, None)
    if is_las:
        clouds, own_times = _las_clouds(files, options)
    else:
        clouds, own_times = _clouds(files, entries, options), None
    trajectory, convention, notes = _poses(folder, files, options)
    if len(clouds) > len(files):
        if trajectory.times is None:
            raise InputError(
                f"{path}: its gps_time covers a drive, so {trajectory.name} needs time stamps"
            )
        numbers, times = None, None
    times = own_times if times is None else times

    pairing = pair(trajectory, len(clouds), numbers, times, options.max_gap)
    mount = read_extrinsics(options.extrinsics)
    scans, samples, changes = settle(
        placed_scans(clouds, pairing, mount),
        trajectory if pairing.by_time else None,
        mount,
        options,
        usually_in_world=is_las,
    )
    notes += changes
    classes = _classes(samples, is_las and not options.label_field)
    poses = np.array([scan.pose for scan in scans])
    return FrameSource(scans, classes, up, crs, convention, poses, (*pairing.notes, *notes))


def _clouds(files: Sequence[Path], entries: Mapping[str, Path], options: ReadOptions) -> _Clouds:
    check, read = _READERS[files[0].suffix.lower()]
    labels = None if options.label_field else entries.get("labels")
    clouds: _Clouds = []
    for file in files:
        count, load = check(file), partial(read, file, options.label_field)
        if labels and labels.is_dir():
            kitti_bin.check_labels(labels / f"{file.stem}.label", file, count)
            load = partial(_labelled, load, labels / f"{file.stem}.label")
        clouds.append((load, str(file)))
    return clouds


def _labelled(read: Callable[[], Cloud], labels: Path) -> Cloud:
    return replace(read(), labels=kitti_bin.read_labels(labels))


def _las_clouds(files: Sequence[Path], options: ReadOptions) -> tuple[_Clouds, _Floats | None]:
    scans = [scan for file in files for scan in las.las_scans(file)]
    standard = options.classes in (None, load_classes("asprs")) or bool(options.label_field)
    clouds: _Clouds = [
        (
            partial(las.LasScan.read, scan, options.label_field, drop_noise=standard),
            str(scan.path) if scan.tick is None else f"{scan.path} at {scan.time:.2f} s",
        )
        for scan in scans
    ]
    times = np.array([scan.time for scan in scans], np.float64)
    return clouds, None if np.isnan(times).all() else times


def _poses(
    folder: Path, files: Sequence[Path], options: ReadOptions
) -> tuple[Trajectory, Convention | None, list[str]]:
    is_pcd, parent = format_of(files[0]) == "pcd", folder.resolve().parent
    if options.poses is None and folder.name == "velodyne" and (parent / "calib.txt").exists():
        raise InputError(f"{folder}: is part of a KITTI sequence; give {parent}")
    moved = is_pcd and not all(
        np.allclose(pcd.read_viewpoint(file), np.eye(4)) for file in (files[0], files[-1])
    )
    above = [parent] if folder.resolve().name.lower() in SUBFOLDERS else []
    if file := options.poses or find_pose_file(folder, files[0].parent, *above):
        notes = [f"the scans' VIEWPOINT was ignored in favour of {file.name}"] if moved else []
        return *read_poses(file, options.pose_convention), notes
    if not moved:
        raise InputError(
            f"{folder}: has {len(files)} scans but no poses.txt; give a pose file by --poses"
        )
    convention = Convention().named(options.pose_convention)
    poses = convention.poses(np.array([pcd.read_viewpoint(file) for file in files]))
    return Trajectory(poses, None, f"the VIEWPOINT of {folder}"), convention, []


def _classes(samples: Sequence[Sample], is_asprs: bool) -> ClassSet | None:
    labels = [sample.cloud.labels for sample in samples if sample.cloud.labels is not None]
    if is_asprs:  # 0 and 1 mean unclassified.
        return load_classes("asprs" if any(ids.max() > 1 for ids in labels) else "free-solid")
    return None if labels else load_classes("free-solid")
