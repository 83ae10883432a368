"""Recognises the layout of an input folder."""

from pathlib import Path

from streetform.errors import InputError
from streetform.io.depth_folder import depth_stems, read_depth_folder
from streetform.io.kitti import read_kitti
from streetform.io.source import FrameSource, list_folder
from streetform.validation import as_path

__all__ = ["FrameSource", "read_frames"]


def read_frames(path: str | Path, *, depth_scale: float | None = None) -> FrameSource:
    """The frames of a KITTI sequence, or of a folder of depth images and poses.

    Poses and calibration are read and checked now; scans and images as they are iterated over.
    `depth_scale` is the depth images' units per metre, 1000 unless given.
    """
    folder = as_path(path)
    entries = list_folder(folder)
    if "velodyne" in entries:
        if depth_scale is not None:
            raise InputError(f"{folder}: holds LiDAR scans, to which a depth scale does not apply")
        return read_kitti(folder)
    if depth_stems(entries):
        return read_depth_folder(folder, depth_scale)

    if "sequences" in entries:
        sequences = list(list_folder(entries["sequences"]).values())
    else:
        sequences = [entry for name, entry in entries.items() if name.startswith("seq-")]
    if sequences := [sequence for sequence in sequences if sequence.is_dir()]:
        raise InputError(f"{folder}: is a whole dataset; pick one sequence, as {sequences[0]}")
    raise InputError(
        f"{folder}: is in no known layout; expected a KITTI sequence (velodyne/*.bin, calib.txt, "
        "poses.txt) or depth images (frame-N.depth.png, frame-N.pose.txt, camera-intrinsics.txt)"
    )
