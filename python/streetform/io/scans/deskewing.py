"""Undoes a LiDAR's motion during one scan."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streetform.errors import InputError
from streetform.io.poses.trajectory import Trajectory, rigid_poses
from streetform.validation import as_numbers, as_pose

_STEPS = 1024  # in 0.1 s at 30 m/s, a point is at most 1.5 mm from its step


def deskew(
    points: ArrayLike,
    times: ArrayLike,
    poses: ArrayLike,
    pose_times: ArrayLike,
    time: float,
    *,
    extrinsics: ArrayLike | None = None,
    max_gap: float = np.inf,
) -> NDArray[np.float32]:
    """Points (N, 3), each measured at its own of `times`, in the sensor's frame at `time`.

    `poses` (M, 4, 4) are interpolated between their `pose_times`. They are the sensor's, or those
    of a frame in which it has the pose `extrinsics`. A point is NaN if it was missing, or if its
    time is outside the poses or between two that are more than `max_gap` apart.
    """
    xyz, moments = as_numbers(points, "points"), as_numbers(times, "times").astype(np.float64)
    path, stamps = as_numbers(poses, "poses"), as_numbers(pose_times, "pose_times")
    if xyz.ndim != 2 or xyz.shape[1] < 3 or moments.shape != xyz.shape[:1]:
        raise InputError(
            f"points and times must be (N, 3) and (N,), not {xyz.shape}, {moments.shape}"
        )
    if stamps.ndim != 1 or path.shape not in ((len(stamps), 4, 4), (len(stamps), 3, 4)):
        raise InputError(
            f"poses and pose_times must be (M, 4, 4) and (M,), not {path.shape}, {stamps.shape}"
        )
    trajectory = Trajectory(rigid_poses(path, "poses"), stamps.astype(np.float64), "poses")
    mount = np.eye(4) if extrinsics is None else as_pose(extrinsics, "extrinsics")
    reference = trajectory.at([time], max_gap)[0] @ mount
    if not np.isfinite(reference).all():
        raise InputError(f"there is no pose at the time {time}")

    xyz = xyz[:, :3].astype(np.float32)
    known = np.isfinite(moments) & xyz.any(axis=1)
    if not known.any():
        return np.full_like(xyz, np.nan)
    first, last = moments[known].min(), moments[known].max()
    steps = trajectory.at(np.linspace(first, last, _STEPS), max_gap)
    moves = (np.linalg.inv(reference) @ steps @ mount)[:, :3].astype(np.float32)
    shares = np.where(known, moments - first, 0) / (last - first or 1)
    move = moves.take(np.rint(shares * (_STEPS - 1)).astype(np.intp), axis=0)
    moved: NDArray[np.float32] = np.einsum("nij,nj->ni", move[:, :, :3], xyz) + move[:, :, 3]
    moved[~known] = np.nan
    return moved
