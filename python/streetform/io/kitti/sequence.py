"""The poses, times and calibration of a sequence in the layout of KITTI odometry."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.frames import Frame
from streetform.io.options import ReadOptions
from streetform.io.poses.conventions import split_names
from streetform.io.poses.files import find_pose_file, read_extrinsics, read_poses
from streetform.io.poses.pairing import pair
from streetform.io.poses.trajectory import as_seconds
from streetform.io.source import FrameSource, list_folder
from streetform.io.tables import has_entry, read_entry, read_table
from streetform.validation import as_intrinsics

_UPRIGHT = np.cos(np.radians(20))


class KittiSequence:
    """With camera poses, the world is the first LiDAR pose, or the camera's if there is no LiDAR.

    With the LiDAR's own poses, or with extrinsics, it is the world of the poses.
    """

    def __init__(self, folder: Path, options: ReadOptions) -> None:
        self.folder, self.entries, self._max_gap = folder, list_folder(folder), options.max_gap
        self._calibration = self.entries.get("calib.txt", folder / "calib.txt")
        pose_file = options.poses or self.entries.get("poses.txt") or _other_pose_file(folder)
        self._trajectory, self._convention = read_poses(
            pose_file, options.pose_convention, lidar_frame=False
        )
        self._notes: tuple[str, ...] = ()
        self._own_world = bool(self._convention.lidar_frame or options.extrinsics)
        self._has_tr = "calib.txt" in self.entries and has_entry(self._calibration, "Tr")
        uncalibrated = "calib.txt" not in self.entries and "velodyne" in self.entries
        unstated = not self._own_world and "camera-frame" not in split_names(
            options.pose_convention
        )
        if uncalibrated and unstated and not _moves_as_a_camera(self._trajectory.poses):
            self._own_world, self._convention = True, replace(self._convention, lidar_frame=True)
            self._notes = ("there is no calib.txt, so the poses are taken to be the LiDAR's own",)
        if not self._has_tr and not self._own_world and "velodyne" in self.entries:
            raise InputError(
                f"{self._calibration}: is missing, or lacks the LiDAR's transform 'Tr:'; "
                "if the poses are the LiDAR's own, add --pose-convention lidar-frame"
            )
        self.camera_from_lidar = read_extrinsics(self._calibration if self._has_tr else None)
        lidar_from_camera = np.linalg.inv(self.camera_from_lidar)
        self._before, self._after = lidar_from_camera, np.eye(4)
        if self._own_world:
            self._before = np.eye(4)
            self._after = read_extrinsics(options.extrinsics) @ lidar_from_camera
        times = self.entries.get("times.txt")
        self._times = None if times is None else as_seconds(read_table(times, columns=1).ravel())
        self._poses: dict[int, NDArray[np.float64]] = {}

    def files(self, subfolder: str, suffixes: tuple[str, ...], what: str) -> dict[int, Path]:
        """A subfolder's files by their rows in the poses, in order."""
        folder = self.entries.get(subfolder, self.folder / subfolder)
        paths = [path for name, path in list_folder(folder).items() if name.endswith(suffixes)]
        if not paths:
            raise InputError(f"{folder}: holds no {suffixes[0]} {what}s")
        for path in paths:
            if not path.stem.isdecimal():
                raise InputError(
                    f"{path}: a {what}'s name must be its row in the poses, as 000012{suffixes[0]}"
                )
        files = dict(sorted((int(path.stem), path) for path in paths))
        if len(files) < len(paths):
            twin = next(path for path in paths if files[int(path.stem)] != path)
            raise InputError(f"{twin}: has the same number as {files[int(twin.stem)].name}")
        self._pair(files, what)
        return files

    def pose(self, path: Path, camera_from_sensor: NDArray[np.float64]) -> NDArray[np.float64]:
        """`world_from_sensor` for one of `files`, given its sensor's place beside camera 0."""
        with np.errstate(invalid="ignore", over="ignore"):
            return self._before @ self._poses[int(path.stem)] @ self._after @ camera_from_sensor

    def source(
        self,
        loaders: Sequence[Callable[[], Frame]],
        classes: ClassSet,
        poses: Sequence[NDArray[np.float64]],
    ) -> FrameSource:
        """Up is stated if the first pose is about level, as it is where the world starts there."""
        written = self._trajectory.poses
        first = written[np.isfinite(written).all(axis=(1, 2)).argmax()]
        with np.errstate(invalid="ignore", over="ignore"):
            start = self._before @ first @ self._after @ self.camera_from_lidar
        name, axis = ("z", 2) if self._has_tr or self._own_world else ("-y", 1)
        up = name if start[axis, axis] > _UPRIGHT else None
        return FrameSource(
            loaders, classes, up, None, self._convention, np.array(poses), self._notes
        )

    def time(self, index: int) -> float | None:
        if self._times is None or index >= len(self._times):
            return None
        return float(self._times[index])

    def camera(self, number: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """A rectified camera's intrinsics and its pose beside camera 0, from P = K [I | t]."""
        if self._own_world and not self._has_tr:
            raise InputError(f"{self._calibration}: needs a line 'Tr:' to place the cameras")
        projection = read_entry(self._calibration, f"P{number}", count=12).reshape(3, 4)
        intrinsics = as_intrinsics(projection[:, :3], f"{self._calibration}: P{number}")
        pose = np.eye(4)
        pose[:3, 3] = -np.linalg.solve(intrinsics, projection[:, 3])
        return intrinsics, pose

    def _pair(self, files: dict[int, Path], what: str) -> None:
        trajectory, numbers, last = self._trajectory, list(files), max(files)
        if trajectory.times is not None:
            timed = self._times is not None and last < len(self._times)
            times = np.asarray(self._times)[numbers] if timed else None
            pairing = pair(trajectory, len(files), numbers, times, self._max_gap)
            poses, self._notes = pairing.poses, tuple(dict.fromkeys(self._notes + pairing.notes))
        elif last < len(trajectory):
            poses = trajectory.poses[numbers]
        else:
            raise InputError(
                f"{trajectory.name}: has {len(trajectory)} poses, but the {len(files)} {what}s "
                f"run up to {files[last].name}, which needs {last + 1}"
            )
        self._poses.update(zip(numbers, poses, strict=True))


def _moves_as_a_camera(poses: NDArray[np.float64]) -> bool:
    """Along its own z, which for a LiDAR is up."""
    poses = poses[(np.abs(poses) < 1e12).all(axis=(1, 2))]
    steps = np.einsum("nij,ni->nj", poses[:-1, :3, :3], np.diff(poses[:, :3, 3], axis=0))
    return bool(np.abs(steps).sum(axis=0).argmax() == 2)


def _other_pose_file(folder: Path) -> Path:
    sequence = folder.resolve()
    path = sequence.parent.parent / "poses" / f"{sequence.name}.txt"
    if found := path if path.exists() else find_pose_file(folder):
        return found
    raise InputError(f"{folder}: has no poses.txt, and there is no {path} either; add --poses")
