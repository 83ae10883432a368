"""Finds and reads files of poses and extrinsics."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.poses.conventions import Convention
from streetform.io.poses.trajectory import Trajectory, poses_from_quaternions, read_trajectory
from streetform.io.source import list_folder
from streetform.io.tables import has_entry, read_entry, read_matrix, read_table
from streetform.validation import as_pose

_NAME = re.compile(r"(.*[_-])?(poses?|traj|trajectory|groundtruth)(_kitti|_tum)?\.(txt|csv|tum)")


def find_pose_file(*folders: Path) -> Path | None:
    """In the first folder that has one, or in the results/latest that KISS-ICP leaves in it."""
    for folder in folders:
        for place in filter(Path.is_dir, (folder, folder / "results" / "latest")):
            found = {
                name: path for name, path in list_folder(place).items() if _NAME.fullmatch(name)
            }
            # KISS-ICP writes the same poses in both formats.
            twins = {name.replace("_tum.", "_kitti.") for name in found if "_tum." in name}
            paths = [path for name, path in found.items() if name not in twins]
            if len(paths) > 1:
                names = ", ".join(path.name for path in paths)
                raise InputError(f"{place}: has several pose files ({names}); pick one by --poses")
            if paths:
                return paths[0]
    return None


def read_poses(
    path: Path, names: str | None, *, opengl: bool | None = None, lidar_frame: bool | None = None
) -> tuple[Trajectory, Convention]:
    """With the convention that `names` give, which has a quaternion order only for TUM's rows."""
    usual = Convention(opengl=opengl, scalar_first=False, lidar_frame=lidar_frame)
    trajectory = read_trajectory(path, usual.named(names))
    if trajectory.times is None:
        usual = replace(usual, scalar_first=None)
    return trajectory, usual.named(names)


def read_pose(path: Path) -> NDArray[np.float64]:
    return as_pose(read_matrix(path, (4, 4), (3, 4)), f"{path}: the pose")


def read_extrinsics(path: Path | None) -> NDArray[np.float64]:
    """A 4x4 or 3x4 matrix, x y z qx qy qz qw, or a calib.txt's Tr. Without a file, the identity."""
    if path is None:
        return np.eye(4)
    table = read_entry(path, "Tr", 12) if has_entry(path, "Tr") else read_table(path, 4, 7, 12, 16)
    if table.size == 7:
        matrix = poses_from_quaternions(table[:, :3], table[:, 3:], str(path))[0]
    elif table.size in (12, 16):
        matrix = table.reshape(-1, 4)
    else:
        raise InputError(f"{path}: has {table.size} numbers, but one pose has 7, 12 or 16")
    with np.errstate(over="ignore", invalid="ignore"):
        pose = as_pose(matrix, f"{path}: the sensor's pose")
    if not np.isfinite(pose).all():
        raise InputError(f"{path}: the sensor's pose contains NaN or infinity")
    return pose
