"""Reads a sequence of the TUM RGB-D benchmark, and folders that are laid out like it."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.depth.camera import Camera, given_camera, pinhole, read_intrinsics
from streetform.io.depth.files import DepthFiles, depth_source
from streetform.io.depth.pairing import first_of, intrinsics_file, label_folder, listed_file
from streetform.io.depth.pixels import read_depth
from streetform.io.options import ReadOptions
from streetform.io.poses.conventions import Convention
from streetform.io.poses.trajectory import as_seconds, read_trajectory
from streetform.io.source import FrameSource, list_folder
from streetform.io.tables import COMMENT, parse_number
from streetform.io.text import read_text

_UNITS_PER_METRE = 5000.0
_COLOR_GAP = 0.02  # seconds, as in the benchmark's own association
_KINECT_SHAPE = (480, 640)
_FREIBURG = {  # fx, fy, cx, cy of the colour cameras, to which the depth is registered
    "1": (517.3, 516.5, 318.6, 255.3),
    "2": (520.9, 521.0, 325.1, 249.7),
    "3": (535.4, 539.2, 320.1, 247.6),
}
_ROW = re.compile(r'"?(\d+(?:[.,]\d+)?(?:e\+?\d+)?)"?[\s,;]+"?([^";]+\.\w+)[\s",;]*', re.IGNORECASE)
_TITLE = re.compile(r'(?![\s"]*[-+.]?\d{4})[^/\\]*(?<!\.png)', re.IGNORECASE)


def read(folder: Path, options: ReadOptions) -> FrameSource:
    entries = list_folder(folder)
    convention = Convention(opengl=False, scalar_first=False).named(options.pose_convention)
    pose_file = options.poses or first_of(entries, "groundtruth.txt", "pose.txt", "poses.txt")
    if pose_file is None:
        raise InputError(f"{folder}: has no groundtruth.txt; name the pose file with --poses")
    trajectory = read_trajectory(pose_file, convention)
    times, depths = _read_list(entries["depth.txt"])
    sensor = re.search(r"freiburg([123])", read_text(entries["depth.txt"]) + folder.resolve().name)

    poses = trajectory.at(times, options.max_gap)
    posed = np.isfinite(poses).all(axis=(1, 2))
    if not posed.any():
        stamps = trajectory.tracked[0]
        span = f"from {stamps[0]:.3f} to {stamps[-1]:.3f} s" if len(stamps) else "all infinite"
        raise InputError(
            f"{pose_file}: gives no depth image a pose: the images are from {times[0]:.3f} to "
            f"{times[-1]:.3f} s, the poses {span}, and --max-gap is {options.max_gap:g} s"
        )
    present = np.array([depth.is_file() for depth in depths])
    if not (posed & present).any():
        raise InputError(
            f"{entries['depth.txt']}: lists {depths[posed.argmax()]}, which is missing"
        )
    drops = {
        "are listed but missing": ~present,
        f"lie outside the poses' times, or in a gap over {options.max_gap:g} s (--max-gap)": (
            present & ~posed
        ),
    }
    notes = [
        f"left out {dropped.sum():,} of {len(depths):,} depth images that {reason}"
        for reason, dropped in drops.items()
        if dropped.any()
    ]
    camera = given_camera(options) or _camera(folder, sensor[1] if sensor else None)
    if camera is None:
        camera = _default_camera(folder, depths[present.argmax()])
        notes.append(
            "took the Kinect's usual matrix, 525 525 319.5 239.5; --intrinsics gives another"
        )
    colors = _colors_at(times, entries)
    frames = [
        DepthFiles(
            depths[i], camera, poses[i], colors[i], time=times[i], integer_units=_UNITS_PER_METRE
        )
        for i in np.flatnonzero(posed & present)
    ]
    labels = label_folder(entries)
    # Only the benchmark's own motion capture is known to have z up.
    up = "z" if sensor and pose_file == entries.get("groundtruth.txt") else None
    return depth_source(frames, options, convention, notes, label_folder=labels, up=up)


def _camera(folder: Path, sensor: str | None) -> Camera | None:
    if path := intrinsics_file(folder):
        return Camera(read_intrinsics(path))
    return Camera(pinhole(*_FREIBURG[sensor], "the matrix"), _KINECT_SHAPE) if sensor else None


def _default_camera(folder: Path, depth: Path) -> Camera:
    if read_depth(depth, 1, 1).shape != _KINECT_SHAPE:
        raise InputError(
            f"{folder}: is not named as a freiburg1, 2 or 3 sequence; give the depth camera's "
            "matrix with --intrinsics, in a file with the line 'fx fy cx cy'"
        )
    return Camera(pinhole(525, 525, 319.5, 239.5, "the matrix"), _KINECT_SHAPE)


def _colors_at(times: NDArray[np.float64], entries: Mapping[str, Path]) -> list[Path | None]:
    if "rgb.txt" not in entries:
        return [None] * len(times)
    stamps, files = _read_list(entries["rgb.txt"])
    nearest = np.searchsorted((stamps[1:] + stamps[:-1]) / 2, times)
    close = np.abs(stamps[nearest] - times) <= _COLOR_GAP
    return [
        files[index] if near and files[index].is_file() else None
        for index, near in zip(nearest, close, strict=True)
    ]


def _read_list(path: Path) -> tuple[NDArray[np.float64], list[Path]]:
    """The rising stamps and the files of lines 'stamp file'."""
    rows: list[tuple[float, Path]] = []
    for number, written in enumerate(read_text(path).split("\n"), start=1):
        line = COMMENT.sub("", written).strip()
        if (row := _ROW.fullmatch(line)) and np.isfinite(stamp := parse_number(row[1]) or 0.0):
            rows.append((stamp, listed_file(path.parent, row[2])))
        elif line.strip(' \t",;') and (rows or not _TITLE.fullmatch(line)):
            raise InputError(
                f"{path}: line {number} must be a time stamp and a file, not {line[:60]!r}"
            )
    if not rows:
        raise InputError(f"{path}: lists no images; each line must be a time stamp and a file")
    stamps, files = zip(*sorted(set(rows)), strict=True)
    if 2 * len(set(stamps)) <= len(stamps):
        raise InputError(
            f"{path}: {len(stamps):,} images share {len(set(stamps)):,} time stamps; write the "
            "stamps with more digits"
        )
    return as_seconds(stamps), list(files)
