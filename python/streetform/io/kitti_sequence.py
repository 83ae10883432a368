"""The poses, times and calibration of a sequence in the layout of KITTI odometry."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.source import list_folder
from streetform.io.tables import has_entry, read_entry, read_table
from streetform.validation import as_intrinsics, as_pose


class KittiSequence:
    """The world is the first LiDAR pose, whose z is up; without a LiDAR, the first camera pose."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.entries = folder, list_folder(folder)
        if "calib.txt" not in self.entries:
            raise InputError(f"{folder}: calib.txt, with the LiDAR's transform Tr, is missing")
        self._calibration = self.entries["calib.txt"]
        self.has_lidar = "velodyne" in self.entries or has_entry(self._calibration, "Tr")
        self.camera_from_lidar = self._read_extrinsics() if self.has_lidar else np.eye(4)
        self._pose_file = self.entries.get("poses.txt") or _odometry_pose_file(folder)
        self._poses = read_table(self._pose_file, columns=12).reshape(-1, 3, 4)
        times = self.entries.get("times.txt")
        self._times = None if times is None else read_table(times, columns=1).ravel()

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
        if (last := max(files)) >= len(self._poses):
            raise InputError(
                f"{self._pose_file}: has {len(self._poses)} poses, but the {len(files)} {what}s "
                f"run up to {files[last].name}, which needs {last + 1}"
            )
        return files

    def pose(self, path: Path, camera_from_sensor: NDArray[np.float64]) -> NDArray[np.float64]:
        """`world_from_sensor` for a numbered file, given its sensor's place beside camera 0."""
        pose = as_pose(self._poses[int(path.stem)], f"{self._pose_file}: the pose of {path.name}")
        with np.errstate(invalid="ignore"):
            return np.linalg.inv(self.camera_from_lidar) @ pose @ camera_from_sensor

    def time(self, index: int) -> float | None:
        if self._times is None or index >= len(self._times):
            return None
        return float(self._times[index])

    def camera(self, number: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """A rectified camera's intrinsics and its pose beside camera 0, from P = K [I | t]."""
        projection = read_entry(self._calibration, f"P{number}", count=12).reshape(3, 4)
        intrinsics = as_intrinsics(projection[:, :3], f"{self._calibration}: P{number}")
        pose = np.eye(4)
        pose[:3, 3] = -np.linalg.solve(intrinsics, projection[:, 3])
        return intrinsics, pose

    def _read_extrinsics(self) -> NDArray[np.float64]:
        path = self._calibration
        camera_from_lidar = as_pose(read_entry(path, "Tr", count=12).reshape(3, 4), f"{path}: Tr")
        if not np.isfinite(camera_from_lidar).all():
            raise InputError(f"{path}: Tr contains NaN or infinity")
        return camera_from_lidar


def _odometry_pose_file(folder: Path) -> Path:
    sequence = folder.resolve()
    path = sequence.parent.parent / "poses" / f"{sequence.name}.txt"
    if not path.exists():
        raise InputError(f"{folder}: has no poses.txt, and there is no {path} either")
    return path
