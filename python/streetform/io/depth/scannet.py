"""Reads what ScanNet's SensReader exports, and folders that are laid out like it."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.depth.camera import Camera, given_camera, is_centred, read_intrinsics
from streetform.io.depth.files import DepthFiles, depth_source
from streetform.io.depth.pairing import (
    by_number,
    first_of,
    numbered_depths,
    numbered_labels,
    poses_by_row,
)
from streetform.io.images import image_shape
from streetform.io.options import ReadOptions
from streetform.io.poses.conventions import Convention
from streetform.io.poses.files import read_extrinsics, read_pose
from streetform.io.source import IMAGE_SUFFIXES, FrameSource, list_folder

_COLOR_SHAPES = ((968, 1296), (480, 640))  # ScanNet's two colour cameras


def read(folder: Path, options: ReadOptions) -> FrameSource:
    entries = list_folder(folder)
    depths = numbered_depths(entries["depth"])
    colors = by_number(first_of(entries, "color", "rgb"), IMAGE_SUFFIXES)
    labels = {} if options.labels else numbered_labels(entries, depths)
    pose_path = options.poses or first_of(entries, "pose", "poses", "poses.txt")
    if pose_path is None:
        raise InputError(f"{folder}: has no folder pose/; name the poses with --poses")
    if pose_path.is_dir():
        convention = Convention(opengl=False).named(options.pose_convention)
        poses = convention.poses(_poses_by_file(pose_path, depths))
    else:
        poses, convention = poses_by_row(pose_path, options.pose_convention, depths)

    inner = first_of(entries, "intrinsic", "intrinsics")
    calibration = entries | (list_folder(inner) if inner else {})
    own = {} if options.intrinsics else by_number(inner, (".txt",))
    common = given_camera(options)
    if common is None and depths.keys() - own.keys():
        common = _depth_camera(folder, calibration)
    color_camera = None if own else _color_camera(calibration, next(iter(colors.values()), None))
    frames = [
        DepthFiles(
            depth,
            common if common and number not in own else Camera(read_intrinsics(own[number])),
            pose,
            colors.get(number),
            labels.get(number),
            color_camera=color_camera,
        )
        for (number, depth), pose in zip(depths.items(), poses, strict=True)
    ]
    return depth_source(frames, options, convention)


def _poses_by_file(folder: Path, depths: Mapping[int, Path]) -> NDArray[np.float64]:
    files = by_number(folder, (".txt",))
    if lacking := depths.keys() - files.keys():
        raise InputError(
            f"{folder}: has {len(files):,} poses for {len(depths):,} depth images, and none for "
            f"{depths[min(lacking)]}"
        )
    return np.stack([read_pose(files[number]) for number in depths])


def _depth_camera(folder: Path, calibration: Mapping[str, Path]) -> Camera:
    names = ("intrinsic_depth.txt", "intrinsics_depth.txt", "intrinsic.txt", "intrinsics.txt")
    if (path := first_of(calibration, *names)) is None:
        raise InputError(
            f"{folder}: has no intrinsic/intrinsic_depth.txt; export it with SensReader's "
            "--export_intrinsics, or give the depth camera's matrix with --intrinsics"
        )
    return Camera(read_intrinsics(path), centred=True)


def _color_camera(
    calibration: Mapping[str, Path], image: Path | None
) -> tuple[Camera, NDArray[np.float64]] | None:
    """None if the size that its matrix is for is unknown: the images then show the depth's view."""
    if (path := first_of(calibration, "intrinsic_color.txt", "intrinsics_color.txt")) is None:
        return None
    matrix = read_intrinsics(path)
    # The export does not record that size, and colours and labels are often shrunk.
    shapes = [*([image_shape(image)] if image else []), *_COLOR_SHAPES]
    if (shape := next((shape for shape in shapes if is_centred(matrix, shape)), None)) is None:
        return None
    return Camera(matrix, shape), read_extrinsics(calibration.get("extrinsic_depth.txt"))
