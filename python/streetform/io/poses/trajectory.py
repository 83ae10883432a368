"""Reads pose files in the formats of KITTI and TUM, and interpolates between their poses."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streetform.errors import InputError
from streetform.io.poses.conventions import Convention
from streetform.io.tables import read_table, read_titles
from streetform.validation import as_pose

SAME_TIME = 2e-6  # seconds; stamps are often printed to the microsecond
_UNIT_TOLERANCE = 0.01
_COLUMNS = (
    r"t|ts|.*(time|stamp).*",
    *(rf"(t|p.*)?[_.]?{axis}" for axis in "xyz"),
    *(rf"(q|r|.*orientation).*{axis}" for axis in "xyzw"),
)

_Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Poses in the order of their file. One that is not finite marks lost tracking."""

    poses: _Floats
    """(N, 4, 4), `world_from_sensor`."""
    times: _Floats | None = None
    """(N,), in seconds."""
    name: str = "the trajectory"

    def __len__(self) -> int:
        return len(self.poses)

    def at(self, times: ArrayLike, max_gap: float) -> _Floats:
        """(M, 4, 4). NaN outside the stamps, and between two that are over `max_gap` apart."""
        from scipy.spatial.transform import Rotation

        wanted = np.asarray(times, np.float64).ravel()
        result = np.full((len(wanted), 4, 4), np.nan)
        stamps, poses = self.tracked
        if not len(stamps):
            return result
        after = np.searchsorted(stamps, wanted - SAME_TIME).clip(max=len(stamps) - 1)
        before = (after - 1).clip(min=0)
        exact = np.abs(stamps[after] - wanted) <= SAME_TIME
        result[exact] = poses[after[exact]]
        gaps = stamps[after] - stamps[before]
        between = (stamps[before] < wanted) & (wanted < stamps[after])
        between &= ~exact & (gaps <= max_gap + SAME_TIME)
        if between.any():
            before, after = before[between], after[between]
            share = ((wanted[between] - stamps[before]) / gaps[between])[:, None]
            start, end = poses[before], poses[after]
            turn = Rotation.from_matrix(start[:, :3, :3].transpose(0, 2, 1) @ end[:, :3, :3])
            part = Rotation.from_rotvec(share * turn.as_rotvec()).as_matrix()
            start[:, :3, :3] = start[:, :3, :3] @ part
            start[:, :3, 3] += share * (end[:, :3, 3] - start[:, :3, 3])
            result[between] = start
        return result

    @cached_property
    def tracked(self) -> tuple[_Floats, _Floats]:
        """The rising stamps of the finite poses, and those poses; the first of a repeated stamp."""
        if self.times is None:
            raise InputError(f"{self.name}: has no time stamps; give rows of t x y z qx qy qz qw")
        finite = np.flatnonzero(np.isfinite(self.poses).all(axis=(1, 2)))
        stamps, first, group = np.unique(self.times[finite], return_index=True, return_inverse=True)
        moved = (self.poses[finite] != self.poses[finite[first[group]]]).any(axis=(1, 2))
        if 2 * moved.sum() > len(finite):
            raise InputError(
                f"{self.name}: {len(finite)} poses share {len(stamps)} time stamps; "
                "write the stamps with more digits"
            )
        return stamps, self.poses[finite[first]]


def read_trajectory(path: Path, convention: Convention) -> Trajectory:
    """Rows of 12 or 16 numbers (KITTI), of t x y z qx qy qz qw (TUM), or 4x4 matrices."""
    table = read_table(path, 12, 16, 8, 4)
    if table.shape[1] == 4:
        if len(table) % 4 or (np.abs(table[3::4] - (0, 0, 0, 1)) > 1e-6).all(axis=0).any():
            raise InputError(
                f"{path}: has rows of 4 numbers that are not 4x4 matrices, one below the other; "
                "a pose on one row has 12, 16 or 8"
            )
        table = table.reshape(-1, 16)
    if table.shape[1] != 8:
        poses = rigid_poses(table.reshape(len(table), -1, 4), str(path))
        return Trajectory(convention.poses(poses), None, str(path))
    order = _column_order(read_titles(path))
    if convention.scalar_first:
        order[4:] = np.roll(sorted(order[4:]), -1).tolist()
    table = table[:, order]
    if not (finite := np.isfinite(table[:, 0])).all():
        raise InputError(f"{path}: pose {finite.argmin() + 1} has no finite time stamp")
    poses = poses_from_quaternions(table[:, 1:4], table[:, 4:], str(path))
    return Trajectory(convention.poses(poses), as_seconds(table[:, 0]), str(path))


def _column_order(titles: list[str]) -> list[int]:
    """Where t, x, y, z, qx, qy, qz and qw are: as the titles say, if they name each once."""
    order = [
        index
        for name in _COLUMNS
        for index, title in enumerate(titles)
        if re.fullmatch(name, title, re.IGNORECASE)
    ]
    return order if len(titles) == 8 and sorted(order) == list(range(8)) else list(range(8))


def as_seconds(stamps: ArrayLike) -> _Floats:
    """Stamps since 1970 in seconds or in milli-, micro- or nanoseconds, told apart by size."""
    values = np.asarray(stamps, np.float64)
    size = np.median(values) if values.size else 0
    return values / (1e9 if size > 1e17 else 1e6 if size > 1e14 else 1e3 if size > 1e11 else 1)


def poses_from_quaternions(positions: _Floats, xyzw: _Floats, name: str) -> _Floats:
    """(N, 4, 4). A quaternion that is zero or not finite gives NaN."""
    from scipy.spatial.transform import Rotation

    with np.errstate(over="ignore"):
        lengths = np.linalg.norm(xyzw, axis=1)
    known = np.isfinite(xyzw).all(axis=1) & (lengths > 0)
    if (wrong := known & (np.abs(lengths - 1) > _UNIT_TOLERANCE)).any():
        raise InputError(
            f"{name}: the quaternion of pose {wrong.argmax() + 1} has length "
            f"{lengths[wrong.argmax()]:.4g}, not 1; the order is t x y z qx qy qz qw"
        )
    poses = np.tile(np.eye(4), (len(xyzw), 1, 1))
    poses[:, :3, 3] = positions
    if known.any():
        poses[known, :3, :3] = Rotation.from_quat(xyzw[known]).as_matrix()
    poses[~known] = np.nan
    return poses


def rigid_poses(written: _Floats, name: str) -> _Floats:
    """(N, 4, 4) from matrices of three or four rows, which must be rigid or not finite."""
    poses = np.tile(np.eye(4), (len(written), 1, 1))
    poses[:, : written.shape[1]] = written
    finite = np.flatnonzero(np.isfinite(poses).all(axis=(1, 2)))
    rotations = poses[finite, :3, :3]
    # `as_pose` judges the worst pose by each of its measures.
    with np.errstate(over="ignore", invalid="ignore"):
        for faults in (
            np.abs(poses[finite, 3] - (0, 0, 0, 1)).max(axis=1),
            np.abs(rotations @ rotations.transpose(0, 2, 1) - np.eye(3)).max(axis=(1, 2)),
            -np.linalg.det(rotations),
        ):
            if len(finite):
                row = finite[faults.argmax()]
                as_pose(poses[row], f"{name}: pose {row + 1}")
    return poses
