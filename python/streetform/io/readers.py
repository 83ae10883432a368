"""Recognises the layout of an input folder."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from streetform.errors import InputError
from streetform.io.depth_folder import depth_stems, read_depth_folder
from streetform.io.kitti import read_kitti
from streetform.io.source import FrameSource, list_folder
from streetform.validation import as_path

if TYPE_CHECKING:
    from streetform.perception.classifier import Classifier

__all__ = ["FrameSource", "read_frames"]


def read_frames(
    path: str | Path,
    *,
    depth_scale: float | None = None,
    stereo: bool = False,
    classifier: Classifier | str | Path | None = None,
) -> FrameSource:
    """The frames of a KITTI sequence, or of a folder of depth images and poses.

    Poses and calibration are read and checked now; scans and images as they are iterated over.
    `depth_scale` is the depth images' units per metre, 1000 unless given. `stereo` takes depth
    from a KITTI sequence's image pairs. `classifier`, or its file, labels the colour images.
    """
    folder = as_path(path)
    entries = list_folder(folder)
    if classifier is not None:
        from streetform.perception.classified import classified_frame
        from streetform.perception.classifier import Classifier

        if not isinstance(classifier, Classifier):
            classifier = Classifier.load(classifier)
    if depth_scale is not None and (stereo or "velodyne" in entries):
        held = "stereo pairs" if stereo else "LiDAR scans"
        raise InputError(f"{folder}: holds {held}, to which a depth scale does not apply")

    if stereo and "calib.txt" in entries:
        from streetform.io.kitti_stereo import read_kitti_stereo

        source = read_kitti_stereo(folder)
    elif "velodyne" in entries:
        return read_kitti(folder, classifier)
    elif depth_stems(entries) and not stereo:
        source = read_depth_folder(folder, depth_scale)
    else:
        raise _unknown_layout(folder, entries, stereo)
    if classifier is None:
        return source
    loaders = [partial(classified_frame, load, classifier) for load in source.loaders]
    return replace(source, loaders=loaders, classes=classifier.classes)


def _unknown_layout(folder: Path, entries: dict[str, Path], stereo: bool) -> InputError:
    if "sequences" in entries:
        sequences = list(list_folder(entries["sequences"]).values())
    else:
        sequences = [entry for name, entry in entries.items() if name.startswith("seq-")]
    if sequences := [sequence for sequence in sequences if sequence.is_dir()]:
        return InputError(f"{folder}: is a whole dataset; pick one sequence, as {sequences[0]}")
    if stereo:
        return InputError(f"{folder}: stereo needs image_2, image_3, calib.txt and poses.txt")
    if {"image_1", "image_3"} & entries.keys():
        return InputError(f"{folder}: has stereo pairs but no scans; add --stereo")
    return InputError(
        f"{folder}: is in no known layout; expected a KITTI sequence (velodyne/*.bin, calib.txt, "
        "poses.txt) or depth images (frame-N.depth.png, frame-N.pose.txt, camera-intrinsics.txt)"
    )
